"""Turns a phrase into a schedule. A time that is past or can mean several things is never guessed."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import product
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from services.core import DaywardError
from services.core.day_words import Phrase, amounts, is_exact
from services.core.days import NO_SUCH_DATE, Look, day_phrase, later_by, possible_days, possible_ends
from services.reminders import routines
from services.reminders.icalendar_rule import from_icalendar
from services.reminders.phrases import KINDS_OF_DAY, is_routine, part_of_day, read_phrase
from services.reminders.rules import End, Rule, by_real_time, ended, whole_minutes
from services.reminders.schedule import Schedule
from services.reminders.times_of_day import AND, HOURS_OF, LAST_UNSURE_HOUR, possible_series
from services.reminders.vocabulary import SLOT
from services.reminders.zones import find_zone

USUAL_TIME = time(HOURS_OF["morning"])
SMALL_HOURS_END = 4
MIN_DAYS_OF_A_ROUTINE = 3
MAX_TIME_AHEAD = timedelta(days=100 * 365)
AMBIGUOUS, PAST = "That can mean more than one time.", "That time has passed."


class UnclearTime(DaywardError):
    def __init__(self, why: str, offers: list[Schedule]) -> None:
        super().__init__(why)
        self.offers = sorted(set(offers), key=lambda offer: (offer.due, offer.wording))


def resolve(phrase: Phrase, said_at: datetime, zone: ZoneInfo) -> Schedule:
    today = said_at.astimezone(zone).date()
    if named := phrase.get("zone"):
        zone = find_zone(named.get("zone") or named["city"])
    try:
        choices = _choices(phrase, said_at.replace(microsecond=0).astimezone(zone), today)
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


def _choices(phrase: Phrase, now: datetime, owners_day: date) -> list[Schedule]:
    """`now` is in the zone that the time was given in."""
    if "slots" in phrase.get("rule", {}):
        return _timetables(phrase, now)
    if "rule" in phrase:
        return [from_icalendar(phrase["rule"]["text"], now)]
    if "interval" in phrase and "window" not in phrase:
        return _intervals(phrase, now)
    if repeats(phrase):
        return _routines(phrase, now)
    if phrase.keys() & {"end", "except"}:
        raise DaywardError('Only a reminder that repeats can have an end, as in "every day until Friday".')
    if "start" in phrase:
        raise DaywardError('Say how it repeats, as in "every day from Monday".')
    if "span" in phrase and is_exact(phrase["span"]["span"]):
        return [Schedule.once(now.astimezone(UTC) + _length(phrase["span"]["span"]))]
    series = _series(phrase, now)
    if len(routines.weekdays_of(phrase.get("weekday", {}).get("days", ""))) > 1 or "dates" in phrase.get(
        "day", {}
    ):
        return _once_each(phrase, now)
    # "Tomorrow" may be the owner's or that of the named zone.
    days = sorted({day for today in {now.date(), owners_day} for day in _days(phrase, now, today)})
    if "window" in phrase:
        raise UnclearTime(
            "That is a stretch of time.", _single_times(phrase, days, [each[0] for each in series], now)
        )
    if len(series[0]) > 1:
        daily = [
            Rule("day", times=times).first(day, now, "zone" in phrase)
            for times in series
            for day in days or [now.date()]
        ]
        if days and daily[0].wall.date() > days[-1]:
            raise DaywardError(PAST)
        return [ended(each, routines.end_of(each.wall.date()), now) for each in daily] + daily * (not days)
    coming = _single_times(phrase, days, [at for (at,) in series], now)
    if len(days) > len(coming) and "weekday" in phrase and "day" in phrase.get("day", {}):
        raise UnclearTime("That date is another day of the week.", coming)
    return coming


def repeats(phrase: Phrase) -> bool:
    """Also without "every": "the first Monday of the month", "Mon-Fri", or weekdays with an end."""
    nth, named = phrase.get("nth", {}), phrase.get("weekday", {})
    days = len(routines.weekdays_of(named.get("days", "")))
    is_open = "which" not in named and "week" not in phrase
    return (
        is_routine(phrase)
        or {"nth", "the"} <= nth.keys()
        or (is_open and (days >= MIN_DAYS_OF_A_ROUTINE or (days > 1 and "end" in phrase)))
    )


def _once_each(phrase: Phrase, now: datetime) -> list[Schedule]:
    """ "Monday and Wednesday" may be the coming two, or every week's."""
    choices = []
    for routine in _routines(phrase, now):
        span = "1 week" if "weekday" in phrase else "1 month"
        first = routine.wall.date()
        if "week" in phrase:
            choices.append(routine)
            continue
        choices.append(ended(routine, routines.end_of(later_by(span, first) - timedelta(days=1)), now))
        choices += [routine] * ("which" not in phrase.get("weekday", {}))
    return choices


def _timetables(phrase: Phrase, now: datetime) -> list[Schedule]:
    """ "Monday at 7 and Thursday at 18" is one reminder, with a rule for each time."""
    words = re.findall(rf"({SLOT})(?:{AND}|$)", phrase["rule"]["slots"])
    slots = [slot for each in words if (slot := read_phrase(each))]
    if len(slots) < len(words) or not phrase.keys() <= {"rule", "zone", "start", "end", "hint"}:
        raise DaywardError(routines.UNCLEAR_DAYS)
    shared = {kind: said for kind, said in phrase.items() if kind in ("zone", "start")}
    choices = []
    for parts in product(*(_routines(slot | shared, now) for slot in slots)):
        whole = replace(
            min(parts, key=lambda part: part.due),
            rule="\n".join(part.rule or "" for part in parts),
            wording=" and ".join(part.wording for part in parts),
        )
        choices += [ended(whole, end, now) for end in _ends(phrase, whole, now)]
        if not any(map(repeats, slots)) and phrase.keys().isdisjoint({"start", "end"}):
            choices.append(ended(whole, routines.end_of(max(part.wall for part in parts).date()), now))
    return choices


def _intervals(phrase: Phrase, now: datetime) -> list[Schedule]:
    said = phrase["interval"]
    once = {kind: each for kind, each in phrase.items() if kind not in ("interval", "start", "end")}
    if repeats(once) or "except" in once or (part_of_day(once) and "time" not in once):
        raise DaywardError('Say between which times, as in "every 2 hours from 9 to 17 on weekdays".')
    only_today = once.get("day", {}).get("near") == "today" and "time" not in once
    if once.keys() & KINDS_OF_DAY and "time" not in once and not only_today and "span" not in once:
        raise DaywardError('Say between which times, as in "every 2 hours from 9 to 17 tomorrow".')
    once = {} if only_today else _start(phrase) | once
    starts: list[datetime | None] = [None]
    if once.keys() - {"zone"}:
        starts = [choice.due for choice in _choices(once, now, now.date())]
    elif "sharp" in said:
        starts = [now.astimezone(UTC) + timedelta(minutes=60 - now.minute, seconds=-now.second)]
    firsts = [by_real_time(routines.minutes_apart(said), start, now) for start in starts]
    if only_today and "end" not in phrase:
        return [ended(first, routines.end_of(now.date()), now) for first in firsts]
    return [ended(first, end, now) for first in firsts for end in _ends(phrase, first, now)]


def _routines(phrase: Phrase, now: datetime) -> list[Schedule]:
    today, pinned = now.date(), bool(phrase.get("zone"))
    one_day = {kind: said for kind, said in phrase.items() if kind in ("day", "span", "week", "shift")}
    if "dates" in phrase.get("day", {}) or (
        "day" in phrase.get("day", {}) and "month" not in phrase["day"] and "interval" not in phrase
    ):
        del one_day["day"]
    if "shift" in phrase or is_exact(phrase.get("span", {}).get("span", "")):
        raise DaywardError(routines.UNCLEAR_DAYS)
    begins = _days(_start(phrase), now, today)[
        : 1 if _start(phrase).get("weekday", {}).keys() == {"days"} else 2
    ]
    # A window on a named day, or a routine in a named week, ends with it.
    bounds = None
    if "week" in phrase and phrase.keys().isdisjoint({"day", "nth"}):
        bounds = possible_ends({"week": phrase["week"]}, today, Look.AHEAD)[0]
    elif "interval" in phrase and not repeats(plain := {k: v for k, v in phrase.items() if k != "interval"}):
        days = _days(plain, now, today)
        if len(days) > 1 or len(routines.weekdays_of(phrase.get("weekday", {}).get("days", ""))) > 1:
            raise DaywardError(routines.UNCLEAR_DAYS)
        bounds = (days[0], days[0]) if days and "end" not in phrase else None
    anchors = [bounds[0]] if bounds else _days(one_day, now, today) or begins or [today]
    choices = []
    for anchor in anchors:
        start = max([anchor, *begins[:1]]) if one_day else anchor
        for rule in routines.possible_rules(phrase, anchor):
            for times in _series(phrase, now):
                timed = _timed(rule, times, phrase)
                routines.check_frequency(phrase, timed)
                names_days = phrase.keys() & {"weekday", "nth", "day"} or (rule.unit == "day" and not begins)
                first = (timed.first if names_days else timed.counted_from)(start, now, pinned)
                ends = (
                    [routines.end_of(bounds[1])]
                    if bounds and "end" not in phrase
                    else _ends(phrase, first, now)
                )
                choices += [ended(first, end, now) for end in ends]
    return choices


def _timed(rule: Rule, times: tuple[time, ...], phrase: Phrase) -> Rule:
    step = 0
    if "window" in phrase:
        if "interval" not in phrase:
            raise DaywardError('Give one time, or an interval, as in "every hour from 9 to 17".')
        step = whole_minutes(routines.minutes_apart(phrase["interval"]))
        times = routines.window_times(times[0], times[1], step)
    runs_over = bool(step and times[-1] < times[0])
    in_the_night = _in_the_following_night(phrase, times[0])
    if rule.unit == "week" and in_the_night and len(times) == 1:
        rule = replace(rule, weekdays=tuple(sorted((day + 1) % 7 for day in rule.weekdays)))
    elif (runs_over or in_the_night) and (rule.unit != "day" or (runs_over and phrase.keys() & KINDS_OF_DAY)):
        raise DaywardError(
            "That runs past midnight, so its day is unclear. Give times such as 23:59 or 00:00."
        )
    return replace(rule, times=times, step=step)


def _start(phrase: Phrase) -> Phrase:
    words = phrase.get("start", {}).get("words", "now")
    return {} if words == "now" else read_phrase(words) or day_phrase(words) or {}


def _ends(phrase: Phrase, schedule: Schedule, now: datetime) -> list[End]:
    if not (said := phrase.get("end")):
        return [End()]
    first = schedule.due.astimezone(now.tzinfo)
    if "clock" in said:
        moments = [
            datetime.combine(first.date(), at) for (at,) in possible_series([said["clock"]], None, True)
        ]
        later = [each for each in moments if each >= first.replace(tzinfo=None)]
        return [End(min(later or [moments[0] + timedelta(days=1)]))]
    if "words" not in said:
        began = now if phrase.keys() <= {"interval", "end"} or "rest" in said else first
        return [routines.end_after(said, first, began, "interval" in phrase and "window" not in phrase)]
    last = read_phrase(said["words"]) or day_phrase(said["words"]) or {}
    if last.keys() == {"week"}:
        opens, closes = possible_ends(last, now.date(), Look.AHEAD)[0]
        days = [closes] if "whole" in said or opens <= first.date() else [opens - timedelta(days=1), closes]
    else:
        is_relative = (
            "near" in last.get("day", {})
            or "which" in last.get("weekday", {})
            or last.keys() & {"span", "week", "nth"}
        )
        days = _days(last, now, now.date() if is_relative else first.date())
        days = days[:1] if last.get("weekday", {}).keys() == {"days"} and first.date() > now.date() else days
    if not days:
        raise DaywardError(NO_SUCH_DATE)
    return [routines.end_of(day) for day in days]


def _days(phrase: Phrase, now: datetime, today: date) -> list[date]:
    if "nth" in phrase:
        days = [_nth_day(phrase, now)]
    elif "working" in phrase.get("span", {}):
        days = [routines.working_days_later(phrase["span"]["span"], today)]
        days += (
            possible_days({"weekday": phrase["weekday"]}, today, Look.AHEAD) if "weekday" in phrase else []
        )
    elif "ahead" in phrase.get("weekday", {}):
        days = [today + timedelta(days=11 - today.weekday())]
    else:
        # Before the night's sleep, "tomorrow" is often the day that has already begun.
        before_sleep = now.hour < SMALL_HOURS_END and "zone" not in phrase
        days = possible_days(phrase, today, Look.AHEAD, before_sleep)
        if phrase.keys().isdisjoint({"day", "week", "span"}) and "which" not in phrase.get("weekday", {}):
            days += [today + timedelta(weeks=1)] * (days == [today])
    if shift := phrase.get("shift"):
        return [later_by(shift.get("span", "1 day"), day, -1 if "back" in shift else 1) for day in days]
    return days


def _nth_day(phrase: Phrase, now: datetime) -> date:
    said, start = phrase["nth"], now.date()
    rule = replace(routines.nth_rule(said), times=(time(23, 59),))
    if len(rule.days + rule.places + rule.nth_weekdays) > 1 or ("ahead" in said and said["one"] == "quarter"):
        raise DaywardError(routines.UNCLEAR_DAYS)
    if "year" in said:
        start = date(int(said["year"]), 1, 1)
    elif "ahead" in said:
        start += (
            relativedelta(years=1, month=1, day=1)
            if said["one"] == "year"
            else relativedelta(months=1, day=1)
        )
    elif "week" in phrase:
        start = possible_ends({"week": phrase["week"]}, start, Look.AHEAD)[0][0]
    day = rule.first(start, now).wall.date()
    if "year" in said and day.year != start.year:
        raise DaywardError(NO_SUCH_DATE)
    return day


def _in_the_following_night(phrase: Phrase, at: time) -> bool:
    """As "Friday at midnight" and "tonight at 1" are."""
    clocks = phrase.get("time", {}).get("clocks", "")
    at_night = "night" in f"{part_of_day(phrase)} {clocks}" or clocks.startswith("24")
    return at_night and at.hour < LAST_UNSURE_HOUR


def _single_times(phrase: Phrase, days: list[date], times: list[time], now: datetime) -> list[Schedule]:
    today, tomorrow = now.date(), now.date() + timedelta(days=1)
    if _in_the_following_night(phrase, times[0]) and days:
        still_tonight = days == [today] and now.time() < times[0]
        days = days if still_tonight else [day + timedelta(days=1) for day in days]
    if coming := _coming(days or [today], times, now):
        return coming
    evening = _coming([today], [each[0] for each in _series(phrase, now, either_half=True)], now)
    next_day = _coming([tomorrow], times, now)
    if not days:
        return evening + next_day
    if "time" not in phrase and days == [today]:
        raise UnclearTime("I need a time of day for that.", usual_offers(now))
    if evening and days == [today]:
        return evening
    raise UnclearTime(PAST, next_day)


def _coming(days: list[date], times: list[time], now: datetime) -> list[Schedule]:
    """In the hour that the clocks skip or repeat, one time of day has two readings."""
    moments = {
        datetime.combine(day, at.replace(fold=fold), now.tzinfo).astimezone(UTC)
        for day in days
        for at in times
        for fold in (0, 1)
    }
    return [Schedule.once(moment) for moment in moments if moment.timestamp() > now.timestamp()]


def _length(span: str) -> timedelta:
    counts = amounts(span)
    if counts.keys() & {"months", "years"}:
        raise DaywardError('With months, give a time of day, as in "in 2 months at 09:00".')
    return timedelta(**counts)


def _series(phrase: Phrase, now: datetime, either_half: bool = False) -> list[tuple[time, ...]]:
    """Each reading of the times of day. The kind "hint" is a part of the day that the text speaks of."""
    said, hint = phrase.get("time", {}), phrase.get("hint", {}).get("part")
    parts = re.findall("morning|afternoon|noon|evening|night", part_of_day(phrase | {"hint": {}}) or "")
    if window := phrase.get("window"):
        return possible_series([window["opens"], window["closes"]], parts[0] if len(parts) == 1 else None)
    if "clocks" in said:
        clocks = re.split(AND, said["clocks"])
        series = possible_series(clocks, parts[0] if len(parts) == 1 else None, either_half or bool(hint))
        hour = series[0][0].hour
        at_odds = (parts == ["morning"] and hour > 12) or (
            parts in (["evening"], ["night"]) and LAST_UNSURE_HOUR <= hour < 12
        )
        if at_odds or len(parts) > len(clocks):
            raise DaywardError("The hour and the part of the day disagree. Give one time, such as 20:00.")
        return series
    if parts and "same" not in said:
        return [tuple(time(HOURS_OF.get(part, 12)) for part in parts)]
    is_counted = "span" in phrase and phrase["span"].get("working") != "next"
    if "same" in said or (is_counted and "early" not in phrase):
        return [(now.time(),)]
    return [(USUAL_TIME,), (time(HOURS_OF[hint]),)] if hint else [(USUAL_TIME,)]
