"""Stress hour by hour, from the watch's samples."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from statistics import fmean

from services.core import Clock, Period, instant
from services.health.history import HealthHistory

HALF_HOUR = 1800
MIN_SAMPLES = 5
"""In half an hour; a Garmin watch takes ten."""
AFTER_WORKOUT = timedelta(hours=2)
"""A watch reads recovery from a workout as stress."""


def hourly_averages(
    samples: Iterable[tuple[datetime, float]], workouts: Iterable[tuple[datetime, datetime]] = ()
) -> dict[datetime, float]:
    """By the hour's end. An hour starts every half hour, so that no spike is cut in two."""
    halves = defaultdict(list)
    for at, level in samples:
        halves[_half_hour(at)].append(level)
    for start, end in workouts:
        for half in range(_half_hour(start), _half_hour(end + AFTER_WORKOUT) + 1):
            halves.pop(half, None)
    known = {half: levels for half, levels in halves.items() if len(levels) >= MIN_SAMPLES}
    return {
        instant((half + 1) * HALF_HOUR): fmean(known[half - 1] + known[half])
        for half in sorted(known)
        if half - 1 in known
    }


def stress_hours(health: HealthHistory, clock: Clock, days: int) -> dict[datetime, float]:
    """Of the last days, today included, with workouts left out and in the owner's zone."""
    samples = health.samples("stress", clock.start_of(Period.ending(clock.today(), days).first), clock.now())
    workouts = [(each.start, each.end) for each in health.activities(Period.ending(clock.today(), days + 1))]
    return {clock.local(end): level for end, level in hourly_averages(samples, workouts).items()}


def _half_hour(moment: datetime) -> int:
    return int(moment.timestamp() // HALF_HOUR)
