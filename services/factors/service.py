"""Joins every source's records into one table of days."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from difflib import get_close_matches
from math import isfinite

from services.core import Clock, DaywardError, Period
from services.core.factor_source import (
    MAX_NAME_CHARACTERS,
    FactorSource,
    Mark,
    Record,
    factor_name,
    spoken,
    waking_day,
)
from services.factors.edits import Edits
from services.factors.outcome_words import AT_ALL, Sense, sense_of
from services.factors.roles import RoleStore
from services.factors.silence import tracked_days
from services.health.metrics import METRICS
from services.health.readings import BEDTIME

MIN_DATE = date(2000, 1, 1)


@dataclass
class Factor:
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

    @property
    def count(self) -> int:
        """The days on which it happened or, for a scale, was measured."""
        return len(self.values) if self.scale else sum(map(bool, self.values.values()))


class Factors:
    """Its methods block. Nothing from a private folder, and nothing labelled foreign, is in their results."""

    def __init__(
        self, sources: Callable[[], list[FactorSource]], edits: Edits, roles: RoleStore, clock: Clock
    ) -> None:
        self._sources, self._roles, self._clock = sources, roles, clock
        self.edits = edits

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
        """Over the whole history, since what one day's silence means depends on the days around it."""
        today, merges = self._clock.today(), self.edits.merges()
        last_whole_day = waking_day(self._clock.local()) - timedelta(days=1)
        parts: defaultdict[str, list[Factor]] = defaultdict(list)
        ratings = self._roles.rating_tops()
        for source in self._sources():
            for record in source.read(Period(MIN_DATE, today)):
                for part in _factors_in(record, merges, last_whole_day):
                    part.scale |= record.measured and part.name in ratings  # even if all are 1 so far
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
        factors = {name: _joined(name, found) for name, found in parts.items()}

        for (name, day), value in self.edits.corrections().items():
            if factor := factors.get(merges.get(name, name)):
                factor.marks.append(Mark(day, name, value, "Your correction"))
                if value is None:
                    factor.values.pop(day, None)
                else:
                    factor.values[day] = value
        hidden = self.edits.hidden()
        for name, factor in factors.items():
            factor.hidden = name in hidden
            factor.merged = tuple(sorted(old for old, target in merges.items() if target == name))
        return factors


def as_yes_or_no(grades: dict[date, float]) -> dict[date, float]:
    """On a scale that starts at 1, that is "not at all". Among mild, moderate and severe it is not."""
    none = 1 if min(grades.values(), default=0) == 1 and max(grades.values()) > 3 else 0
    return {day: float(value > none) for day, value in grades.items()}


def _factors_in(record: Record, merges: dict[str, str], last_whole_day: date) -> list[Factor]:
    marks_by_name: defaultdict[str, list[Mark]] = defaultdict(list)
    for mark in record.marks:
        marks_by_name[merges.get(mark.name, mark.name)].append(mark)
    watched = {day for day in record.watched if day <= last_whole_day}
    until = max(watched, default=None)

    factors = []
    for name, marks in marks_by_name.items():
        values: dict[date, float] = {}
        for day, _, value, _ in marks:
            if value is not None and (day not in values or value > values[day]):
                values[day] = float(value)
        if values and name and name not in METRICS:
            scale = record.measured and not set(values.values()) <= {0, 1}
            doubted = {mark.day for mark in marks if mark.value is None}
            silent = watched.intersection(tracked_days(values, until)) - doubted if until else ()
            factors.append(Factor(name, dict.fromkeys(silent, 0.0) | values, marks, scale))
    return factors


def _joined(name: str, parts: list[Factor]) -> Factor:
    """A yes in any source outweighs a no in another."""
    whole, *others = parts
    for part in others:
        whole.marks += part.marks
        for day, value in part.values.items():
            whole.values[day] = max(value, whole.values.get(day, value))
    return replace(whole, name=name)
