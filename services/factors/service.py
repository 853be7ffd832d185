"""Joins every source's records into one table of days."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from services.clock import Clock
from services.factors.edits import Edits
from services.factors.silence import tracked_days
from services.factors.source import FactorSource, Mark, Record, waking_day
from services.life_context.section import Period
from services.plugins import Provider

EARLIEST = date(2000, 1, 1)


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

    @property
    def count(self) -> int:
        """The days on which it happened or, for a scale, was measured."""
        return len(self.values) if self.scale else sum(map(bool, self.values.values()))


class Factors:
    """Its methods block. Nothing from a private folder, and nothing labelled foreign, is in their results."""

    def __init__(self, sources: list[FactorSource], edits: Edits, clock: Clock, provider: Provider) -> None:
        self._sources, self._clock, self._provider = sources, clock, provider
        self.edits = edits

    def table(self, period: Period) -> dict[date, dict[str, float]]:
        """Oldest day first. Absent means unknown, and 0 means no."""
        days: defaultdict[date, dict[str, float]] = defaultdict(dict)
        for name, factor in sorted(self.all().items()):
            for day, value in () if factor.hidden else factor.values.items():
                if period.first <= day <= period.last:
                    days[day][name] = value
        return dict(sorted(days.items()))

    def all(self) -> dict[str, Factor]:
        """Over the whole history, since what one day's silence means depends on the days around it."""
        today, merges = self._clock.today(), self.edits.merges()
        last_whole_day = waking_day(self._clock.local()) - timedelta(days=1)
        parts: defaultdict[str, list[Factor]] = defaultdict(list)
        for source in self._sources:
            for record in self._provider.call(source.read, Period(EARLIEST, today)):
                for part in _factors_in(record, merges, last_whole_day):
                    parts[part.name].append(part)
        factors = {name: _joined(found) for name, found in parts.items()}

        for (name, day), value in self.edits.corrections().items():
            if factor := factors.get(merges.get(name, name)):
                factor.marks.append(Mark(day, name, value, "Your correction"))
                if value is None:
                    factor.values.pop(day, None)
                else:
                    factor.values[day] = value
        for name in self.edits.hidden() & factors.keys():
            factors[name].hidden = True
        return factors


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
                values[day] = value
        if name and values:
            scale = record.measured and not set(values.values()) <= {0, 1}
            doubted = {mark.day for mark in marks if mark.value is None}
            silent = watched.intersection(tracked_days(values, until)) - doubted if until else ()
            factors.append(Factor(name, dict.fromkeys(silent, 0.0) | values, marks, scale))
    return factors


def _joined(parts: list[Factor]) -> Factor:
    """A yes in any source outweighs a no in another. A scale takes no notice of either."""
    whole, *others = [part for part in parts if part.scale] or parts
    for part in others:
        whole.marks += part.marks
        for day, value in part.values.items():
            whole.values[day] = max(value, whole.values.get(day, value))
    return whole
