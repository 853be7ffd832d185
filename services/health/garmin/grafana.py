"""garmin-grafana's measurements as readings, from its InfluxDB or its CSV export. Pure functions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from statistics import fmean

from services.core import Clock, instant
from services.health.garmin import fields
from services.health.garmin.days import (
    Row,
    WearTime,
    calendar_of,
    is_night,
    read_activities,
    read_days,
    renamed,
)
from services.health.readings import Days, Readings, plain_name
from services.health.samples import Samples
from services.health.watch_calendar import WatchCalendar, date_starting

DAILY = ("DailyStats", "SleepSummary", "ActivitySummary", "LifestyleJournal", *fields.OCCASIONAL)
"""The measurements with a few rows a day."""
STRESS = "StressIntraday"

_OFF_WRIST = -1
_JOURNAL_IN_USE_DAYS = 3


def add_stress(samples: Samples, rows: Iterable[Row]) -> Samples:
    for row in rows:
        # Of two devices' copies, a measured one counts.
        if row.get("stressLevel") is not None and samples.get(row["time"], _OFF_WRIST) < 0:
            samples[row["time"]] = row["stressLevel"]
    return samples


def intraday(measurement: str, rows: Iterable[Row]) -> Readings:
    """For one of fields.INTRADAY."""
    readings = Readings()
    for row in rows:
        if row.get("SleepStageSeconds") is None:  # each night ends by repeating its last stage
            row.pop("SleepStageLevel", None)
        for field, series in fields.INTRADAY[measurement].items():
            if row.get(field) is not None:
                readings.samples[series][row["time"]] = row[field]
    return readings


def normalise(rows: Mapping[str, list[Row]], stress: Samples, clock: Clock, synced_at: datetime) -> Readings:
    """`rows` holds each of DAILY; `synced_at` is when the watch last uploaded."""
    totals, sleeps = _without_bulk_faults(rows["DailyStats"], rows["SleepSummary"])
    stats = _one_per_date(totals, lambda midnight: date_starting(midnight, clock), "totalSteps")
    calendar = calendar_of(stats, clock)
    sleeps = [row for row in sleeps if is_night(row, calendar)]
    nights = _one_per_date(sleeps, calendar.date_of, "sleepTimeSeconds")
    # Where the samples start before the first midnight, they start in the middle of a day.
    first = min(stats, default=date.min)
    wear = {day: worn for day, worn in _wear(stress, calendar).items() if day >= first}
    readings = read_days(stats, nights, wear, calendar, calendar.date_of(synced_at))
    readings.samples["stress"] = stress

    activities = {
        row.get("Activity_ID") or row.get("ActivityID") or row["time"]: _in_metres_and_seconds(row)
        for row in rows["ActivitySummary"]
        if row.get("activityType") != "No Activity"
    }
    readings.activities = read_activities(activities.values(), calendar)
    for day, habits in _journal(rows["LifestyleJournal"]).items():
        readings.factors[day] = habits | readings.factors[day]
    for measurement, names in fields.OCCASIONAL.items():
        # Newest first, so that a day's earliest reading is the one that stays.
        for row in sorted(rows[measurement], key=lambda row: -row["time"]):
            moment = instant(row["time"])
            day = moment.date() if moment.time() == time(0) else calendar.date_of(moment)
            figures = renamed(row, names).items()
            readings.extras[day] |= {
                name: value for name, value in figures if value or name == "recovery_hours"
            }
    return readings


def _without_bulk_faults(totals: list[Row], sleeps: list[Row]) -> tuple[list[Row], list[Row]]:
    """The bulk importer writes nights without their length, and a week's mean as the resting heart rate.

    It has a `Device` of its own, which those nights give away.
    """
    bulk, whole = set(), []
    for row in sleeps:
        staged = sum(row.get(f"{stage}SleepSeconds") or 0 for stage in ("deep", "light", "rem"))
        if staged and not row.get("sleepTimeSeconds"):
            bulk.add(row.get("Device"))
        whole.append(row | {"sleepTimeSeconds": row.get("sleepTimeSeconds") or staged or None})

    def mended(row: Row) -> Row:
        mean = {"restingHeartRate": None, "weeklyRestingHeartRate": row.get("restingHeartRate")}
        return row | mean if row.get("Device") in bulk else row

    return [*map(mended, totals)], [*map(mended, whole)]


def _one_per_date(rows: Iterable[Row], date_of: Callable[[datetime], date], fullest: str) -> dict[date, Row]:
    """A day fetched again repeats under another device or time. The fullest copy is the latest."""
    merged: dict[date, Row] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: (row.get(fullest) or 0, row["time"])):
        kept = merged[date_of(instant(row["time"]))]
        if kept.get("time") != row["time"]:
            kept.clear()  # another sleep, or another midnight: its figures do not mix with these
        kept.update((name, value) for name, value in row.items() if value is not None)
    return dict(merged)


def _wear(stress: Samples, calendar: WatchCalendar) -> dict[date, WearTime]:
    days: dict[date, list[int]] = defaultdict(list)
    for second in stress:
        days[calendar.date_of(instant(second))].append(second)
    wear = {}
    for day, seconds in days.items():
        valid = [second for second in seconds if 0 <= stress[second] <= 100]
        mean = round(fmean(stress[second] for second in valid), 1) if valid else None
        worn = (second for second in seconds if stress[second] != _OFF_WRIST)
        wear[day] = WearTime(mean, _hours(valid), _hours(worn))
    return wear


def _hours(seconds: Iterable[int]) -> int:
    return len({second // 3600 for second in seconds})


def _in_metres_and_seconds(activity: Row) -> Row:
    """The bulk importer leaves centimetres and milliseconds, which read as days that burn next to nothing."""
    hours = (activity.get("elapsedDuration") or 0) / 3600
    if hours < 6 or (hours < 72 and (activity.get("calories") or 0) > 20 * hours):
        return activity
    scales = {"elapsedDuration": 1000, "movingDuration": 1000, "distance": 100, "elevationGain": 100.0}
    scales["calories"] = fields.KILOJOULES_PER_KCAL
    scaled = {name: activity[name] / scale for name, scale in scales.items() if activity.get(name)}
    return activity | scaled


def _journal(rows: Iterable[Row]) -> Days:
    """0 stands for both "no" and "unanswered". It counts as no only while the journal is being kept."""
    days: Days = defaultdict(dict)
    for row in rows:
        if name := plain_name(row.get("behavior") or ""):
            habits = days[instant(row["time"]).date()]
            habits[name] = max(habits.get(name, 0), (row.get("value") or 1) if row.get("status") else 0)
    near = [timedelta(days=offset) for offset in range(-_JOURNAL_IN_USE_DAYS, _JOURNAL_IN_USE_DAYS + 1)]
    kept = {day + offset for day, habits in days.items() if any(habits.values()) for offset in near}
    return {day: habits for day, habits in days.items() if day in kept}
