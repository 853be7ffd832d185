"""Checking what the owner types into a form."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from bot.command import Ask
from services.core import Clock, DaywardError, Period, literal

CUSTOM, THIS_MONTH = "Custom", "This month"


async def ask_until_valid[T](
    ask: Ask, question: str, read: Callable[[str], T], choices: Sequence[str] = ()
) -> T:
    """What `read` makes of the answer. Its DaywardError becomes the next question."""
    while True:
        answer = await ask(question, choices)
        try:
            return read(answer)
        except DaywardError as error:
            question = f"{literal(str(error))} (/cancel ends this.)"


async def choose(ask: Ask, question: str, choices: Sequence[str]) -> str:
    def read(answer: str) -> str:
        for choice in choices:
            if choice.casefold() == answer.casefold():
                return choice
        raise DaywardError(f"Choose one of: {', '.join(choices)}.")

    return await ask_until_valid(ask, question, read, choices)


def parse_day(text: str, clock: Clock) -> date:
    if (word := text.strip().casefold()) in ("today", "yesterday"):
        return clock.today() - timedelta(days=word == "yesterday")
    try:
        return date.fromisoformat(word)
    except ValueError:
        raise DaywardError(
            f"{text[:40]} is not a date that I can be sure of. Write it as YYYY-MM-DD."
        ) from None


def parse_period(text: str, clock: Clock) -> Period:
    today = clock.today()
    if text.casefold() == THIS_MONTH.casefold():
        return Period(today.replace(day=1), today)
    if days := re.fullmatch(r"([1-9]\d{0,3}) ?(d|days?)?", text, re.IGNORECASE):
        return Period.ending(today, int(days[1]))
    ends = re.split(r"\s+(?:to|-)\s+|\s*(?:[–—,]|\.\.)\s*|\s+", text)
    if text == CUSTOM or len(ends) > 2:
        raise DaywardError(
            "Write the first and the last day, as in 2027-01-01 2027-01-15, or a number of days."
        )
    return Period(parse_day(ends[0], clock), parse_day(ends[-1], clock))
