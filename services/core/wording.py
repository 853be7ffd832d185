"""Dates, spans, counts, plurals and lists in English, whatever the machine's locale.

Babel is imported on first use, so that `dayward note` and `--help` start without it.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache

from services.core.clock import Clock

_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


def _format(day: date, pattern: str) -> str:
    # One instant in two zones is one key to the cache, though it may be two dates.
    return _format_wall(day.replace(tzinfo=None) if isinstance(day, datetime) else day, pattern)


@lru_cache(maxsize=1024)
def _format_wall(day: date, pattern: str) -> str:
    from babel.dates import parse_pattern  # which keeps what it has parsed

    return parse_pattern(pattern).apply(day, "en")


def weekday_name(day: date, *, short: bool = False) -> str:
    same_weekday = date.min + timedelta(days=day.weekday())  # so that a year's table needs only seven
    return _format(same_weekday, "EEE" if short else "EEEE")


def month_name(day: date, *, short: bool = False) -> str:
    return _format(day, "MMM" if short else "MMMM")


def short_date(day: date, *, weekday: bool = True, year: bool = False) -> str:
    """As in "Tue 12 Jan"."""
    return _format(day, "EEE " * weekday + "d MMM" + " y" * year)


def long_date(day: date, *, weekday: bool = True, year: bool = True) -> str:
    """As in "Tuesday 12 January 2027"."""
    return _format(day, "EEEE " * weekday + "d MMMM" + " y" * year)


def exact_date(day: date, *, short: bool = False) -> str:
    """As in "Tuesday 2027-01-12", which a model can copy. A datetime adds its time."""
    return _format(day, f"{'EEE' if short else 'EEEE'} yyyy-MM-dd" + " HH:mm" * isinstance(day, datetime))


def describe_day(day: date, today: date) -> str:
    """As in "Tue 12 Jan, 3 days ago"."""
    age = (today - day).days
    return f"{short_date(day, year=age > 180)}, {_NEAR_DAYS.get(-age, f'{age} days ago')}"


def describe_moment(moment: datetime, clock: Clock) -> str:
    """As in "tomorrow at 07:00" or "Tue 12 Jan at 07:00"."""
    local = clock.local(moment)
    return (
        f"{_NEAR_DAYS.get((local.date() - clock.today()).days) or short_date(local)} at {clock_time(local)}"
    )


def clock_time(local: datetime) -> str:
    """As in "09:30". In the hour that autumn repeats, the zone's abbreviation tells which one it is."""
    repeated = local.replace(fold=1 - local.fold).utcoffset() != local.utcoffset()
    return f"{local:%H:%M}" + f" {local:%Z}" * repeated


def clock_span(start: datetime, end: datetime, between: str = "–") -> str:
    """As in "09:30–10:00", or "02:30 CEST–02:15 CET" across a change of the clocks."""
    if start.utcoffset() == end.utcoffset():
        return f"{start:%H:%M}{between}{clock_time(end)}"
    return f"{start:%H:%M %Z}{between}{end:%H:%M %Z}"


def describe_period(first: date, last: date, word: Callable[[date], str] = long_date) -> str:
    return word(first) if first == last else f"{word(first)} to {word(last)}"


def describe_span(span: timedelta) -> str:
    """A rough length of time, as in "synced 3 h ago"."""
    minutes = max(0, round(span.total_seconds() / 60))
    if minutes < 90:
        return f"{minutes} min" if minutes else "under a minute"
    return f"{round(minutes / 60)} h" if minutes < 48 * 60 else f"{round(minutes / 1440)} days"


def describe_list(items: Iterable[str]) -> str:
    """As in "a, b and c"."""
    from babel.lists import format_list

    return format_list(list(items), locale="en_GB")  # "en" has a comma before "and"


def first_few(items: Sequence[str], most: int) -> str:
    """As in "a, b and 3 more"."""
    return ", ".join(items[:most]) + f" and {len(items) - most} more" * (len(items) > most)


def first_bullets(items: Sequence[str], most: int) -> list[str]:
    """The lines of a list, of which a last one counts the rest."""
    return [*items[:most], *[f"- and {len(items) - most} more"] * (len(items) > most)]


def plural(count: float, one: str, many: str = "") -> str:
    from babel import Locale

    return one if Locale("en").plural_form(count) == "one" else many or f"{one}s"


def counted(count: int, one: str, many: str = "", *, grouped: bool = False) -> str:
    """As in "1 day" or "1826 days"; grouped, "1,826 days"."""
    return f"{count:{',' * grouped}} {plural(count, one, many)}"
