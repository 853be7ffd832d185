"""Narrowing a search by kind, audience, folder, tag or time, and reading those out of a query."""

import calendar
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from services.core import DaywardError, Period
from services.core.corpus import Document

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH = "|".join(_MONTHS)
_OPERATOR = re.compile(
    r"""(?<!\S)(?:(folder|path|tag):(?:["“]([^"”]+)["”]|(\S+))|\#(?=\S*[^\W\d])([\w/-]+))""", re.I
)
_RELATIVE = re.compile(
    rf"\b(?:today|yesterday|(?:last|this)\s+(?:week|month|year|{_MONTH}|{'|'.join(_WEEKDAYS)}))\b(?!\s+(?:of|in)\b)",
    re.I,
)
_ISO = re.compile(r"\b(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b")
_NAMED = re.compile(
    rf"\b(?:(?P<day>\d\d?)(?:st|nd|rd|th|\.)? )?(?P<month>{_MONTH}),? "
    r"(?:(?P<later>\d\d?)(?:st|nd|rd|th)?,? ?)?(?P<year>\d{4})\b",
    re.I,
)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold()).strip("#/")


def _tag_mark(tag: str) -> str:
    """Starts with the mark of each tag that it is nested in, and holds no folder's."""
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
        """But for the period."""
        is_named = self.kinds is None or kind in self.kinds
        return is_named and self.audiences is None and not (self.folders or self.tags)

    def condition(self) -> tuple[str, list[str]]:
        """SQL on `documents`, and its values."""
        marks = [f"/{_folded(name)}/" for name in self.folders] + [_tag_mark(tag) for tag in self.tags]
        tests = [("instr(places, ?)", [mark]) for mark in marks]
        for column, allowed in (("kind", self.kinds), ("audience", self.audiences)):
            if allowed is not None:
                tests.append((f"{column} IN ({', '.join('?' * len(allowed))})", list(allowed)))
        if self.period:
            tests.append(("day BETWEEN ? AND ?", [str(self.period.first), str(self.period.last)]))
        return " AND ".join(sql for sql, _ in tests) or "1", [
            value for _, values in tests for value in values
        ]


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


def take_recent_period(query: str, today: date) -> tuple[str, Period | None]:
    """The query without a phrase such as "last March", and the days that the phrase means."""
    if not (phrase := _RELATIVE.search(query)):
        return query, None
    *which, name = phrase[0].casefold().split()
    back = int(which == ["last"] or name == "yesterday")
    if name == "week":
        period = Period.ending(today + timedelta(6 - today.weekday() - 7 * back), 7)
    elif name == "month":
        day = today.replace(day=1) - timedelta(back)
        period = _month(day.year, day.month)
    elif name == "year":
        period = Period(date(today.year - back, 1, 1), date(today.year - back, 12, 31))
    elif name in _MONTHS:
        month = _MONTHS.index(name) + 1
        period = _month(today.year - (back and month >= today.month), month)
    elif name in _WEEKDAYS:
        period = Period.ending(
            today - timedelta((today.weekday() - _WEEKDAYS.index(name) - back) % 7 + back), 1
        )
    else:
        period = Period.ending(today - timedelta(back), 1)
    return f"{query[: phrase.start()]}{query[phrase.end() :]}".strip(), period


def named_period(query: str) -> Period | None:
    """The day or month that the query spells out, as in 2026-03-08 or March 2026."""
    if found := _ISO.search(query) or _NAMED.search(query):
        parts = found.groupdict()
        with suppress(ValueError, DaywardError):
            month = int(parts["month"]) if found.re is _ISO else _MONTHS.index(parts["month"].casefold()) + 1
            year, day = int(parts["year"]), parts["day"] or parts.get("later")
            return Period.ending(date(year, month, int(day)), 1) if day else _month(year, month)
    return None


def _month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))
