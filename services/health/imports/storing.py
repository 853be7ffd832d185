"""Stores an export's readings piece by piece, and says what there was."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from services.core import DaywardError, Period, counted
from services.core.wording import describe_period, first_few
from services.health.history import HealthHistory, Origin
from services.health.metrics import DAY_METRICS
from services.health.readings import BEDTIME, Activity, Readings

HEALTH_TABLES = ("health_metrics", "health_factors", "health_extras", "health_activities", "health_samples")
MAX_NAMED = 12


def named_list(title: str, names: list[str]) -> list[str]:
    """A line for a report, if there are any."""
    return [f"{title}: {first_few(names, MAX_NAMED)}."] if names else []


class HealthImport:
    def __init__(self, title: str, origin: Origin, health: HealthHistory) -> None:
        self._title, self._origin, self._health = title, origin, health
        self._days: set[date] = set()
        self._names: dict[str, dict[str, None]] = {"Metrics": {}, "Further figures": {}, "Factors": {}}
        self._activities = self._samples = self._changed = 0

    def store(self, readings: Readings, origin: Origin | None = None) -> None:
        self._days.update(day for day, values in [*readings.days.items(), *readings.extras.items()] if values)
        self._days.update(day for day, values in readings.factors.items() if values.keys() - {BEDTIME})
        for names, days in zip(
            self._names.values(), (readings.days, readings.extras, readings.factors), strict=True
        ):
            names |= {name: None for values in days.values() for name in values}
        self._activities += len(readings.activities)
        self._samples += sum(map(len, readings.samples.values()))
        # An older export ends in the middle of a day that a newer one had whole.
        for day in readings.partial & readings.days.keys():
            whole = self._health.days(Period(day, day)).get(day, {})
            for metric in DAY_METRICS:
                if metric.name in whole:
                    readings.days[day].pop(metric.name, None)
        self._changed += self._health.store(origin or self._origin, readings)

    def without_cut_days(self, readings: Readings) -> Readings:
        """A file may start or end in the middle of a day that another had whole."""
        counted_days = sorted(day for day, figures in readings.days.items() if "steps" in figures)
        for day in {*counted_days[:1], *counted_days[-1:]}:
            if readings.days[day]["steps"] < self._health.steps_of(self._origin, day):
                self._days.add(day)
                del readings.days[day]["steps"]
                readings.extras.pop(day, None)
        return readings

    def beside_untimed(self, activities: list[Activity]) -> list[Activity]:
        """A workout with only a date replaces a stored one of its day and kind, and no other."""
        clock, placed = self._health.clock, list[Activity]()
        untimed = [each for each in activities if each.is_untimed(clock)]
        for day, group in groupby(sorted(untimed, key=lambda it: it.start), lambda it: it.day):
            stored = [each for each in self._health.activities(Period(day, day)) if each.is_untimed(clock)]
            last = max((each.start for each in stored), default=None)
            for each in group:
                if same := next((it for it in stored if it.kind == each.kind), None):
                    stored.remove(same)
                    start = same.start
                else:
                    last = start = last + timedelta(seconds=1) if last else each.start
                placed.append(replace(each, start=start, end=start + (each.end - each.start)))
        return [each for each in activities if not each.is_untimed(clock)] + placed

    @property
    def is_empty(self) -> bool:
        return not (self._days or self._activities or self._samples or self._changed)

    def report(self) -> str:
        counts = [
            counted(count, one, many, grouped=True)
            for count, one, many in (
                (len(self._days), "day", "days"),
                (self._activities, "activity", "activities"),
                (self._samples, "intraday sample", "intraday samples"),
            )
            if count
        ]
        if self.is_empty:
            raise DaywardError(f"This is {self._title}, but it holds no sleep, heart, step or activity data.")
        if self._days:
            counts[0] += f" ({describe_period(min(self._days), max(self._days), str)})"
        outcome = (
            f"{counted(self._changed, 'value', grouped=True)} new or changed"
            if self._changed
            else "nothing new"
        )
        lines = [f"Read {self._title}: {', '.join([*counts, outcome])}."]
        for title, names in self._names.items():
            lines += named_list(title, [*names])
        return "\n".join(lines)
