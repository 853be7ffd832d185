"""What a source of factors declares, and what it returns."""

import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from services.core.declared import Declared
from services.core.period import Period

DAY_STARTS = timedelta(hours=4)
MAX_NAME_CHARACTERS = 80


class Mark(NamedTuple):
    """Something that was recorded about one day."""

    day: date
    name: str
    value: float | None
    """None: it is in doubt, so this day's silence is not a no."""
    evidence: str


@dataclass(frozen=True, eq=False)
class Record:
    """A source that gives the very same one again spares its being taken apart again."""

    marks: Iterable[Mark]
    watched: Collection[date] = ()
    """The days on which these things would have been recorded. Only there can silence mean no."""
    measured: bool = False
    """The values may lie on a scale of their own, with which a plain yes or no must not be mixed."""


@dataclass(frozen=True, kw_only=True)
class FactorSource(Declared):
    """Names and evidence reach the model as the owner's words, so neither may hold other people's text."""

    read: Callable[[Period], Iterable[Record]]
    """It may block. It is read again when the day, a database table that it read or its stamp changes."""
    stamp: Callable[[], object] = tuple
    """Whatever else it depends on, such as files or `state`. Asked before each reading; it may block."""


def waking_day(local: datetime) -> date:
    """The small hours belong to the evening before, so that a late drink meets the night that follows it."""
    return (local - DAY_STARTS).date()


@lru_cache(maxsize=4096)
def factor_name(text: str) -> str:
    """One spelling for "Late coffee", "#late-coffee" and "☕ late_coffee". Empty if there is none."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\ufe0f", "")
    for kinds in (("L", "M", "N"), ("So",)):
        kept = (letter if unicodedata.category(letter).startswith(kinds) else " " for letter in text)
        if words := "".join(kept).split():
            return "_".join(words)[:MAX_NAME_CHARACTERS].rstrip("_")
    return ""


def has_words(title: str, words: str) -> bool:
    """So "run" is in "Trail running", but not in "Brunch". Scripts without spaces match anywhere."""
    wanted = factor_name(words)
    return bool(wanted) and "_" * wanted.isascii() + wanted in f"_{factor_name(title)}"


def spoken(name: str) -> str:
    return name.replace("_", " ")
