"""Moment.js date formats, as Obsidian writes them."""

import calendar
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from services.core.day_words import MONTHS, WEEKDAYS

type _Part = Callable[[datetime], str]
type Names = tuple[tuple[str, ...], ...]
"""What a language writes for each of NAMED_TOKENS, from January, Monday or the first of the month."""

NAMED_TOKENS = ("MMMM", "MMM", "dddd", "ddd", "dd", "Do")
_MONTHS, _WEEKDAYS = ([name.title() for name in names] for names in (MONTHS, WEEKDAYS))


def _saturday(moment: datetime) -> datetime:
    """English weeks run from Sunday, and belong to the year in which they end."""
    return moment + timedelta(days=6 - moment.isoweekday() % 7)


def _ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


ENGLISH: Names = (
    *(tuple(name[:size] for name in _MONTHS) for size in (None, 3)),
    *(tuple(name[:size] for name in _WEEKDAYS) for size in (None, 3, 2)),
    tuple(map(_ordinal, range(1, 32))),
)


def name_index(token: str, day: date) -> int:
    return day.month - 1 if token[0] == "M" else day.weekday() if token[0] == "d" else day.day - 1


def _number(
    value: Callable[[datetime], int], plain: str, padded: str = "", width: int = 2
) -> dict[str, _Part]:
    parts: dict[str, _Part] = {plain: lambda m: str(value(m))}
    if plain in ("Q", "M", "DDD", "d", "w", "W"):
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
_PIECE = re.compile(
    rf"\[([^\[]*)\]|(\\?)({'|'.join(sorted([*_TOKENS, *NAMED_TOKENS], key=len, reverse=True))}|.)", re.DOTALL
)


@lru_cache(maxsize=64)
def _compile(pattern: str) -> list[str | int | _Part]:
    """A number is a place in NAMED_TOKENS."""
    tokens: dict[str, int | _Part] = {**_TOKENS, **{token: at for at, token in enumerate(NAMED_TOKENS)}}
    return [
        literal + token if escape else tokens.get(token, literal + token)
        for literal, escape, token in _PIECE.findall(pattern)
    ]


def format_moment(moment: datetime, pattern: str, names: Names = ENGLISH) -> str:
    text = ""
    for part in _compile(pattern):
        if isinstance(part, int):
            text += names[part][name_index(NAMED_TOKENS[part], moment)]
        else:
            text += part if isinstance(part, str) else part(moment)
    return text


def has_names(pattern: str) -> bool:
    """Whether the result depends on the language."""
    return any(isinstance(part, int) for part in _compile(pattern))


def names_in(path: str, day: date, pattern: str) -> dict[str, str]:
    """What stands for each named token, if the path ends as the pattern would for that day."""
    moment, tokens, wanted = datetime.combine(day, time.min, UTC), [], ""
    for part in _compile(pattern):
        if isinstance(part, int):
            tokens.append(token := NAMED_TOKENS[part])
            wanted += rf"({day.day}[^\d/ ]*?)" if token == "Do" else r"(\d{0,2}[^\d/]+?)"
        else:
            wanted += re.escape(part if isinstance(part, str) else part(moment))
    found = re.search(f"(?:^|/){wanted}$", path.removesuffix(".md"))
    return dict(zip(tokens, found.groups(), strict=True)) if found else {}


def shift(moment: datetime, amount: int, unit: str) -> datetime:
    """Moment's `add`, with its short or long unit names. Raises KeyError for an unknown unit."""
    unit = "M" if unit == "M" or unit.startswith("month") else unit[:1].lower()
    if months := {"y": 12, "q": 3, "M": 1}.get(unit):
        year, month = divmod(moment.year * 12 + moment.month - 1 + amount * months, 12)
        return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))
    return moment + timedelta(seconds=amount * {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}[unit])
