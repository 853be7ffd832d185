"""Stores an export's readings piece by piece, and says what there was."""

from datetime import date

from services.core import DaywardError, Period, counted
from services.health.history import HealthHistory, Origin
from services.health.metrics import DAY_METRICS
from services.health.readings import Readings


class HealthImport:
    def __init__(self, title: str, origin: Origin, health: HealthHistory) -> None:
        self._title, self._origin, self._health = title, origin, health
        self._days: set[date] = set()
        self._metrics: dict[str, None] = {}
        self._activities = self._samples = self._changed = 0

    def store(self, readings: Readings) -> None:
        self._days.update(day for day, values in [*readings.days.items(), *readings.extras.items()] if values)
        self._metrics |= {name: None for values in readings.days.values() for name in values}
        self._activities += len(readings.activities)
        self._samples += sum(map(len, readings.samples.values()))
        # An older export ends in the middle of a day that a newer one had whole.
        for day in readings.partial & readings.days.keys():
            whole = self._health.days(Period(day, day)).get(day, {})
            for metric in DAY_METRICS:
                if metric.name in whole:
                    readings.days[day].pop(metric.name, None)
        self._changed += self._health.store(self._origin, readings)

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
        if not counts and not self._changed:
            raise DaywardError(f"This is {self._title}, but it holds no sleep, heart, step or activity data.")
        if self._days:
            counts[0] += f" ({min(self._days)} to {max(self._days)})"
        outcome = f"{self._changed:,} values new or changed" if self._changed else "nothing new"
        metrics = f"\nMetrics: {', '.join(self._metrics)}." if self._metrics else ""
        return f"Read {self._title}: {', '.join([*counts, outcome])}.{metrics}"
