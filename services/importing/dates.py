"""A spreadsheet's date column, in whichever spelling it was saved."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from services.core import DaywardError, long_date

_TIME = re.compile(r"[T\s](\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\b)?.*", re.IGNORECASE)
_OFFSET = re.compile(r"(?:UTC|GMT|:\d\d(?:\.\d+)?) ?(?:([+-])(\d\d?):?(\d\d)?|Z)$")
_SERIAL = re.compile(r"([2-6]\d{4})(?:[.,](\d+))?")
_ALL_NUMBERS = re.compile(r"\d([-/.]) ?\d+\1 ?\d")
_LANGUAGES = ("en", "en_GB", "de", "fr", "es", "it", "pt", "nl", "pl", "cs", "sv", "da", "nb", "ru", "uk")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_YEARS = range(1970, 2100)

type Spellings = dict[str, date]
"""What a cell means in each order of day, month and year that makes it a date."""


class AmbiguousDates(DaywardError):
    def __init__(self, line: int, text: str, options: Spellings) -> None:
        days = (long_date(day, weekday=False) for day in sorted(set(options.values())))
        self.either, self.orders = f"'{text}' could be {' or '.join(days)}", sorted(options)
        super().__init__(f"line {line}: {self.either}. Write the dates as YYYY-MM-DD.")


@lru_cache(maxsize=64)
def spellings(text: str) -> Spellings:
    text = _TIME.sub("", text).casefold() if len(text) < 80 else ""
    if match := _SERIAL.fullmatch(text):
        return {"plain": _SPREADSHEET_EPOCH + timedelta(days=int(match[1]))}
    numbers = re.findall(r"\d+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    orders = {}
    if len(numbers) == 3 and not _ALL_NUMBERS.search(text) and _named_month(text):
        return {}  # March 3-9 2025
    if len(numbers) == 3 and len(numbers[0]) == 4:
        orders["plain"] = numbers
    elif len(numbers) == 3:
        first, second, third = numbers
        orders = {"day first": [third, second, first], "year first": numbers}
        if not re.search(r"\d\. ?\d+\. ?\d", text):  # nobody writes month.day.year
            orders["month first"] = [third, first, second]
    elif len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        if month := _named_month(text):
            orders["plain"] = [year, str(month), day]
    return {order: day for order, parts in orders.items() if (day := _date(*parts))}


def settle_dates(cells: Mapping[int, str], order: str | None = None) -> dict[int, date]:
    """By line. Every cell has `spellings`; one order must hold for the whole column."""
    options = {line: spellings(text) for line, text in cells.items()}
    unsettled = {line: option for line, option in options.items() if "plain" not in option}
    orders = {order} if order else {"day first", "month first", "year first"}
    for line, option in unsettled.items():
        orders &= option.keys()
        if not orders:
            raise DaywardError(
                f"line {line}: '{cells[line]}' has day and month in another order than the dates above it."
                " Write the dates as YYYY-MM-DD."
            )
    if unsettled and "year first" in orders and len(orders) > 1:
        orders = _settle_short_years(orders, list(unsettled.values()))
    for line, option in unsettled.items():
        if len({option[each] for each in orders}) > 1:
            raise AmbiguousDates(line, cells[line], {each: option[each] for each in orders})
    return {line: option.get("plain") or option[min(orders)] for line, option in options.items()}


def time_of_day(text: str) -> time | None:
    """Of a cell that holds a date: midnight if it has no time, None if that cannot be one."""
    if match := _SERIAL.fullmatch(text):
        minutes, second = divmod(min(round(float(f"0.{match[2] or 0}") * 86_400), 86_399), 60)
        return time(*divmod(minutes, 60), second)
    if not (match := _TIME.search(text)):
        return time(0)
    hour = int(match[1]) % 12 + 12 * (match[4].lower() == "p") if match[4] else int(match[1])
    with suppress(ValueError):
        return time(hour, int(match[2]), int(match[3] or 0))
    return None


def utc_offset(text: str) -> timezone | None:
    """At the end of a time, or on its own as in UTC-04:00."""
    if not (match := _OFFSET.search(text)):
        return None
    offset = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
    if offset >= timedelta(days=1):
        return None
    return timezone(-offset if match[1] == "-" else offset) if offset else UTC


@lru_cache(maxsize=256)
def named_zone(name: str) -> tzinfo | None:
    """Such as Asia/Tokyo, or GMT+0900."""
    with suppress(LookupError, ValueError, OSError):
        return utc_offset(name) or ZoneInfo(name)
    return None


def _settle_short_years(orders: set[str], options: list[Spellings]) -> set[str]:
    """In 15/01/24 and 16/01/24, the part that changes daily is not the year."""
    dates = {order: [option[order] for option in options] for order in orders}
    spans = {order: (max(days) - min(days)).days for order, days in dates.items()}
    year_first, year_last = spans["year first"], min(spans[order] for order in orders - {"year first"})
    if year_first > year_last + 300:
        return orders - {"year first"}
    return {"year first"} if year_first <= 2 * len(options) and year_last >= 365 else orders


def _date(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError, OverflowError):
        found = date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
        if found.year in _YEARS and len(day) <= 2:
            return found
    return None


def _named_month(text: str) -> int | None:
    """The last, since "mar." is also a Tuesday."""
    return next(filter(None, (_months().get(word) for word in re.findall(r"[^\W\d]+", text)[::-1])), None)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for language in _LANGUAGES
        for names in (
            get_month_names("wide", "format", language),
            get_month_names("wide", "stand-alone", language),
            get_month_names("abbreviated", "format", language),
        )
        for number, name in names.items()
    } | {"mrz": 3}  # Excel's own German abbreviation
