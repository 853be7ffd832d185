"""The rule and the wording of a reminder that repeats."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from services.core import DaywardError
from services.core.day_words import UNITS, WEEKDAYS, Phrase, number, unit, weekdays
from services.core.days import NO_SUCH_DATE, dated, later_by
from services.core.wording import long_date, month_name
from services.reminders.schedule import Schedule
from services.reminders.vocabulary import NTH
from services.reminders.zones import zone_name

_ADVERBS = {"hourly": "h", "weekly": "w", "fortnightly": "w", "monthly": "mo", "yearly": "y", "annually": "y"}
_FREQUENCIES = {"days": "DAILY", "weeks": "WEEKLY", "months": "MONTHLY", "years": "YEARLY"}
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600}


def interval(phrase: Phrase) -> tuple[float, str]:
    said = phrase["repeat"]
    count = 2 if said.get("adverb") == "fortnightly" else number(said.get("count", "1"))
    if "nth" in said:
        return 1, "months"
    if said.keys() & {"days", "range", "set"}:
        return count, "weeks"
    return count, unit(said.get("unit") or _ADVERBS.get(said.get("adverb", ""), "d"))


def counts_real_time(phrase: Phrase) -> bool:
    return interval(phrase)[1] in UNITS[:3]


def by_real_time(phrase: Phrase, start: datetime | None, now: datetime) -> Schedule:
    """Eight hours between doses stay eight hours, whatever the clocks do. `now` is in the owner's zone."""
    count, name = interval(phrase)
    minutes, odd_seconds = divmod(round(count * _SECONDS[name]), 60)
    if odd_seconds or not minutes:
        raise DaywardError("A reminder can repeat by whole minutes, and at most once a minute.")
    first = start or now.astimezone(UTC) + timedelta(minutes=minutes)
    rule, wording = f"FREQ=MINUTELY;INTERVAL={minutes}", _every(count, name)
    if last := _last_day(phrase, first.astimezone(now.tzinfo).date()):
        rule += f";UNTIL={datetime.combine(last, time.max, now.tzinfo).astimezone(UTC):%Y%m%dT%H%M%S}"
    return _next(replace(Schedule.once(first), rule=rule, wording=wording + _until(last)), now)


def by_calendar(phrase: Phrase, start: date, at: time, now: datetime) -> Schedule:
    """`now` is in the zone that the time was given in."""
    count, name = interval(phrase)
    if count % 1 or count < 1:
        raise DaywardError(f"A reminder can repeat by whole {name} only.")
    said = phrase["repeat"]
    day_of_month = int(said.get("day") or phrase.get("day", {}).get("day") or start.day)
    rule, wording = f"FREQ={_FREQUENCIES[name]}", _every(count, name)
    if "nth" in said:
        which = "BYMONTHDAY={}" if said["days"] == "day" else "BYDAY={}" + said["days"][:2].upper()
        day = "day" if said["days"] == "day" else WEEKDAYS[weekdays(said["days"])[0]].title()
        rule, wording = f"{rule};{which.format(NTH[said['nth']])}", f"{wording} on the {said['nth']} {day}"
    elif name == "weeks":
        days = _weekdays(said) or [start.weekday()]
        rule += ";BYDAY=" + ",".join(WEEKDAYS[day][:2].upper() for day in days)
        names = "weekday" if days == [0, 1, 2, 3, 4] else ", ".join(WEEKDAYS[day].title() for day in days)
        wording = f"every {names}" if count == 1 else f"{wording} on {names}"
    elif name in ("months", "years"):
        if not 1 <= day_of_month <= 31:
            raise DaywardError(NO_SUCH_DATE)
        # The 31st comes on a shorter month's last day.
        choices = ",".join(map(str, range(min(day_of_month, 28), day_of_month + 1)))
        rule += f";BYMONTHDAY={choices};BYSETPOS=-1" + f";BYMONTH={start.month}" * (name == "years")
        wording += f" on {day_of_month} {month_name(start)}" if name == "years" else f" on day {day_of_month}"
    pinned = "zone" in phrase
    wording += f" at {at:%H:%M}" + f" {zone_name(ZoneInfo(str(now.tzinfo)))}" * pinned
    # The first occurrence is the nearest, and the interval counts from there.
    first = _next(Schedule(datetime.combine(start, at), str(now.tzinfo), not pinned, rule), now)
    rule += f";INTERVAL={count:.0f}"
    if last := _last_day(phrase, first.wall.date()):
        rule += f";UNTIL={last:%Y%m%d}T235959"
    return _next(replace(first, rule=rule, wording=wording + _until(last)), now)


def _weekdays(said: dict[str, str]) -> list[int]:
    if "set" in said:
        return [5, 6] if said["set"] == "weekend" else [0, 1, 2, 3, 4]
    if "range" in said:
        first, last = weekdays(said["range"])
        return sorted((first + step) % 7 for step in range((last - first) % 7 + 1))
    return sorted(set(weekdays(said.get("days", ""))))


def _last_day(phrase: Phrase, first: date) -> date | None:
    if not (said := phrase.get("end")):
        return None
    return later_by(said["span"], first) - timedelta(days=1) if "span" in said else dated(said, first)[0]


def _every(count: float, name: str) -> str:
    return f"every {name[:-1]}" if count == 1 else f"every {count:g} {name}"


def _until(last: date | None) -> str:
    return f" until {long_date(last, weekday=False)}" if last else ""


def _next(schedule: Schedule, now: datetime) -> Schedule:
    if not (coming := schedule.after(now)):
        raise DaywardError("That would end before its first time.")
    return coming
