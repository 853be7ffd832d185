"""Turns a phrase into a schedule. A time that is past or can mean several things is never guessed."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from services.core import DaywardError
from services.core.day_words import Phrase, amounts, is_exact, number
from services.core.days import Look, possible_days
from services.reminders import routines
from services.reminders.schedule import Schedule
from services.reminders.vocabulary import HOURS_OF
from services.reminders.zones import find_zone

USUAL_TIME = time(HOURS_OF["morning"])
LAST_UNSURE_HOUR, SMALL_HOURS_END = 6, 4
MAX_TIME_AHEAD = timedelta(days=100 * 365)
AMBIGUOUS, PAST = "That can mean more than one time.", "That time has passed."
_SHIFTS = {"half past": 30, "quarter past": 15, "quarter to": -15}


class UnclearTime(DaywardError):
    def __init__(self, why: str, offers: list[Schedule]) -> None:
        super().__init__(why)
        self.offers = sorted(set(offers), key=lambda offer: offer.due)


def resolve(phrase: Phrase, said_at: datetime, zone: ZoneInfo) -> Schedule:
    if named := phrase.get("zone"):
        zone = find_zone(named.get("zone") or named["city"])
    try:
        choices = _choices(phrase, said_at.replace(microsecond=0).astimezone(zone))
    except (OverflowError, ValueError):
        raise DaywardError("There is no such date or time.") from None
    if len(set(choices)) > 1:
        raise UnclearTime(AMBIGUOUS, choices)
    if choices[0].due - said_at > MAX_TIME_AHEAD:
        raise DaywardError("That is more than a hundred years away.")
    return replace(choices[0], set_at=said_at.timestamp(), phrase=phrase)


def recalculated(schedule: Schedule, said_at: datetime, zone: ZoneInfo) -> Schedule:
    """For one that was set by a wrong clock. Without clear words, it lies as far ahead as it did."""
    if schedule.phrase:
        with suppress(DaywardError):
            return resolve(schedule.phrase, said_at, zone)
    wall = (schedule.began or schedule.wall) - timedelta(seconds=schedule.set_at - said_at.timestamp())
    if schedule.zone != "UTC":  # A routine keeps its time of day.
        wall = datetime.combine(wall.date(), schedule.wall.time())
    moved = replace(schedule, wall=wall.replace(microsecond=0), began=None, set_at=said_at.timestamp())
    return next(moved.occurrences(), moved)


def usual_offers(now: datetime) -> list[Schedule]:
    """For a text that came without a time. `now` is in the owner's zone."""
    evening = datetime.combine(now.date(), time(HOURS_OF["evening"]), now.tzinfo)
    soon = now.astimezone(UTC).replace(second=0, microsecond=0) + timedelta(hours=1)
    morning = datetime.combine(now.date() + timedelta(days=1), USUAL_TIME, now.tzinfo)
    return [Schedule.once(moment) for moment in (soon, *[evening] * (evening > soon), morning)]


def _choices(phrase: Phrase, now: datetime) -> list[Schedule]:
    repeats, start = "repeat" in phrase, None
    if "end" in phrase and not repeats:
        raise DaywardError('Only a reminder that repeats can have an end, as in "every day until Friday".')
    if "span" in phrase and is_exact(phrase["span"]["span"]):
        start = now.astimezone(UTC) + _length(phrase["span"])
    if repeats and routines.counts_real_time(phrase):
        once = {kind: said for kind, said in phrase.items() if kind not in ("repeat", "end")}
        starts = [choice.due for choice in _choices(once, now)] if once.keys() - {"zone"} else [None]
        return [routines.by_real_time(phrase, each, now) for each in starts]
    if start and not repeats:
        return [Schedule.once(start)]
    days = [] if start else _days(phrase, now)
    times = [start.astimezone(now.tzinfo).time()] if start else _times(phrase, now)
    if repeats:
        days = days[:1] if "weekday" in phrase else days
        return [routines.by_calendar(phrase, day, at, now) for day in days or [now.date()] for at in times]
    return _single_times(phrase, days, times, now)


def _days(phrase: Phrase, now: datetime) -> list[date]:
    today = now.date()
    # Before the night's sleep, "tomorrow" is often the day that has already begun.
    days = possible_days(phrase, today, Look.AHEAD, before_sleep=now.hour < SMALL_HOURS_END)
    is_bare = phrase.keys().isdisjoint({"day", "week", "span"}) and "which" not in phrase.get("weekday", {})
    return [today, today + timedelta(weeks=1)] if is_bare and days == [today] else days


def _single_times(phrase: Phrase, days: list[date], times: list[time], now: datetime) -> list[Schedule]:
    today, tomorrow = now.date(), now.date() + timedelta(days=1)
    # "Friday at midnight" and "tonight at 1" lie in the night that follows the day.
    at_night = _part(phrase) == "night" or phrase.get("time", {}).get("named") == "midnight"
    if at_night and times[0].hour <= LAST_UNSURE_HOUR and days:
        still_tonight = days == [today] and now.time() < times[0]
        days = days if still_tonight else [day + timedelta(days=1) for day in days]
    if coming := _coming(days or [today], times, now):
        return coming
    evening = _coming([today], [at.replace(hour=at.hour + 12) for at in times if _lacks_half(phrase)], now)
    next_day = _coming([tomorrow], times, now)
    if not days:
        return evening + next_day
    if "time" not in phrase and days == [today]:
        raise UnclearTime("I need a time of day for that.", usual_offers(now))
    raise UnclearTime(PAST, evening * (days == [today]) + next_day)


def _coming(days: list[date], times: list[time], now: datetime) -> list[Schedule]:
    """In the hour that the clocks skip or repeat, one time of day has two readings."""
    moments = {
        datetime.combine(day, at.replace(fold=fold), now.tzinfo).astimezone(UTC)
        for day in days
        for at in times
        for fold in (0, 1)
    }
    return [Schedule.once(moment) for moment in moments if moment.timestamp() > now.timestamp()]


def _length(said: dict[str, str]) -> timedelta:
    counts = amounts(said["span"])
    if counts.keys() & {"months", "years"}:
        raise DaywardError('With months, give a time of day, as in "in 2 months at 09:00".')
    counts[list(counts)[-1]] += 0.5 * ("half" in said)
    return timedelta(**counts)


def _part(phrase: Phrase) -> str | None:
    parts = ("night" if said.get("near") == "tonight" else said.get("part") for said in phrase.values())
    return next(filter(None, parts), None)


def _lacks_half(phrase: Phrase) -> bool:
    """Whether the hour may be one of a twelve-hour clock, with nothing to say which half of the day."""
    said = phrase.get("time", {})
    hour = said.get("hour", "0")
    return not (hour.startswith("0") or number(hour) >= 12 or "meridiem" in said or _part(phrase))


def _times(phrase: Phrase, now: datetime) -> list[time]:
    said, part = phrase.get("time"), _part(phrase)
    if not said:
        return [time(HOURS_OF[part]) if part else now.time() if "span" in phrase else USUAL_TIME]
    if "named" in said:
        return [time(HOURS_OF.get(said["named"], 0))]
    hour = int(number(said["hour"]))
    hours = [hour]
    if "meridiem" in said and hour <= 12:
        hours = [hour % 12 + 12 * (said["meridiem"] == "p")]
    elif part == "night" and hour <= 12:
        hours = [hour % 12 + 12 * (hour % 12 >= LAST_UNSURE_HOUR)]
    elif part in ("afternoon", "evening") and hour < 12:
        hours = [hour + 12]
    elif _lacks_half(phrase) and hour <= LAST_UNSURE_HOUR:
        hours = [hour, hour + 12]
    minute, second = int(said.get("minute", 0)), int(said.get("second", 0))
    shift = timedelta(minutes=_SHIFTS.get(said.get("shift", ""), 0))
    return [(datetime.combine(now.date(), time(hour, minute, second)) + shift).time() for hour in hours]
