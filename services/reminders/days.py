"""The days that a phrase can mean, counted from the owner's clock."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from services.core import DaywardError
from services.reminders.phrases import Phrase
from services.reminders.vocabulary import MONTHS, amounts, weekdays

SMALL_HOURS_END = 4
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tonight": 0, "this": 0, "day after tomorrow": 2}


def possible_days(phrase: Phrase, now: datetime) -> list[date]:
    """Empty if it names no day, and several if it is ambiguous."""
    today = now.date()
    weekday = weekdays(phrase["weekday"]["days"])[0] if "weekday" in phrase else None
    if "day" in phrase:
        base = _period_start(phrase["week"], today) if "week" in phrase else today
        days = _near(phrase["day"]["near"], now) if "near" in phrase["day"] else dated(phrase["day"], base)
        if agreeing := [day for day in days if weekday in (None, day.weekday())]:
            return agreeing
        return sorted([*days, coming(weekday or 0, days[0] - timedelta(days=3))])
    if "span" in phrase or "week" in phrase:
        day = (
            later_by(phrase["span"]["span"], today)
            if "span" in phrase
            else _period_start(phrase["week"], today)
        )
        in_that_week = "span" in phrase or phrase["week"]["period"].startswith("week")
        return [day if weekday is None else coming(weekday, day - timedelta(day.weekday() * in_that_week))]
    if weekday is None:
        return []
    day, which = coming(weekday, today), phrase["weekday"].get("which")
    if day == today and which != "this":
        return [day + timedelta(weeks=1)] if which else [day, day + timedelta(weeks=1)]
    # Of a Friday that is still to come this week, people say "next Friday" for it and for the one after.
    return [day, day + timedelta(weeks=1)] if which == "next" and weekday > today.weekday() else [day]


def coming(weekday: int, earliest: date) -> date:
    return earliest + timedelta(days=(weekday - earliest.weekday()) % 7)


def later_by(span: str, day: date) -> date:
    counts = amounts(span)
    if any(count % 1 for count in counts.values()):
        raise DaywardError(f'Give "{span}" as whole days or in hours.')
    whole: dict[str, Any] = {name: int(count) for name, count in counts.items()}
    later: date = day + relativedelta(**whole)
    return later


def dated(said: dict[str, str], earliest: date) -> list[date]:
    """Without a year or a month, the next such date."""
    if "days" in said:
        return [coming(weekdays(said["days"])[0], earliest)]
    readings = [(said.get("day", ""), said.get("month"))]
    if "either" in said:
        first, second = said["either"].split("/")
        readings = [(first, second), (second, first)]
    years = [int(f"20{said['year']}"[-4:])] if "year" in said else None
    found = set()
    for day, month in readings:
        months = [int(month) if month.isdecimal() else MONTHS.index(month[:3]) + 1] if month else range(1, 13)
        dates = []
        for year in years or range(earliest.year, earliest.year + 9):
            for each in months:
                with suppress(ValueError):
                    dates.append(date(year, each, int(day)))
        found.update([each for each in dates if years or each >= earliest][:1])
    if not found:
        raise DaywardError("The calendar has no such date.")
    return sorted(found)


def _near(word: str, now: datetime) -> list[date]:
    ahead = _DAYS_AHEAD.get(word, 1)
    # Before the night's sleep, "tomorrow" is often the day that has already begun.
    unsure = ahead > 0 and now.hour < SMALL_HOURS_END
    return [now.date() + timedelta(days) for days in range(ahead - unsure, ahead + 1)]


def _period_start(said: dict[str, str], today: date) -> date:
    monday = today - timedelta(days=today.weekday())
    return {
        "week": monday + timedelta(weeks=1),
        "weekend": max(today, monday + timedelta(days=12 if "ahead" in said else 5)),
        "month": (today.replace(day=1) + timedelta(days=31)).replace(day=1),
        "year": date(today.year + 1, 1, 1),
    }[said["period"]]
