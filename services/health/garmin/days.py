"""The rules that turn Garmin's days, nights and activities into readings, whichever way they came."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from services.core import Clock, instant
from services.health.garmin import fields
from services.health.metrics import SLEEP_STAGES
from services.health.readings import TIME_ZONE_SHIFT, Activity, Readings, is_nap, plain_name
from services.health.watch_calendar import WatchCalendar

type Row = dict[str, Any]
"""Garmin's fields by garmin-grafana's names. `time` is a day's midnight, a night's end or an activity's
start, in Unix seconds. Any field may be absent or None."""

_HOURS_FOR_STRESS = 12
_HOURS_FOR_STEPS = 6


@dataclass(frozen=True)
class WearTime:
    """A day's mean stress, and how much of the day stands behind its figures, where that is known."""

    stress: float | None = None
    measured_hours: float | None = None
    worn_hours: float | None = None

    @classmethod
    def of(
        cls, stress: float | None, measured: list[float | None], moving: float | None, per_hour: int
    ) -> "WearTime":
        """From the time at each level of stress, and the time in motion, when none is measured."""
        if all(part is None for part in measured):
            return cls(stress)
        hours = sum(filter(None, measured)) / per_hour
        return cls(stress, hours, hours + (moving or 0) / per_hour)


def dig(value: Any, *keys: str) -> Any:
    """A nested field, or None."""
    for key in keys:
        value = (value or {}).get(key)
    return value


def seconds_of(gmt: str | float | None) -> float | None:
    """Garmin writes an instant as Unix milliseconds, or as text that may have no zone."""
    if isinstance(gmt, str):
        moment = datetime.fromisoformat(gmt)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return gmt / 1000 if gmt else None


def calendar_of(stats: Mapping[date, Row], clock: Clock) -> WatchCalendar:
    return WatchCalendar(clock, {day: instant(row["time"]) for day, row in stats.items() if row.get("time")})


def renamed(row: Row, names: fields.Names) -> dict[str, float]:
    return {
        name: round(row[source] * scale, 4)
        for source, (name, scale) in names.items()
        if row.get(source) is not None and (row[source] >= 0 or name in fields.SIGNED)
    }


def is_night(sleep: Row, calendar: WatchCalendar) -> bool:
    woke = sleep.get("time")
    return not (woke and is_nap(sleep.get("sleepTimeSeconds") or 0, calendar.wall(instant(woke))))


def read_days(
    stats: Mapping[date, Row],
    nights: Mapping[date, Row],
    wear: Mapping[date, WearTime],
    calendar: WatchCalendar,
    unfinished_from: date,
) -> Readings:
    readings = Readings()
    for day in sorted(nights.keys() | stats.keys() | wear.keys()):
        totals, sleep, worn = stats.get(day, {}), nights.get(day, {}), wear.get(day, WearTime())
        sleep = sleep if is_night(sleep, calendar) else {}
        night, finished = _night(sleep), day < unfinished_from
        # Before waking, today's row already has a heart rate and a battery level, which are not the night's.
        if night.get("sleep_hours") or finished:
            battery = totals.get("bodyBatteryAtWakeTime") or totals.get("bodyBatteryHighestValue") or None
            readings.add(day, {"resting_hr": totals.get("restingHeartRate"), "body_battery": battery})
        readings.add(day, night)
        enough = worn.measured_hours is None or worn.measured_hours >= _HOURS_FOR_STRESS
        readings.add(
            day, {"steps": totals.get("totalSteps") or None, "stress": worn.stress if enough else None}
        )

        readings.extras[day] = renamed(sleep, fields.NIGHT_EXTRAS)
        if not finished or (worn.worn_hours is not None and worn.worn_hours < _HOURS_FOR_STEPS):
            readings.partial.add(day)
        elif totals.get("totalSteps"):
            readings.extras[day] |= renamed(totals, fields.DAY_EXTRAS)
        if night.get("sleep_hours") and (woke := sleep.get("time")):
            in_bed = sleep["sleepTimeSeconds"] + (sleep.get("awakeSleepSeconds") or 0)
            asleep = sleep.get("asleep") or woke - in_bed
            readings.add_bedtime(day, calendar.bedtime(instant(asleep), instant(woke)))
        if (shift := calendar.shift(day)) is not None:
            readings.factors[day][TIME_ZONE_SHIFT] = shift
    return readings


def _night(sleep: Row) -> dict[str, float]:
    figures = renamed(sleep, fields.NIGHT)
    if not any(figures.get(stage.name) for stage in SLEEP_STAGES):  # zeros: no stages were recorded
        for stage in SLEEP_STAGES:
            figures.pop(stage.name, None)
    return figures


def read_activities(rows: Iterable[Row], calendar: WatchCalendar) -> list[Activity]:
    activities = []
    for row in rows:
        if row.get("time") and (seconds := row.get("elapsedDuration") or row.get("movingDuration")):
            start, kind = instant(row["time"]), plain_name(row.get("activityType") or "") or "other"
            name = " ".join((row.get("activityName") or kind).split())[:200]
            figures = {key: round(value, 2) for key, value in renamed(row, fields.ACTIVITY).items() if value}
            end = start + timedelta(seconds=seconds)
            activities.append(Activity(start, end, name, kind, calendar.date_of(start), figures))
    return activities
