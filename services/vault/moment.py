"""Moment.js date formats, as Obsidian writes them in English."""

import calendar
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache

from services.core.day_words import MONTHS, WEEKDAYS

type _Part = Callable[[datetime], str]

_MONTHS, _WEEKDAYS = ([name.title() for name in names] for names in (MONTHS, WEEKDAYS))


def _saturday(moment: datetime) -> datetime:
    """English weeks run from Sunday, and belong to the year in which they end."""
    return moment + timedelta(days=6 - moment.isoweekday() % 7)


def _ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _number(
    value: Callable[[datetime], int], plain: str, padded: str = "", width: int = 2
) -> dict[str, _Part]:
    parts: dict[str, _Part] = {plain: lambda m: str(value(m))}
    if plain in ("Q", "M", "D", "DDD", "d", "w", "W"):
        parts[f"{plain}o"] = lambda m: _ordinal(value(m))
    if padded:
        parts[padded] = lambda m: str(value(m)).zfill(width)[-width:]
    return parts


def _preset(pattern: str) -> _Part:
    return lambda m: format_moment(m, pattern)


_TOKENS: dict[str, _Part] = {
    **_number(lambda m: m.year, "YYYY", "YY"),
    **_number(lambda m: m.year, "Y"),
    **_number(lambda m: (m.month + 2) // 3, "Q"),
    **_number(lambda m: m.month, "M", "MM"),
    **_number(lambda m: m.day, "D", "DD"),
    **_number(lambda m: m.timetuple().tm_yday, "DDD", "DDDD", 3),
    **_number(lambda m: m.isoweekday() % 7, "d"),
    **_number(lambda m: m.isoweekday() % 7, "e"),
    **_number(lambda m: m.isoweekday(), "E"),
    **_number(lambda m: (_saturday(m).timetuple().tm_yday + 6) // 7, "w", "ww"),
    **_number(lambda m: _saturday(m).year, "gggg", "gg"),
    **_number(lambda m: m.isocalendar().week, "W", "WW"),
    **_number(lambda m: m.isocalendar().year, "GGGG", "GG"),
    **_number(lambda m: m.hour, "H", "HH"),
    **_number(lambda m: m.hour % 12 or 12, "h", "hh"),
    **_number(lambda m: m.hour or 24, "k", "kk"),
    **_number(lambda m: m.minute, "m", "mm"),
    **_number(lambda m: m.second, "s", "ss"),
    **_number(lambda m: int(m.timestamp()), "X"),
    **_number(lambda m: int(m.timestamp() * 1000), "x"),
    "yyyy": lambda m: str(m.year),
    "SSS": lambda m: f"{m.microsecond // 1000:03}",
    "MMMM": lambda m: _MONTHS[m.month - 1],
    "MMM": lambda m: _MONTHS[m.month - 1][:3],
    "dddd": lambda m: _WEEKDAYS[m.weekday()],
    "ddd": lambda m: _WEEKDAYS[m.weekday()][:3],
    "dd": lambda m: _WEEKDAYS[m.weekday()][:2],
    "A": lambda m: "AM" if m.hour < 12 else "PM",
    "a": lambda m: "am" if m.hour < 12 else "pm",
    "Z": lambda m: f"{m:%:z}",
    "ZZ": lambda m: f"{m:%z}",
    "LT": _preset("h:mm A"),
    "LTS": _preset("h:mm:ss A"),
    "L": _preset("MM/DD/YYYY"),
    "l": _preset("M/D/YYYY"),
    "LL": _preset("MMMM D, YYYY"),
    "ll": _preset("MMM D, YYYY"),
    "LLL": _preset("LL LT"),
    "lll": _preset("ll LT"),
    "LLLL": _preset("dddd, LL LT"),
    "llll": _preset("ddd, ll LT"),
}
_PIECE = re.compile(rf"\[([^\[]*)\]|(\\?)({'|'.join(sorted(_TOKENS, key=len, reverse=True))}|.)", re.DOTALL)


@lru_cache(maxsize=64)
def _compile(pattern: str) -> list[str | _Part]:
    return [
        literal + token if escape else _TOKENS.get(token, literal + token)
        for literal, escape, token in _PIECE.findall(pattern)
    ]


def format_moment(moment: datetime, pattern: str) -> str:
    return "".join([part if isinstance(part, str) else part(moment) for part in _compile(pattern)])


def has_names(pattern: str) -> bool:
    """Whether the result depends on the language."""
    january, july = (datetime.fromisoformat(f"2001-{month}-01T00:00Z") for month in ("01", "07"))
    letters = (re.sub(r"[\W\d]", "", format_moment(day, pattern)) for day in (january, july))
    return len(set(letters)) > 1


def shift(moment: datetime, amount: int, unit: str) -> datetime:
    """Moment's `add`, with its short or long unit names. Raises KeyError for an unknown unit."""
    unit = "M" if unit == "M" or unit.startswith("month") else unit[:1].lower()
    if months := {"y": 12, "q": 3, "M": 1}.get(unit):
        year, month = divmod(moment.year * 12 + moment.month - 1 + amount * months, 12)
        return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))
    return moment + timedelta(seconds=amount * {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}[unit])
