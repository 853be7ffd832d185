"""A spreadsheet's date column, in whichever spelling it was saved."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from services.core import DaywardError, long_date

_TIME = re.compile(r"[T\s]\d{1,2}:\d\d.*", re.IGNORECASE)
_LANGUAGES = ("en", "en_GB", "de", "fr", "es", "it", "pt", "nl", "pl", "cs", "sv", "da", "nb", "ru", "uk")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_YEARS = range(1970, 2100)

type Spellings = dict[str, date]
"""What a cell means in each order of day, month and year that makes it a date."""


def spellings(text: str) -> Spellings:
    text = _TIME.sub("", text).casefold() if len(text) < 80 else ""
    if match := re.fullmatch(r"([2-6]\d{4})(?:[.,]\d+)?", text):
        return {"plain": _SPREADSHEET_EPOCH + timedelta(days=int(match[1]))}
    numbers = re.findall(r"\d+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    orders = {}
    if len(numbers) == 3 and len(numbers[0]) == 4:
        orders["plain"] = numbers
    elif len(numbers) == 3:
        first, second, third = numbers
        orders = {"day first": [third, second, first], "year first": numbers}
        if not re.search(r"\d\. ?\d+\. ?\d", text):  # nobody writes month.day.year
            orders["month first"] = [third, first, second]
    elif len(numbers) == 2:
        months = [month for word in re.findall(r"[^\W\d]+", text) if (month := _months().get(word))]
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        if months:  # the last, since "mar." is also a Tuesday
            orders["plain"] = [year, str(months[-1]), day]
    return {order: day for order, parts in orders.items() if (day := _date(*parts))}


def settle_dates(cells: Mapping[int, str]) -> dict[int, date]:
    """By line. Every cell has `spellings`; one order must hold for the whole column."""
    options = {line: spellings(text) for line, text in cells.items()}
    unsettled = {line: option for line, option in options.items() if "plain" not in option}
    orders = {"day first", "month first", "year first"}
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
        if len(meanings := sorted({option[order] for order in orders})) > 1:
            either = " or ".join(long_date(day, weekday=False) for day in meanings)
            raise DaywardError(
                f"line {line}: '{cells[line]}' could be {either}. Write the dates as YYYY-MM-DD."
            )
    return {line: option.get("plain") or option[min(orders)] for line, option in options.items()}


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
