"""How a period's notes are cut down to one prompt, and what is kept of a model's answers.

Notes that do not fit are summarised by week, then by month, and so on. A week that straddles two months
is two summaries, so that every review of those days can use the same ones.
"""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, partial
from itertools import groupby
from typing import NamedTuple

from pydantic import TypeAdapter

from services.core import Database, Period, short_hash, shorten
from services.core.usage import estimate_tokens_high
from services.reviews.periods import Unit, around
from services.vault.excerpts import spread

SMALL_CONTEXT, AROUND_MATERIAL, MIN_MATERIAL = 4096, 1300, 600
"""In tokens. Around the material stand the instructions and the answer."""
WEEK_TOKENS, MONTH_TOKENS, STORY_TOKENS = 400, 230, 900
INSTRUCTION_TOKENS = 250
MAX_CLAIM_CHARACTERS, OPENING_CHARACTERS = 600, 200
_DATE = r"\d{4}-\d\d-\d\d"
_CITATION = re.compile(rf"\s*[\[(]+((?:[\s,;]*{_DATE})+)[\])]+")
_LABEL = re.compile(rf"\[({_DATE})\]")


class Claim(NamedTuple):
    text: str
    days: tuple[date, ...]

    def __str__(self) -> str:
        return " ".join([self.text, *(f"[{day}]" for day in self.days)])


class Told(NamedTuple):
    claims: list[Claim]
    dropped: int = 0
    """Lines that cited no day, or one that the model had not been shown."""


@dataclass(frozen=True, eq=False)
class DayText:
    """A day's notes, or as much of them as fits one prompt."""

    period: Period
    text: str

    @cached_property
    def digest(self) -> str:
        return short_hash(self.text)

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens_high(self.text)


@dataclass(frozen=True, eq=False)
class Retelling:
    """One call to a model. `tokens` is the most that is kept of its answer."""

    sources: Sequence["DayText | Retelling"]
    tokens: int
    name: str

    @property
    def period(self) -> Period:
        return Period(self.sources[0].period.first, self.sources[-1].period.last)

    @cached_property
    def digest(self) -> str:
        return short_hash(f"{self.name} {[source.digest for source in self.sources]}")


type Source = DayText | Retelling


def plan_story(texts: Mapping[date, str], period: Period, context_tokens: int | None) -> Retelling:
    room = max(min(context_tokens or SMALL_CONTEXT, SMALL_CONTEXT) - AROUND_MATERIAL, MIN_MATERIAL)
    parts: list[Source] = [passage for day, text in texts.items() for passage in _passages(day, text, room)]
    if _size(parts) > room:
        weeks = groupby(parts, lambda it: max(_start(it, "week"), _start(it, "month")))
        parts = [it for day, week in weeks for it in _condensed(list(week), room, WEEK_TOKENS, f"week {day}")]
    a_year = min(STORY_TOKENS, room // max(period.last.year - period.first.year + 1, 2))
    steps: dict[Unit, int] = {"month": MONTH_TOKENS, "year": max(a_year, MONTH_TOKENS)}
    for unit, tokens in steps.items():
        if _size(parts) > room:
            groups = [list(group) for _, group in groupby(parts, partial(_start, unit=unit))]
            # A few months share the room, or the story of one would be told from four lines.
            goal = max(tokens, room // len(groups))
            size = max(tokens, min(STORY_TOKENS, goal // 3))
            parts = [it for group in groups for it in _reduced(group, room, size, goal)]
    parts = _reduced(parts, room, MONTH_TOKENS, room)
    return Retelling(parts, STORY_TOKENS, f"story {period.first} {period.last}")


def _start(part: Source, unit: Unit) -> date:
    return around(part.period.first, unit).first


def _reduced(parts: list[Source], room: int, tokens: int, goal: int) -> list[Source]:
    while _size(parts) > goal:
        parts = _condensed(parts, room, tokens, f"{len(parts)} in {tokens}")
    return parts


def _passages(day: date, text: str, room: int) -> Iterator[DayText]:
    # Square brackets are left to the dates, so that no date in a note can pass for one.
    whole = DayText(Period(day, day), f"[{day}] {re.sub(r'[][]', '', text)}")
    if whole.tokens <= room:
        yield whole
    else:
        for piece in textwrap.wrap(text, len(text) * 6 // 10):
            yield from _passages(day, piece, room)


def _size(parts: Sequence[Source]) -> int:
    return sum(part.tokens for part in parts)


def _condensed(parts: list[Source], room: int, tokens: int, name: str) -> list[Source]:
    if _size(parts) <= tokens:
        return parts
    batches: list[list[Source]] = [[]]
    for part in parts:
        if _size([*batches[-1], part]) > room:
            batches.append([])
        batches[-1].append(part)
    return [
        summary
        for number, batch in enumerate(batches)
        for summary in (
            batch if _size(batch) <= tokens // 2 else [Retelling(batch, tokens, f"{name} {number}")]
        )
    ]


def days_in(material: str) -> set[str]:
    return set(_LABEL.findall(material))


def read_claims(answer: str, shown: Collection[str]) -> Told:
    """A line counts only if it cites days, and only such as the model was shown."""
    claims, dropped = [], 0
    for line in answer.encode(errors="replace").decode().splitlines():
        cited = re.findall(_DATE, " ".join(_CITATION.findall(line)))
        cited = cited or [day for day in re.findall(_DATE, line) if day in shown]
        text = re.sub(r"^\s*(?:[-•#:]+|\d\d?\.)\s|[][*]", "", _CITATION.sub("", line)).strip(" ,")
        if cited and set(cited) <= set(shown) and re.search(r"\w", text):
            days = tuple(map(date.fromisoformat, sorted(set(cited))))
            claims.append(Claim(shorten(text, MAX_CLAIM_CHARACTERS), tuple(spread(days, 3))))
        elif re.search(r"\w", text) and not re.match(r"#|\*\*.*\*\*$|.*:$", line.strip()):
            dropped += 1
    return Told(claims, dropped)


def openings(material: str) -> list[Claim]:
    """The start of each dated line, for what a model has failed to tell."""
    lines = [line for line in material.splitlines() if _LABEL.search(line)]
    claims = read_claims("\n".join(lines), days_in(material)).claims
    return [Claim(shorten(claim.text, OPENING_CHARACTERS), claim.days) for claim in claims]


def as_material(claims: Sequence[Claim]) -> str:
    return "\n".join(map(str, claims))


def within(claims: Sequence[Claim], tokens: int) -> list[Claim]:
    """Thinned out evenly, so that the end of a period is not what gets lost."""
    tries = (spread(claims, count) for count in range(len(claims), 0, -1))
    return list(
        next((kept for kept in tries if estimate_tokens_high(as_material(kept)) <= tokens), claims[:1])
    )


def with_gaps_filled(claims: list[Claim], spare: Sequence[Claim], period: Period) -> list[Claim]:
    """A month that the model passed over gets a spare line. Over several years, a year does."""
    unit: Unit = "month" if len(period.days()) <= 366 else "year"
    filled, cited = list(claims), {around(day, unit) for claim in claims for day in claim.days}
    for claim in spare:
        if (span := around(claim.days[0], unit)) not in cited:
            cited.add(span)
            later = (place for place, it in enumerate(filled) if it.days[0] > claim.days[0])
            filled.insert(next(later, len(filled)), claim)
    return filled


class Cost(NamedTuple):
    calls: int
    tokens: int


@cache
def _as_json() -> TypeAdapter[Told]:
    return TypeAdapter(Told)


class Summaries:
    """Found by the digest of today's readable notes, so one made from a changed or private note never is."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, summary: Retelling) -> Told | None:
        stored = self._db.value("SELECT told FROM review_summaries WHERE digest = ?", summary.digest)
        return _as_json().validate_json(stored) if stored else None

    def put(self, summary: Retelling, told: Told) -> None:
        subject = f"{summary.name} {summary.period.first} {summary.period.last}"
        row = summary.digest, subject, _as_json().dump_json(told).decode()
        self._db.execute("INSERT OR REPLACE INTO review_summaries VALUES (?, ?, ?)", *row)

    def claims_behind(self, source: Source) -> Iterator[Claim]:
        """Its own, and then those of its sources."""
        if isinstance(source, DayText):
            yield from openings(source.text)
            return
        yield from told.claims if (told := self.get(source)) else ()
        for part in source.sources:
            yield from self.claims_behind(part)

    def cost(self, source: Source) -> Cost:
        """Of what is still to be written. The tokens err on the high side."""
        if isinstance(source, DayText) or self.get(source):
            return Cost(0, 0)
        own = Cost(1, INSTRUCTION_TOKENS + _size(source.sources) + source.tokens)
        return Cost(*map(sum, zip(own, *map(self.cost, source.sources), strict=True)))
