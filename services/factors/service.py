"""Joins every source's records into one table of days."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date, timedelta
from difflib import get_close_matches
from functools import cache, cached_property, partial
from math import isfinite
from weakref import WeakKeyDictionary

from services.core import Clock, Database, DaywardError, Period
from services.core.factor_source import (
    MAX_NAME_CHARACTERS,
    FactorSource,
    Mark,
    Record,
    factor_name,
    spoken,
    waking_day,
)
from services.core.kept import Kept
from services.factors.edits import Edits
from services.factors.outcome_words import AT_ALL, Sense, sense_of
from services.factors.roles import RoleStore
from services.factors.silence import tracked_days
from services.health.metrics import METRICS
from services.health.readings import BEDTIME

MIN_DATE = date(2000, 1, 1)
_TAKEN_APART = WeakKeyDictionary[Record, tuple[object, dict[str, list[Mark]], int]]()
"""While its source holds a record: what it was read with, its marks by name, and a hash of its days."""


@dataclass(frozen=True)
class Factor:
    """Shared among all who ask, so nothing in it may be changed."""

    name: str
    values: dict[date, float] = field(default_factory=dict)
    """An unknown day is absent."""
    marks: list[Mark] = field(default_factory=list)
    """What stands behind the values. A day with a value and no mark is a silent no."""
    scale: bool = False
    """A measurement such as bedtime, where 0 is not "no"."""
    hidden: bool = False
    merged: tuple[str, ...] = ()
    """The names that the owner merged into it."""

    @cached_property
    def count(self) -> int:
        """The days on which it happened or, for a scale, was measured."""
        return len(self.values) if self.scale else sum(map(bool, self.values.values()))

    @cached_property
    def is_yes_or_no(self) -> bool:
        return set(self.values.values()) <= {0, 1}


class Factors:
    """Its methods block. Nothing from a private folder, and nothing labelled foreign, is in their results."""

    def __init__(
        self,
        sources: Callable[[], list[FactorSource]],
        edits: Edits,
        roles: RoleStore,
        db: Database,
        clock: Clock,
    ) -> None:
        self._sources, self._roles, self._clock = sources, roles, clock
        self.edits = edits
        self._lock = threading.Lock()
        self._of_source, self._whole = Kept[list[Factor]](db), Kept[Factor]()
        self._parts: defaultdict[int, Kept[Factor | None]] = defaultdict(Kept)

    def table(self, period: Period) -> dict[date, dict[str, float]]:
        """Oldest day first. Absent means unknown, and 0 means no."""
        days: defaultdict[date, dict[str, float]] = defaultdict(dict)
        for name, factor in sorted(self.all().items()):
            for day, value in () if factor.hidden else factor.values.items():
                if period.first <= day <= period.last:
                    days[day][name] = value
        return dict(sorted(days.items()))

    def find(self, *names: str) -> list[Factor]:
        """The factors that go by these names, however they are spelt."""
        factors, merges = self.all(), self.edits.merges()
        spellings = {factor_name(name): name for name in [*merges, *factors]}
        found = []
        for typed in names:
            name = typed if typed in factors else spellings.get(factor_name(typed), "")
            if not (factor := factors.get(merges.get(name, name))):
                near = ", ".join(map(spoken, get_close_matches(factor_name(typed), factors)))
                advice = f"Did you mean {near}?" if near else "/factors lists them."
                raise DaywardError(f"There is no factor named {typed[:MAX_NAME_CHARACTERS]}. {advice}")
            found.append(factor)
        return found

    def merge(self, name: str, into: str) -> tuple[str, str]:
        """Count one factor as another, which may be new. Returns both names as they are stored."""
        [factor] = self.find(name)
        target = self.edits.merges().get(factor_name(into), factor_name(into))
        if not target or target == factor.name or target in METRICS:
            raise DaywardError(
                f"Give another name for {spoken(factor.name)}, and not that of a health figure."
            )
        if (other := self.all().get(target)) and other.scale != factor.scale:
            raise DaywardError("One of them is a measurement and the other a yes or no, so they stay apart.")
        self.edits.merge(factor.name, target)
        return factor.name, target

    def correct(self, factor: Factor, day: date, value: float | None) -> None:
        """A value of None makes the day unknown."""
        if not MIN_DATE <= day <= self._clock.today():
            raise DaywardError(f"Choose a day from {MIN_DATE} to today.")
        if value is not None and not (isfinite(value) and (factor.scale or value >= 0)):
            raise DaywardError(f"{value:g} cannot be a value of {spoken(factor.name)}.")
        if factor.name == BEDTIME and factor.scale and value is not None:
            value = 12 + (value - 12) % 24  # Half past midnight is late, not early.
        self.edits.correct(factor.name, day, value)

    def all(self) -> dict[str, Factor]:
        """Over the whole history, since what one day's silence means depends on the days around it.

        Only a source that has changed is read, and only a factor whose marks have changed is made anew.
        """
        with self._lock:
            merges, hidden = self.edits.merges(), self.edits.hidden()
            corrections: defaultdict[str, list[tuple[date, str, float | None]]] = defaultdict(list)
            for (name, day), value in self.edits.corrections().items():
                corrections[merges.get(name, name)].append((day, name, value))
            factors = {}
            for name, parts in self._parts_by_name(merges).items():
                merged = tuple(sorted(old for old, target in merges.items() if target == name))
                inputs = name, parts, corrections[name], name in hidden, merged
                factors[name] = self._whole.get(name, inputs, partial(_joined, *inputs))
            self._whole.drop_unused()
            return factors

    def _parts_by_name(self, merges: dict[str, str]) -> dict[str, list[Factor]]:
        period, ratings = Period(MIN_DATE, self._clock.today()), set(self._roles.rating_tops())
        last_whole_day = waking_day(self._clock.local()) - timedelta(days=1)
        shared, stamp_of = (period, last_whole_day, merges, ratings), cache(lambda stamp: stamp())
        parts: defaultdict[str, list[Factor]] = defaultdict(list)
        for number, source in enumerate(self._sources()):
            inputs = shared, self._clock.zones(), stamp_of(source.stamp)
            read = partial(_parts_from, source, self._parts[number], *shared)
            for part in self._of_source.get(number, inputs, read):
                parts[part.name].append(part)
        for name, found in list(parts.items()):
            # A tag #mood must not put ones and zeros among ratings of mood.
            if len({part.scale for part in found}) > 1:
                parts[name], apart = [part for part in found if part.scale], name + AT_ALL
                parts[merges.get(apart, apart)] += [part for part in found if not part.scale]
                if sense_of(name) is Sense.SYMPTOM:
                    # A day that rates the headache must not be a silent no among the days that name it.
                    rated = {day: value for part in parts[name] for day, value in part.values.items()}
                    parts[merges.get(apart, apart)].append(Factor(apart, as_yes_or_no(rated)))
        return parts


def as_yes_or_no(grades: dict[date, float]) -> dict[date, float]:
    """On a scale that starts at 1, that is "not at all". Among mild, moderate and severe it is not."""
    none = 1 if min(grades.values(), default=0) == 1 and max(grades.values()) > 3 else 0
    return {day: float(value > none) for day, value in grades.items()}


def _parts_from(
    source: FactorSource,
    kept: Kept[Factor | None],
    period: Period,
    last_whole_day: date,
    merges: dict[str, str],
    ratings: Collection[str],
) -> list[Factor]:
    """One for each name in each of the source's records."""
    parts, seen = [], Counter[str]()
    for record in source.read(period):
        if not (known := _TAKEN_APART.get(record)) or known[0] != (last_whole_day, merges):
            marks_by_name: defaultdict[str, list[Mark]] = defaultdict(list)
            for mark in record.marks:
                marks_by_name[merges.get(mark.name, mark.name)].append(mark)
            # The days themselves would take as much memory as the factor.
            days = hash(_watched(record, last_whole_day))
            known = _TAKEN_APART[record] = (last_whole_day, merges), marks_by_name, days
        watched = cache(partial(_watched, record, last_whole_day))
        for name, marks in known[1].items():
            seen[name] += 1
            inputs = name, marks, record.measured, name in ratings
            part = kept.get((name, seen[name]), (inputs, known[2]), partial(_part, *inputs, watched))
            parts += [part] if part else []
    kept.drop_unused()
    return parts


def _watched(record: Record, last_whole_day: date) -> frozenset[date]:
    return frozenset(filter(last_whole_day.__ge__, record.watched))


def _part(
    name: str, marks: list[Mark], measured: bool, is_rating: bool, watched_days: Callable[[], frozenset[date]]
) -> Factor | None:
    values: dict[date, float] = {}
    for day, _, value, _ in marks:
        if value is not None and (day not in values or value > values[day]):
            values[day] = float(value)
    if not values or not name or name in METRICS:
        return None
    scale = measured and (is_rating or not set(values.values()) <= {0, 1})  # A rating, even if all are 1.
    watched, doubted = watched_days(), {mark.day for mark in marks if mark.value is None}
    silent = watched.intersection(tracked_days(values, max(watched))) - doubted if watched else ()
    return Factor(name, dict.fromkeys(silent, 0.0) | values, marks, scale)


def _joined(
    name: str,
    parts: list[Factor],
    corrections: list[tuple[date, str, float | None]],
    hidden: bool,
    merged: tuple[str, ...],
) -> Factor:
    """A yes in any source outweighs a no in another, and a correction outweighs both."""
    first, *others = parts
    values, marks = first.values, first.marks
    if others or corrections:
        values, marks = dict(values), list(marks)
    for part in others:
        marks += part.marks
        for day, value in part.values.items():
            values[day] = max(value, values.get(day, value))
    for day, corrected_name, corrected in corrections:
        marks.append(Mark(day, corrected_name, corrected, "Your correction"))
        if corrected is None:
            values.pop(day, None)
        else:
            values[day] = corrected
    return Factor(name, values, marks, first.scale, hidden, merged)
