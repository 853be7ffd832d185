"""Narrowing a search by kind, audience, folder, tag or time, and reading those out of a query."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from services.core import DaywardError, Period
from services.core.corpus import Document
from services.core.day_words import Piece, find_pieces
from services.core.days import Look, possible_ends

_OPERATOR = re.compile(
    r"""(?<!\S)(?:(folder|path|tag):(?:["“]([^"”]+)["”]|(\S+))|\#(?=\S*[^\W\d])([\w/-]+))""", re.I
)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold()).strip("#/")


def _tag_mark(tag: str) -> str:
    """Starts with the mark of each parent tag, and never contains a folder's mark."""
    return f"\n#{_folded(tag).replace('/', '#')}#"


def places(document: Document) -> str:
    """What a scope's folders and tags are looked for in."""
    return "".join([f"\n/{_folded(document.path)}", *(_tag_mark(tag) for tag in document.tags)])


@dataclass(frozen=True)
class Scope:
    kinds: tuple[str, ...] | None = None
    folders: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    period: Period | None = None
    audiences: tuple[str, ...] | None = None

    @property
    def narrow(self) -> bool:
        return bool(self.folders or self.tags or self.period)

    def takes_all_of(self, kind: str) -> bool:
        """Whether every document of this kind is in scope, the period aside."""
        is_named = self.kinds is None or kind in self.kinds
        return is_named and self.audiences is None and not (self.folders or self.tags)

    def condition(self) -> tuple[str, list[str]]:
        """SQL on `documents`, and its values."""
        marks = [f"/{_folded(name)}/" for name in self.folders] + [_tag_mark(tag) for tag in self.tags]
        tests = [("instr(places, ?)", [mark]) for mark in marks]
        for column, allowed in (("kind", self.kinds), ("audience COLLATE NOCASE", self.audiences)):
            if allowed is not None:
                tests.append((f"{column} IN ({', '.join('?' * len(allowed))})", list(allowed)))
        if self.period:
            tests.append(("day BETWEEN ? AND ?", [str(self.period.first), str(self.period.last)]))
        condition = " AND ".join(sql for sql, _ in tests) or "1"
        return condition, [value for _, values in tests for value in values]


def period_between(first: date | None, last: date | None) -> Period | None:
    """Either end may be open."""
    return Period(first or date(1900, 1, 1), last or date(2200, 1, 1)) if first or last else None


def take_operators(query: str, scope: Scope) -> tuple[str, Scope]:
    """Move `folder:Work`, `tag:health` and `#health` from the query to the scope."""
    for operator, quoted, bare, hashtag in _OPERATOR.findall(query):
        if hashtag or operator.lower() == "tag":
            scope = replace(scope, tags=(*scope.tags, hashtag or quoted or bare))
        else:
            scope = replace(scope, folders=(*scope.folders, quoted or bare))
    rest = _OPERATOR.sub("", query).strip()
    return rest if rest.strip(" .,;:!?") else "", scope


@lru_cache(8)  # One search asks several times.
def take_recent_period(query: str, today: date) -> tuple[str, Period | None]:
    """The query without a phrase such as "last March", and the days that the phrase means."""
    query = " ".join(query.split())
    for piece in find_pieces(query):
        said = piece.values
        is_recent = said.keys() & {"back", "this"} or said.get("which") == "this"
        is_recent = (
            is_recent or said.get("near", "").endswith("day") or ("ago" in said and "day" in said["span"])
        )
        # Neither "this sun cream" nor "the last week of May".
        is_sure = said.get("days", "day").endswith("day") and not re.match(
            r"(?i) (?:of|in)\b", query[piece.end :]
        )
        if is_recent and is_sure and (period := _period(piece, today)):
            return f"{query[: piece.start]}{query[piece.end :]}".strip(), period
    return query, None


@lru_cache(8)
def take_named_period(query: str, today: date) -> tuple[str, Period | None]:
    """The same for a day or month that the query spells out, as in 2026-03-08 or March 2026."""
    for piece in find_pieces(query):
        if "year" in piece.values and (period := _period(piece, today)):
            return f"{query[: piece.start]}{query[piece.end :]}".strip(), period
    return query, None


def _period(piece: Piece, today: date) -> Period | None:
    with suppress(DaywardError):
        ends, *others = possible_ends({piece.kind: piece.values}, today, Look.BACK)
        return None if others else Period(*ends)
    return None
