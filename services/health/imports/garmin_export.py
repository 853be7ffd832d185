"""The export of a whole Garmin account. Its FIT files are not read."""

import json
from dataclasses import dataclass, field
from datetime import date

from services.core import Clock
from services.health.garmin.days import (
    Row,
    WearTime,
    calendar_of,
    dig,
    read_activities,
    read_days,
    seconds_of,
)
from services.health.garmin.fields import KILOJOULES_PER_KCAL
from services.health.history import HealthHistory, Origin
from services.health.imports.storing import HEALTH_TABLES, HealthImport
from services.health.readings import Readings
from services.importing.format import Format, ImportRun
from services.importing.upload import Member, parsing

TITLE = "a Garmin account export"
MAX_BYTES = 100 * 10**6
_ENDINGS = ("_sleepData.json", "_healthStatusData.json", "_summarizedActivities.json")
_MARKS = (
    b'"summarizedActivitiesExport"',
    b'"allDayStress"',
    b'"currentDayRestingHeartRate"',
    b'"deepSleepSeconds"',
)
_DAY_MS = 86_400_000


def recognises(member: Member) -> bool:
    """By name too, as a file can start with many empty rows."""
    head = member.head.removeprefix(b"\xef\xbb\xbf").lstrip()
    named = member.name.startswith("UDSFile_") or member.name.endswith(_ENDINGS)
    return head.startswith(b"[") and (named or any(mark in head for mark in _MARKS))


@dataclass
class _Export:
    stats: dict[date, Row] = field(default_factory=dict)
    wear: dict[date, WearTime] = field(default_factory=dict)
    nights: dict[date, Row] = field(default_factory=dict)
    hrv: dict[date, float] = field(default_factory=dict)
    activities: list[Row] = field(default_factory=list)

    def add(self, row: Row) -> None:
        self.activities += map(_activity, row.get("summarizedActivitiesExport", ()))
        if not isinstance(row.get("calendarDate"), str):
            return
        day = date.fromisoformat(row["calendarDate"][:10])
        if "sleepEndTimestampGMT" in row or "deepSleepSeconds" in row:
            self.nights[day] = max(self.nights.get(day, {}), _sleep(row), key=_asleep)
        elif "metrics" in row:
            if value := dig(_item(row["metrics"], "type", "HRV"), "value"):
                self.hrv[day] = value
        elif row.get("totalSteps", -1) >= self.stats.get(day, {}).get("totalSteps", -1):
            self.stats[day], self.wear[day] = _totals(row), _wear(row)

    def readings(self, clock: Clock) -> Readings:
        for day, value in self.hrv.items():
            self.nights.setdefault(day, {})["avgOvernightHrv"] = value

        calendar = calendar_of(self.stats, clock)
        last = max(self.stats, default=date.min)
        lasted = self.stats.get(last, {}).get("durationInMilliseconds", 0)
        unfinished_from = date.max if lasted >= _DAY_MS else last
        readings = read_days(self.stats, self.nights, self.wear, calendar, unfinished_from)
        readings.activities = read_activities(self.activities, calendar)
        return readings


def _without_nulls(row: Row) -> Row:
    return {name: value for name, value in row.items() if value is not None}


def _item(items: list[Row] | None, key: str, value: str) -> Row:
    return next((item for item in items or () if item.get(key) == value), {})


def _asleep(sleep: Row) -> float:
    return float(sleep.get("sleepTimeSeconds", -1))


def _sleep(row: Row) -> Row:
    return row | {
        "sleepTimeSeconds": sum(row.get(f"{stage}SleepSeconds", 0) for stage in ("deep", "light", "rem")),
        "sleepScore": dig(row, "sleepScores", "overallScore"),
        "averageRespirationValue": row.get("averageRespiration"),
        "asleep": seconds_of(row.get("sleepStartTimestampGMT")),
        "time": seconds_of(row.get("sleepEndTimestampGMT")),
    }


def _totals(row: Row) -> Row:
    battery = row.pop("bodyBattery", {})
    levels = {
        stat.get("bodyBatteryStatType"): stat.get("statsValue")
        for stat in battery.get("bodyBatteryStatList", ())
    }
    return row | {
        "time": seconds_of(row.get("wellnessStartTimeGmt")),
        "restingHeartRate": row.get("currentDayRestingHeartRate"),  # the field of that name is a weekly mean
        "bodyBatteryAtWakeTime": levels.get("SLEEPEND"),
        "bodyBatteryHighestValue": levels.get("HIGHEST"),
        "bodyBatteryLowestValue": levels.get("LOWEST"),
        "bodyBatteryChargedValue": battery.get("chargedValue"),
        "bodyBatteryDrainedValue": battery.get("drainedValue"),
    }


def _wear(row: Row) -> WearTime:
    total = _item(dig(row, "allDayStress", "aggregatorList"), "type", "TOTAL")
    parts = [total.get(f"{part}Duration") for part in ("rest", "low", "medium", "high")]
    return WearTime.of(total.get("averageStressLevel"), parts, total.get("activityDuration"), per_hour=3600)


def _activity(row: Row) -> Row:
    """From milliseconds, centimetres and kilojoules."""
    return row | {
        "time": seconds_of(row.get("startTimeGmt") or row.get("beginTimestamp")),
        "activityName": row.get("name"),
        "elapsedDuration": (row.get("elapsedDuration") or row.get("duration", 0)) / 1000,
        "movingDuration": None,
        "distance": row.get("distance", 0) / 100,
        "elevationGain": row.get("elevationGain", 0) / 100,
        "averageHR": row.get("avgHr"),
        "maxHR": row.get("maxHr"),
        "calories": row.get("calories", 0) / KILOJOULES_PER_KCAL,
    }


def garmin_export_format(health: HealthHistory, clock: Clock) -> Format:
    def read(members: list[Member], run: ImportRun) -> str:
        export = _Export()
        for member in members:
            run.progress(f"Reading {member.name}")
            with member.open(MAX_BYTES) as file, parsing(member.name):
                # A hook in Python also lets the bot's other threads run while a large file is parsed.
                for row in json.load(file, object_hook=_without_nulls):
                    export.add(row)
        with parsing("The export"):
            readings = export.readings(clock)
        result = HealthImport(TITLE, Origin.GARMIN_EXPORT, health)
        result.store(readings)
        return result.report()

    return Format(title=TITLE, recognises=recognises, run=read, tables=HEALTH_TABLES)
