"""Checks a recurrence rule of RFC 5545, which a model can give for what the grammar lacks."""

import re
from dataclasses import replace
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from services.core import DaywardError
from services.reminders.rules import DAY_CODES, FREQUENCIES, End, Rule, by_real_time, ended
from services.reminders.schedule import Schedule
from services.reminders.times_of_day import HOURS_OF
from services.reminders.zones import find_zone

RULE_EXAMPLE = "FREQ=MONTHLY;BYDAY=2TU,4TU;BYHOUR=9"
MAX_TIMES_A_DAY = 96
_UNITS = {name: unit for unit, name in FREQUENCIES.items()}
_MINUTES = {"HOURLY": 60, "MINUTELY": 1}
_RANGES = {"BYMONTHDAY": (-31, 31), "BYMONTH": (1, 12), "BYSETPOS": (-31, 31), "BYHOUR": (0, 23)}
_RANGES |= {"BYMINUTE": (0, 59), "BYSECOND": (0, 0), "INTERVAL": (1, 1000), "COUNT": (1, 1000)}
_PARTS = ("FREQ", "UNTIL", "BYDAY", *_RANGES)
_MOMENT = r"\d{8}(?:T\d{6}Z?)?"


def from_icalendar(text: str, now: datetime) -> Schedule:
    """`text` is in upper case, on one line. Whatever is not understood is refused, never passed over."""
    start, pinned = None, False
    if said := re.search(rf"DTSTART(?:;VALUE=DATE)?(?:;TZID=([^:]+))?[:=]({_MOMENT});?", text):
        zone = find_zone(said[1]) if said[1] else ZoneInfo("UTC") if said[2].endswith("Z") else now.tzinfo
        pinned, now = zone != now.tzinfo, now.astimezone(zone)
        start, text = _moment(said[2], time(HOURS_OF["morning"]), now), text.replace(said[0], "")
    parts = _parts(text.strip().removeprefix("RRULE:"))
    numbers = {name: _numbers(name, parts[name]) for name in parts.keys() & _RANGES.keys()}
    last = _moment(parts["UNTIL"], time(23, 59, 59), now) if "UNTIL" in parts else None
    end = End(last, numbers.get("COUNT", [None])[0])
    step = numbers.get("INTERVAL", [1])[0] * _MINUTES.get(parts["FREQ"], 0)
    if start and start < now.replace(tzinfo=None) and (end.count or start.year < now.year - 1):
        raise DaywardError("DTSTART has passed. Give the next occurrence, or leave it out.")
    if step and not any(name.startswith("BY") for name in parts):
        return ended(by_real_time(step, start and start.replace(tzinfo=now.tzinfo), now), end, now)
    rule = _rule(parts, numbers, start or datetime.combine(now.date(), time(HOURS_OF["morning"])), step)
    if start:
        return ended(rule.counted_from(start.date(), max(now, _just_before(start, now)), pinned), end, now)
    return ended(rule.first(now.date(), now), end, now)


def _just_before(start: datetime, now: datetime) -> datetime:
    return start.replace(tzinfo=now.tzinfo) - datetime.resolution


def _parts(text: str) -> dict[str, str]:
    pairs = [part.strip().partition("=")[::2] for part in text.strip("; ").split(";")]
    parts = {name: value for name, value in pairs if (name, value) != ("WKST", "MO")}
    if unknown := [name for name in parts if name not in _PARTS]:
        raise DaywardError(f"A rule cannot hold {unknown[0][:20]}. It can hold {', '.join(_PARTS)}.")
    if len(dict(pairs)) < len(pairs) or {"COUNT", "UNTIL"} <= parts.keys():
        raise DaywardError("Give one rule, with each part once, and not both COUNT and UNTIL.")
    if parts.get("FREQ") not in (*_UNITS, *_MINUTES):
        raise DaywardError(f"FREQ must be one of {', '.join([*_MINUTES, *_UNITS])}.")
    return parts


def _numbers(name: str, value: str) -> tuple[int, ...]:
    low, high = _RANGES[name]
    listed = value.split(",") if name.startswith("BY") else [value]
    if all(re.fullmatch(r"[+-]?\d{1,4}", each) for each in listed):
        numbers = tuple(sorted(set(map(int, listed)), key=lambda each: (each < 0, each)))
        if all(low <= each <= high and (each or low == 0) for each in numbers):
            return numbers
    raise DaywardError(f"{name} takes whole numbers from {low} to {high}{', but not 0' * (low < 0)}.")


def _moment(value: str, usual: time, now: datetime) -> datetime:
    if not re.fullmatch(_MOMENT, value):
        raise DaywardError("Write a rule's dates as 20270630 or 20270630T180000.")
    moment = datetime.fromisoformat(value)
    if moment.tzinfo is UTC:
        return moment.astimezone(now.tzinfo).replace(tzinfo=None)
    return moment if "T" in value else datetime.combine(moment, usual)


def _rule(parts: dict[str, str], numbers: dict[str, tuple[int, ...]], start: datetime, step: int) -> Rule:
    unit = _UNITS.get(parts["FREQ"], "day")
    days = [
        re.fullmatch(rf"([+-]?[1-5])?({'|'.join(DAY_CODES)})", day)
        for day in parts.get("BYDAY", "").split(",")
        if "BYDAY" in parts
    ]
    if not all(days) or (unit in ("day", "week") and any(day and day[1] for day in days)):
        raise DaywardError("BYDAY takes days such as MO, or in a monthly or yearly rule 2TU and -1FR.")
    rule = Rule(
        unit,
        1 if step else numbers.get("INTERVAL", [1])[0],
        _times(numbers, start, step),
        weekdays=tuple(sorted({DAY_CODES.index(day[2]) for day in days if day and not day[1]})),
        nth_weekdays=tuple((int(day[1]), DAY_CODES.index(day[2])) for day in days if day and day[1]),
        days=numbers.get("BYMONTHDAY", ()),
        months=numbers.get("BYMONTH", ()),
        places=numbers.get("BYSETPOS", ()),
    )
    if rule.places and (
        unit in ("day", "week") or len(rule.times) > 1 or rule.nth_weekdays or not (days or rule.days)
    ):
        raise DaywardError("BYSETPOS needs a monthly or yearly rule with plain days and one time of day.")
    if unit == "day" and rule.weekdays and rule.interval == 1:
        return replace(rule, unit="week")
    if days or rule.days or unit == "day":
        return rule
    if unit == "week":
        return replace(rule, weekdays=(start.weekday(),))
    return replace(rule, days=(start.day,), months=rule.months or (start.month,) * (unit == "year"))


def _times(numbers: dict[str, tuple[int, ...]], start: datetime, step: int) -> tuple[time, ...]:
    hours = numbers.get("BYHOUR", range(24) if step else [start.hour])
    minutes = numbers.get("BYMINUTE", range(60) if step % 60 else [start.minute])
    times = [time(hour, minute) for hour in hours for minute in minutes]
    if step:
        if 24 * 60 % step:
            raise DaywardError("That interval does not divide a day. Use FREQ=DAILY and list BYHOUR.")
        past = [
            (at.hour - times[0].hour) * 60 + (at.minute - times[0].minute) * bool(step % 60) for at in times
        ]
        times = [at for at, minutes_past in zip(times, past, strict=True) if minutes_past % step == 0]
    if len(times) > MAX_TIMES_A_DAY:
        raise DaywardError(f"A rule can name {MAX_TIMES_A_DAY} times a day at most.")
    return tuple(times)
