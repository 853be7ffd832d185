"""Small models cannot count days, so they name one in plain English and code finds its date."""

import re
from contextlib import suppress
from datetime import date, timedelta

from assistant.cues import MAX_DAYS_BACK, names_day
from services.core.day_words import WEEKDAYS
from services.core.days import Look, day_phrase, possible_ends
from services.core.wording import exact_date, month_name

DAY_SCHEMA = {
    "type": "string",
    "pattern": f"^(yesterday|today|tomorrow|(last|next) ({'|'.join(WEEKDAYS).title()})|[0-9]{{1,3}} days ago"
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
    """To the model, "next Friday" is the nearest. A written date is left for the tool to read or refuse."""
    phrase = "-" not in name and re.fullmatch(DAY_SCHEMA["pattern"], name) and day_phrase(name)
    return str(possible_ends(phrase, today, Look.BACK)[0][0]) if phrase else name


def checked_day(day: str, message: str, today: date) -> str:
    """Guards against a made-up day: a recent one that the message does not point to."""
    yesterday = today - timedelta(days=1)
    with suppress(ValueError):
        given = date.fromisoformat(day)
        if (today - given).days <= MAX_DAYS_BACK and not names_day(message, given, today):
            return str(yesterday if names_day(message, yesterday, today) else today)
    return day
