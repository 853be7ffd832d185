"""The replies of Garmin's APIs as readings. Pure functions."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from services.core import Clock, instant
from services.health.garmin.days import (
    Row,
    WearTime,
    calendar_of,
    dig,
    read_activities,
    read_days,
    seconds_of,
)
from services.health.readings import Readings, plain_name

_SUMMARY_PATHS = {
    "totalSteps": "movement.steps.value",
    "totalDistanceMeters": "movement.steps.distanceInMeters",
    "floorsAscended": "movement.floorsAscended.value",
    "activeKilocalories": "calories.burnedActive",
    "bmrKilocalories": "calories.burnedResting",
    "restingHeartRate": "heartRate.restingValue",
    "minHeartRate": "heartRate.minValue",
    "maxHeartRate": "heartRate.maxValue",
    "moderateIntensityMinutes": "intensityMinutes.moderate",
    "vigorousIntensityMinutes": "intensityMinutes.vigorous",
    "bodyBatteryHighestValue": "bodyBattery.maxValue",
    "bodyBatteryLowestValue": "bodyBattery.minValue",
    "bodyBatteryChargedValue": "bodyBattery.chargedValue",
    "bodyBatteryDrainedValue": "bodyBattery.drainedValue",
    "averageSpo2": "pulseOx.avgValue",
}


class Window:
    """What Garmin says about a range of days."""

    def __init__(
        self, summaries: list[Row], sleeps: list[Row], hrv: list[Row], activities: list[Row]
    ) -> None:
        # A linked app can add a second summary to a day.
        self._summaries = _by_date(
            sorted(summaries, key=lambda row: str(row.get("source")).lower() == "garmin")
        )
        self._nights = _by_date(sorted(map(_sleep, sleeps), key=lambda row: row.get("sleepTimeSeconds") or 0))
        for day, row in _by_date(hrv).items():
            self._nights.setdefault(day, {})["avgOvernightHrv"] = row.get("lastNightAvg")
        self._activities = [
            row
            | {
                "time": seconds_of(row.get("startTimeGMT")),
                "activityType": dig(row, "activityType", "typeKey"),
            }
            | {"elapsedDuration": row.get("elapsedDuration") or row.get("duration")}
            for row in activities
        ]
        self._stats = {
            day: {name: dig(row, *path.split(".")) for name, path in _SUMMARY_PATHS.items()}
            | {"time": seconds_of(dig(row, "wellnessChronology", "startTimestampGmt"))}
            for day, row in self._summaries.items()
        }

    def newest_moment(self, clock: Clock) -> datetime | None:
        """The watch has uploaded no earlier than this."""
        moments = [night.get("time") for night in self._nights.values() if night.get("sleepTimeSeconds")]
        for day, stats in self._stats.items():
            if stats["totalSteps"] or stats["maxHeartRate"]:
                end = seconds_of(dig(self._summaries[day], "wellnessChronology", "endTimestampGmt"))
                moments += [stats["time"] or clock.start_of(day).timestamp(), end]
        now = clock.now().timestamp()
        return max((instant(moment) for moment in moments if moment and moment <= now), default=None)

    def readings(self, clock: Clock, synced_at: datetime | None) -> Readings:
        calendar = calendar_of(self._stats, clock)
        wear = {day: _wear(row.get("stress") or {}) for day, row in self._summaries.items()}
        unfinished_from = calendar.date_of(synced_at) if synced_at else date.min
        readings = read_days(self._stats, self._nights, wear, calendar, unfinished_from)
        readings.activities = read_activities(self._activities, calendar)
        return readings


def day_details(
    day: date, heart: Row | None, hrv: Row | None, stress: Row | None, journal: Row | None
) -> Readings:
    readings = Readings()
    beats = [[row.get("readingTimeGMT"), row.get("hrvValue")] for row in dig(hrv, "hrvReadings") or ()]
    arrays: dict[str, tuple[list[list[Any]] | None, int]] = {
        "heart_rate": (dig(heart, "heartRateValues"), 1),
        "hrv": (beats, 1),
        "stress": (dig(stress, "stressValuesArray"), 1),
        "body_battery": (dig(stress, "bodyBatteryValuesArray"), 2),
    }
    for series, (rows, column) in arrays.items():
        for row in rows or ():
            if len(row) > column and row[column] is not None and (second := seconds_of(row[0])):
                readings.samples[series][int(second)] = row[column]
    for entry in dig(journal, "dailyLogsReport") or ():
        if (name := plain_name(entry.get("name") or "")) and entry.get("logStatus") in ("YES", "NO"):
            amount = sum(detail.get("amount") or 0 for detail in entry.get("details") or ())
            readings.factors[day][name] = (amount or 1) if entry["logStatus"] == "YES" else 0
    return readings


def _by_date(rows: Iterable[Row]) -> dict[date, Row]:
    """Of several for one date, the last."""
    return {date.fromisoformat(row["calendarDate"]): row for row in rows if row.get("calendarDate")}


def _sleep(row: Row) -> Row:
    """The official API sends whole sleep records, and the app's API short ones under `values`."""
    if (values := row.get("values")) is None:
        return row | {
            "sleepScore": dig(row, "sleepScores", "overall", "value"),
            "asleep": seconds_of(row.get("sleepStartTimestampGMT")),
            "time": seconds_of(row.get("sleepEndTimestampGMT")),
        }
    return {
        f"{stage}SleepSeconds": values.get(f"{stage}Time") for stage in ("deep", "light", "rem", "awake")
    } | {
        "calendarDate": row.get("calendarDate"),
        "sleepTimeSeconds": values.get("totalSleepTimeInSeconds"),
        "sleepScore": values.get("sleepScore"),
        "asleep": seconds_of(values.get("gmtSleepStartTimeInMillis")),
        "time": seconds_of(values.get("gmtSleepEndTimeInMillis")),
    }


def _wear(stress: Row) -> WearTime:
    parts = [
        stress.get(f"{part}DurationInMillis") for part in ("rest", "lowStress", "mediumStress", "highStress")
    ]
    return WearTime.of(
        stress.get("avgLevel"), parts, stress.get("activityDurationInMillis"), per_hour=3_600_000
    )
