"""The one grammar for days and periods, as docs/days.md states it."""

import re
from contextlib import suppress
from datetime import date, timedelta
from enum import Enum, auto
from typing import Any

from dateutil.relativedelta import SU, relativedelta

from services.core.day_words import MONTHS, Phrase, amounts, find_pieces, is_exact, weekdays
from services.core.errors import DaywardError
from services.core.period import Period
from services.core.wording import long_date

MAX_CHARACTERS = 80
NO_SUCH_DATE = "The calendar has no such date."
_NEAR = {"day before yesterday": -2, "yesterday": -1, "day after": 2}
_NEAR |= dict.fromkeys(("today", "tonight", "tonite", "this"), 0)
_BARE_PERIOD = re.compile(r"(?:my |the )?(week|month|year)|(?:in )?((?:19|20)\d\d)")
_LENGTH = re.compile(r"(?:(last|past)|(next))? ?([1-9]\d{0,3}) ?(?:d|(day|week|month|year)s?)?")


class Look(Enum):
    """Where to look for a day such as "Friday" or "8 March". Today counts in each direction."""

    BACK = auto()
    AHEAD = auto()
    BOTH_WAYS = auto()


def day_phrase(text: str) -> Phrase | None:
    """None unless the whole text names one day or period."""
    words = " ".join(text.split())
    with suppress(ValueError):
        is_week, words = re.fullmatch(r"\d{4}-?W\d\d", words), str(date.fromisoformat(words))
        if is_week:
            return {"week": {"period": "week", "monday": words}}
    for attempt in (words, f"on {words}"):
        pieces = find_pieces(attempt[:MAX_CHARACTERS], end=r"(?![^ ,])")
        phrase = {piece.kind: piece.values for piece in pieces}
        read = " ".join(attempt[piece.start : piece.end] for piece in pieces)
        if read.replace(",", "") == attempt.replace(",", "") and len(phrase) == len(pieces) > 0:
            span = phrase.get("span", {}).get("span")
            return None if span and (is_exact(span) or phrase.keys() - {"span", "weekday"}) else phrase
    return None


def period_phrase(text: str) -> Phrase | None:
    """Where only a day or a period can be meant, "2026" and "my week" are such too."""
    if said := _BARE_PERIOD.fullmatch(text.strip().lower()):
        return {"week": {"period": said[1]} if said[1] else {"period": "year", "year": said[2]}}
    return day_phrase(text)


def read_ends(text: str, today: date, look: Look) -> tuple[date, date]:
    """The first and the last day of one day or period."""
    advice = "Write it as YYYY-MM-DD, or in words such as 8 March 2027 or last Friday."
    if not (phrase := period_phrase(text)):
        raise DaywardError(f"{text[:40]!r} is not a date. {advice}")
    ends = possible_ends(phrase, today, look)
    if len(ends) > 1:
        readings = " or ".join(long_date(first) for first, _ in ends)
        raise DaywardError(f"{text!r} can mean {readings}. Write the one you mean as YYYY-MM-DD.")
    return ends[0]


def read_day(text: str, today: date, look: Look) -> date:
    first, last = read_ends(text, today, look)
    if first != last:
        raise DaywardError(f"{text!r} is more than one day. Name one of them.")
    return first


def read_period(text: str, today: date, look: Look) -> Period:
    """One day or period, two of them, or a length. Looking back, "this month" ends today."""
    text = " ".join(text.split())
    if (count := _LENGTH.fullmatch(text.lower())) and not _BARE_PERIOD.fullmatch(text):
        way = 1 if count[2] or (look is Look.AHEAD and not count[1]) else -1
        try:
            far = later_by(f"{count[3]} {count[4] or 'day'}s", today, way) - timedelta(way)
        except (OverflowError, ValueError):
            raise DaywardError(NO_SUCH_DATE) from None
        return Period(*sorted((today, far)))
    # "today Friday" is a range, but "Friday 8 March" and "8th March" are not.
    if not (phrase := period_phrase(text)) or len(phrase) == 2 == len(text.split()):
        for gap in re.finditer(r"(?i) (?:to|-) | ?(?:[–—,]|\.\.) ?| ", text[:MAX_CHARACTERS]):
            start, end = text[: gap.start()], text[gap.end() :]
            if (opening := period_phrase(start)) and (closing := period_phrase(end)):
                first, last = read_ends(start, today, look)[0], read_ends(end, today, look)[1]
                # In "1 Jun to 14 Jun 2025", the year is that of both.
                if any("year" in it for it in closing.values()) and _lacks_its_year(opening):
                    first = read_ends(start, last, Look.BACK)[0]
                return Period(first, last if first <= last else read_ends(end, today, Look.AHEAD)[1])
    first, last = read_ends(text, today, look)
    return Period(first, min(last, today) if look is Look.BACK and first <= today else last)


def _lacks_its_year(phrase: Phrase) -> bool:
    return any(
        "month" in said and said.keys().isdisjoint({"year", "back", "this", "ahead"})
        for said in phrase.values()
    )


def possible_ends(phrase: Phrase, today: date, look: Look) -> list[tuple[date, date]]:
    """The first and last day of each reading."""
    if look is Look.BOTH_WAYS:
        return sorted({*possible_ends(phrase, today, Look.BACK), *possible_ends(phrase, today, Look.AHEAD)})
    try:
        if "week" in phrase and phrase.keys().isdisjoint({"day", "weekday", "span"}):
            return [_period(phrase["week"], today, look)]
        return [(day, day) for day in possible_days(phrase, today, look)]
    except (OverflowError, ValueError):
        raise DaywardError(NO_SUCH_DATE) from None


def possible_days(phrase: Phrase, today: date, look: Look, before_sleep: bool = False) -> list[date]:
    """Empty if it names no day, and several if it is ambiguous. A period stands for its first day."""
    named = phrase.get("weekday", {})
    weekday = weekdays(named["days"])[0] if named else None
    base = _period(phrase["week"], today, look)[0] if "week" in phrase else today
    if said := phrase.get("day"):
        if "near" in said:
            ahead = _NEAR.get(said["near"], 1)
            days = [
                today + timedelta(each) for each in range(ahead - (before_sleep and ahead > 0), ahead + 1)
            ]
        else:
            days = dated(said, base, Look.AHEAD if "week" in phrase else look)
        if agreeing := [day for day in days if weekday in (None, day.weekday())]:
            return agreeing
        return sorted([*days, coming(weekday or 0, days[0] - timedelta(days=3))])
    if said := phrase.get("span"):
        day = later_by(said["span"], today, -1 if "ago" in said else 1)
        return [day if weekday is None else coming(weekday, day - timedelta(day.weekday()))]
    if weekday is None:
        return [base] if "week" in phrase else []
    if "week" in phrase:
        in_that_week = phrase["week"].get("period", "").startswith("week")
        return [coming(weekday, base - timedelta(base.weekday() * in_that_week))]
    if named.get("which") == "next":
        day = coming(weekday, today + timedelta(1))
        # Of a Friday that is still to come this week, people say "next Friday" for it and for the one after.
        return [day, day + timedelta(weeks=1)] if weekday > today.weekday() else [day]
    if named.get("which") == "this coming":
        return [coming(weekday, today + timedelta(1))]
    return [coming(weekday, today - timedelta(7 if "back" in named else 6 * (look is Look.BACK)))]


def coming(weekday: int, earliest: date) -> date:
    return earliest + timedelta(days=(weekday - earliest.weekday()) % 7)


def later_by(span: str, day: date, times: int = 1) -> date:
    counts = amounts(span)
    if any(count % 1 for count in counts.values()):
        raise DaywardError(f'Give "{span}" as whole days or in hours.')
    whole: dict[str, Any] = {name: int(count) * times for name, count in counts.items()}
    later: date = day + relativedelta(**whole)
    return later


def dated(said: dict[str, str], today: date, look: Look = Look.AHEAD) -> list[date]:
    """Without a year or a month, the nearest such date in that direction."""
    if "days" in said:
        return [coming(weekdays(said["days"])[0], today)]
    readings = [(said.get("day", ""), said.get("month"))]
    if "either" in said:
        first, second = said["either"].split("/")
        readings = [(first, second), (second, first)]
    years = [int(f"20{said['year']}"[-4:])] if "year" in said else None
    found, way = set(), -1 if look is Look.BACK else 1
    for day, month in readings:
        dates = []
        for year in years or range(today.year - 8, today.year + 9):
            for each in [month_number(month)] if month else range(1, 13):
                with suppress(ValueError):
                    dates.append(date(year, each, int(day)))
        found.update([each for each in dates[::way] if years or (each - today).days * way >= 0][:1])
    if not found:
        raise DaywardError(NO_SUCH_DATE)
    return sorted(found)


def month_number(word: str) -> int:
    return int(word) if word.isdecimal() else [name[:3] for name in MONTHS].index(word[:3]) + 1


def _period(said: dict[str, str], today: date, look: Look) -> tuple[date, date]:
    step, name = ("ahead" in said) - ("back" in said), said.get("period", "month")
    if name == "year":
        year = int(said.get("year", today.year + step))
        return date(year, 1, 1), date(year, 12, 31)
    if name != "month":
        today = date.fromisoformat(said["monday"]) if "monday" in said else today
        sunday = today + relativedelta(weeks=step, weekday=SU)
        first = sunday - timedelta(6 if name == "week" else 1)
        return max(first, today) if name == "weekend" and not step and look is Look.AHEAD else first, sunday
    first = today + relativedelta(months=step, day=1)
    if "month" in said and said.keys() & {"year", "this"}:
        first = date(int(said.get("year", today.year)), month_number(said["month"]), 1)
    elif "month" in said:
        [first] = dated(said | {"day": "1"}, first, {-1: Look.BACK, 1: Look.AHEAD}.get(step, look))
    return first, first + relativedelta(day=31)
