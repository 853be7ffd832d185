"""What any source's data is turned into before it is stored."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from services.core import Clock, Period
from services.health.metrics import METRICS
from services.health.samples import Samples

type Days = dict[date, dict[str, float]]

BEDTIME = "bedtime"
"""The factor for falling asleep, in hours since the start of the evening's date: 00:30 is 24.5."""
TIME_ZONE_SHIFT = "time_zone_shift"
"""The factor that flags travel: the hours by which the watch's clock moved during that day."""
EVER = Period(date(1970, 1, 1), date(2100, 1, 1))

_NAP_HOURS = 3


@dataclass(frozen=True)
class Activity:
    start: datetime
    end: datetime
    name: str
    kind: str
    """Such as running or strength_training."""
    day: date
    """The date on which it started, where it took place."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """Those known of distance_km, average_hr, max_hr, calories, training_load and a few more."""

    @property
    def minutes(self) -> float:
        return (self.end - self.start) / timedelta(minutes=1)

    def is_untimed(self, clock: Clock) -> bool:
        """A table that gives only dates puts its workouts into the day's first seconds."""
        return f"{clock.local(self.start):%H:%M}" == "00:00"


@dataclass
class Readings:
    days: Days = field(default_factory=lambda: defaultdict(dict))
    factors: Days = field(default_factory=lambda: defaultdict(dict))
    extras: Days = field(default_factory=lambda: defaultdict(dict))
    partial: set[date] = field(default_factory=set)
    samples: dict[str, Samples] = field(default_factory=lambda: defaultdict(dict))
    activities: list[Activity] = field(default_factory=list)

    def add(self, day: date, figures: Mapping[str, float | None]) -> None:
        """Keep the metrics that can be measurements. Watches write 0 or -1 where they have none."""
        for name, value in figures.items():
            if value is not None and METRICS[name].plausible(value):
                self.days[day][name] = value

    def add_bedtime(self, woke: date, asleep_at: datetime) -> None:
        """`asleep_at` is wall-clock time. The night belongs to the evening before waking."""
        evening = woke - timedelta(days=1)
        hours = (asleep_at.replace(tzinfo=None) - datetime.combine(evening, time(0))) / timedelta(hours=1)
        self.factors[evening][BEDTIME] = round(hours, 3)

    def within(self, period: Period) -> "Readings":
        """Without the days that were read only to make sense of these."""

        def inside(days: Days) -> Days:
            return {day: values for day, values in days.items() if period.first <= day <= period.last}

        return replace(
            self,
            days=inside(self.days),
            factors=inside(self.factors),
            extras=inside(self.extras),
            activities=[it for it in self.activities if period.first <= it.day <= period.last],
        )


def is_nap(seconds: float, woke: datetime) -> bool:
    """`woke` is wall-clock time."""
    return 0 < seconds < _NAP_HOURS * 3600 and woke.hour >= 12


def plain_name(text: str) -> str:
    """Late Caffeine is late_caffeine."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold()))[:40]
