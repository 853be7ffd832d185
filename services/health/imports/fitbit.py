"""The JSON files of Fitbit's Takeout: sleeps, resting heart rate, steps and exercises."""

import json
import re
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import Any

from services.core import Clock, counted
from services.health.imports.tables import KM_PER_MILE
from services.health.readings import Activity, Readings, is_nap, plain_name
from services.importing.format import ImportRun
from services.importing.upload import Member, parsing

MAX_FILE_BYTES = 30 * 10**6
_STAGES = {"deep": "deep_sleep_hours", "light": "light_sleep_hours", "rem": "rem_sleep_hours"}
_KM_PER_UNIT = {"Kilometer": 1, "Mile": KM_PER_MILE}
_QUARTERS = {f"{minute:02}": f"{minute // 15 * 15:02}" for minute in range(60)}
_MARKS = {
    "sleep": re.compile(rb'"dateOfSleep"'),
    "exercise": re.compile(rb'"activityTypeId"(?s:.*)"activeDuration"'),
    "resting": re.compile(rb'"value"\s*:\s*\{\s*"date"\s*:[^{}]*"error"'),
}

type Item = dict[str, Any]


def _kind(member: Member) -> str | None:
    if not (head := member.head.removeprefix(b"\xef\xbb\xbf").lstrip()).startswith(b"["):
        return None
    # Only their names tell steps from calories, and resting heart rate from VO2 max.
    if member.name.startswith("steps-") and b'"dateTime"' in head:
        return "steps"
    if "vo2" in member.name:
        return None
    return next((kind for kind, mark in _MARKS.items() if mark.search(head, 0, 4000)), None)


def is_json(member: Member) -> bool:
    return _kind(member) is not None


def read_json(members: list[Member], readings: Readings, clock: Clock, run: ImportRun) -> None:
    nights: dict[date, Item] = {}
    steps: Counter[date] = Counter()
    others = set()
    for member in members:
        kind = _kind(member)
        with member.open(MAX_FILE_BYTES) as file, parsing(member.name):
            items = json.load(file)
            if kind == "steps":
                _add_steps(items, steps, clock)
            elif kind == "exercise":
                readings.activities += (_activity(item, clock) for item in items)
            elif kind == "resting":
                for item in items:
                    readings.add(
                        _moment(item["dateTime"]).date(), {"resting_hr": round(item["value"]["value"], 2)}
                    )
            else:
                for item in items:
                    item["levels"] = (item.get("levels") or {}).get("summary", {})  # the rest is bulky
                    others.add(item["startTime"])
                    if not is_nap(item["minutesAsleep"] * 60, datetime.fromisoformat(item["endTime"])):
                        day = date.fromisoformat(item["dateOfSleep"])
                        nights[day] = max(nights.get(day, item), item, key=lambda it: it["minutesAsleep"])
    with parsing("The export"):
        for day, night in nights.items():
            _add_night(day, night, readings)
    for day, count in steps.items():
        readings.add(day, {"steps": count})
    if naps := len(others) - len(nights):
        run.pass_over(counted(naps, "nap"))


def _moment(text: str) -> datetime:
    """From 03/01/24 23:59:00, with the month first."""
    return datetime.fromisoformat(f"20{text[6:8]}-{text[:2]}-{text[3:5]}{text[8:]}").replace(tzinfo=UTC)


def _add_steps(minutes: list[Item], steps: Counter[date], clock: Clock) -> None:
    """Their times are in UTC, and no zone's midnight falls within a quarter of an hour."""
    quarters: defaultdict[str, int] = defaultdict(int)
    for item in minutes:
        if item["value"] != "0":
            quarters[item["dateTime"][:12] + _QUARTERS[item["dateTime"][12:14]]] += int(item["value"])
    for quarter, count in quarters.items():
        steps[clock.local(_moment(quarter)).date()] += count


def _add_night(day: date, night: Item, readings: Readings) -> None:
    minutes = {"sleep_hours": night["minutesAsleep"], "awake_hours": night["minutesAwake"]}
    minutes |= {name: night["levels"][it]["minutes"] for it, name in _STAGES.items() if it in night["levels"]}
    readings.add(day, {name: round(value / 60, 5) for name, value in minutes.items()})
    readings.add_bedtime(day, datetime.fromisoformat(night["startTime"]))


def _activity(item: Item, clock: Clock) -> Activity:
    """Its start is in UTC. Its ascent is left out, as the file gives no unit."""
    start, name = _moment(item["startTime"]), " ".join(item["activityName"].split())[:200]
    figures = {
        "distance_km": item.get("distance", 0) * _KM_PER_UNIT.get(item.get("distanceUnit", ""), 0),
        "average_hr": item.get("averageHeartRate"),
        "calories": item.get("calories"),
    }
    return Activity(
        start,
        start + timedelta(milliseconds=item["activeDuration"]),
        name,
        plain_name(name) or "other",
        clock.local(start).date(),
        {figure: round(value, 3) for figure, value in figures.items() if value},
    )
