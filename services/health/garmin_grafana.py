"""garmin-grafana's measurements, turned into one row per Garmin calendar date. Pure functions."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from statistics import fmean

from services.clock import Clock, instant
from services.health.history import Days
from services.health.influx import Row
from services.health.metrics import METRICS, SLEEP_STAGES

_NIGHT_FIELDS = {
    "sleepTimeSeconds": "sleep_hours",
    "sleepScore": "sleep_score",
    "avgOvernightHrv": "hrv",
    "restingHeartRate": "resting_hr",
    "deepSleepSeconds": "deep_sleep_hours",
    "lightSleepSeconds": "light_sleep_hours",
    "remSleepSeconds": "rem_sleep_hours",
    "awakeSleepSeconds": "awake_hours",
}
FIELDS = {
    "SleepSummary": tuple(_NIGHT_FIELDS),
    "DailyStats": ("totalSteps", "restingHeartRate", "bodyBatteryAtWakeTime", "bodyBatteryHighestValue"),
    "StressIntraday": ("stressLevel",),
}
TIME_ZONE_SHIFT = "time_zone_shift"
"""The factor that flags travel: the hours by which the watch's clock moved during that day."""

_HOURS_FOR_STRESS = 12
_HOURS_FOR_STEPS = 6
_NAP_HOURS = 3
_OFF_WRIST = -1
_DAY = timedelta(days=1)


@dataclass
class Readings:
    days: Days = field(default_factory=dict)
    factors: Days = field(default_factory=dict)
    partial: set[date] = field(default_factory=set)


class _WatchCalendar:
    """Dates as the watch saw them. DailyStats rows stand at its midnights, and so reveal its zone."""

    def __init__(self, clock: Clock, stats: Iterable[Row]) -> None:
        self._clock = clock
        self.stats = _one_per_date(stats, self._date_starting, fullest="totalSteps")
        self._starts = {day: instant(row["time"]) for day, row in self.stats.items()}
        self._dates = sorted(self._starts)
        self._abroad = {day for day, start in self._starts.items() if start != clock.start_of(day)}

    def _date_starting(self, midnight: datetime) -> date:
        at_home = self._clock.local(midnight)
        if at_home.time() == time(0):
            return at_home.date()
        # Right in every zone from Hawaii to the Chatham Islands, however far that is from home.
        return (midnight + timedelta(hours=13, minutes=45)).date()

    def wall(self, moment: datetime) -> datetime:
        """What the watch showed at that moment, without a zone."""
        later = bisect_right(self._dates, moment, key=self._starts.__getitem__)
        day = self._dates[later - 1] if later else None
        if day is None or self._abroad.isdisjoint((day, day + _DAY)):
            return self._clock.local(moment).replace(tzinfo=None)
        since_midnight = moment - self._starts[day]
        if day + _DAY in self._starts:  # a day of westward travel has more than 24 hours
            since_midnight = min(since_midnight, _DAY - timedelta(seconds=1))
        return datetime.combine(day, time(0)) + since_midnight

    def date_of(self, moment: datetime) -> date:
        return self.wall(moment).date()

    def shift(self, day: date) -> float | None:
        """Hours gained (east) or lost (west) during the day, summer time aside."""
        start, end = self._starts.get(day), self._starts.get(day + _DAY)
        if start is None or end is None:
            return None
        home = self._clock.zone(start)
        at_home = end.astimezone(home).replace(tzinfo=UTC) - start.astimezone(home).replace(tzinfo=UTC)
        return 0 if end - start == _DAY else (_DAY - at_home) / timedelta(hours=1)


def normalise(rows: Mapping[str, list[Row]], clock: Clock, synced_at: datetime) -> Readings:
    """`rows` holds the FIELDS of each measurement; `synced_at` is when the watch last uploaded."""
    calendar = _WatchCalendar(clock, rows["DailyStats"])
    sleeps = (row for row in rows["SleepSummary"] if not _is_nap(row, calendar))
    nights = _one_per_date(sleeps, calendar.date_of, fullest="sleepTimeSeconds")
    stress = _stress_samples(rows["StressIntraday"], calendar)
    unfinished_from = calendar.date_of(synced_at)

    readings = Readings()
    for day in sorted(nights.keys() | calendar.stats.keys() | stress.keys()):
        stats, samples, finished = calendar.stats.get(day, {}), stress.get(day, {}), day < unfinished_from
        night = _night(nights.get(day, {}))
        # Before waking, today's row already has a heart rate and a battery level, which are not the night's.
        morning = _morning(stats, finished) if night or finished else {}
        readings.days[day] = morning | night | _daytime(stats, samples)
        worn = _hours(moment for moment, level in samples.items() if level != _OFF_WRIST)
        if not finished or (samples and worn < _HOURS_FOR_STEPS):
            readings.partial.add(day)
        if (shift := calendar.shift(day)) is not None:
            readings.factors[day] = {TIME_ZONE_SHIFT: shift}
    return readings


def _one_per_date(rows: Iterable[Row], date_of: Callable[[datetime], date], fullest: str) -> dict[date, Row]:
    """A day fetched again repeats under another device or time. The fullest copy is the latest."""
    merged: dict[date, Row] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: (row[fullest] or 0, row["time"])):
        kept = merged[date_of(instant(row["time"]))]
        if kept.get("time") != row["time"]:
            kept.clear()  # another sleep, or another midnight: its figures do not mix with these
        kept.update((name, value) for name, value in row.items() if value is not None)
    return dict(merged)


def _is_nap(sleep: Row, calendar: _WatchCalendar) -> bool:
    short = 0 < (sleep["sleepTimeSeconds"] or 0) < _NAP_HOURS * 3600
    return short and calendar.wall(instant(sleep["time"])).hour >= 12


def _stress_samples(rows: Iterable[Row], calendar: _WatchCalendar) -> dict[date, dict[int, float]]:
    days: dict[date, dict[int, float]] = defaultdict(dict)
    for row in rows:
        samples = days[calendar.date_of(instant(row["time"]))]
        if samples.get(row["time"], _OFF_WRIST) < 0:  # of two devices' copies, a measured one counts
            samples[row["time"]] = row["stressLevel"]
    return dict(days)


def _hours(moments: Iterable[int]) -> int:
    return len({moment // 3600 for moment in moments})


def _measured(figures: Mapping[str, float | None]) -> dict[str, float]:
    return {
        name: value for name, value in figures.items() if value is not None and METRICS[name].plausible(value)
    }


def _night(sleep: Row) -> dict[str, float]:
    figures = {
        name: round(sleep[source] / 3600, 4) if source.endswith("Seconds") else sleep[source]
        for source, name in _NIGHT_FIELDS.items()
        if source in sleep
    }
    if not any(figures.get(stage.name, 0) > 0 for stage in SLEEP_STAGES):  # zeros: no stages were recorded
        for stage in SLEEP_STAGES:
            figures.pop(stage.name, None)
    return _measured(figures)


def _morning(stats: Row, finished: bool) -> dict[str, float]:
    highest = stats.get("bodyBatteryHighestValue") if finished else None
    battery = stats.get("bodyBatteryAtWakeTime") or highest or None
    return _measured({"resting_hr": stats.get("restingHeartRate"), "body_battery": battery})


def _daytime(stats: Row, samples: Mapping[int, float]) -> dict[str, float]:
    valid = {moment: level for moment, level in samples.items() if METRICS["stress"].plausible(level)}
    stress = round(fmean(valid.values()), 1) if _hours(valid) >= _HOURS_FOR_STRESS else None
    return _measured({"steps": stats.get("totalSteps") or None, "stress": stress})
