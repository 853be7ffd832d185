"""Small models cannot count days, so they name one in plain English and code finds its date."""

import re
from contextlib import suppress
from datetime import date, timedelta

from assistant.cues import MAX_DAYS_BACK, names_day
from services.core.wording import exact_date, month_name

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1}
DAY_SCHEMA = {
    "type": "string",
    "pattern": f"^({'|'.join(NEAR)}|(last|next) ({'|'.join(WEEKDAYS)})|[0-9]{{1,3}} days ago"
    "|20[0-9][0-9]-[01][0-9]-[0-3][0-9])$",
}


def how_to_name_days(today: date) -> str:
    months = sorted(date(today.year - (month > today.month), month, 1) for month in range(1, 13))
    return (
        f"Today is {exact_date(today)}. Write a day as today, yesterday, tomorrow, last Monday, next Monday"
        " or 5 days ago. Only for a date or a month that the message names, write YYYY-MM-DD.\n"
        f"Past months: {', '.join(f'{month_name(month)} {month:%Y-%m}' for month in months)}."
    )


def as_date(name: str, today: date) -> str:
    """Anything else is passed on for the tool to read or refuse."""
    way, _, weekday = name.partition(" ")
    if name in NEAR:
        days = NEAR[name]
    elif weekday in WEEKDAYS:
        ahead = (WEEKDAYS.index(weekday) - today.weekday()) % 7
        days = (ahead or 7) if way == "next" else ahead - 7
    elif re.fullmatch(r"\d{1,3} days ago", name):
        days = -int(way)
    else:
        return name
    return str(today + timedelta(days=days))


def checked_day(day: str, message: str, today: date) -> str:
    """A recent day that the message does not point to is one that the model made up."""
    yesterday = today - timedelta(days=1)
    with suppress(ValueError):
        given = date.fromisoformat(day)
        if (today - given).days <= MAX_DAYS_BACK and not names_day(message, given, today):
            return str(yesterday if names_day(message, yesterday, today) else today)
    return day
