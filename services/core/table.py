"""What a feature declares to have its data queried with SQL, and what a query returns."""

from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

from services.core.declared import Declared
from services.core.trust import Trust

DAYS = "days"
"""The sources of this table are joined on `date`. Those of any other are stacked."""
MAX_NAME_BYTES, MAX_NAME_WORDS = 32, 4


class Column(NamedTuple):
    name: str
    type: Literal["DOUBLE", "BOOLEAN", "VARCHAR", "DATE", "TIME", "TIMESTAMP"] = "DOUBLE"
    about: str = ""
    """What a model cannot tell from the name, such as a unit. Our own words."""
    choices: tuple[str, ...] = ()
    foreign: bool = False
    """It holds others' text in each row whose column `own` is not true."""
    listed: bool = True
    """Whether the model is told of it. One that is empty or seldom of use is not worth the room."""
    grows: bool = False
    """Today's value is only that of the day so far."""


DATE, OWN = Column("date", "DATE"), Column("own", "BOOLEAN", listed=False)

type Series = Mapping[Column, Mapping[date, float]]


class Rows(NamedTuple):
    rows: Iterable[Mapping[str, object]]
    """What a row lacks is NULL. Nothing from a private folder."""
    columns: Sequence[Column] = ()
    """Those that depend on the owner's data. They add to, or replace, the source's."""
    remark: str = ""
    """Why rows may be missing."""


@dataclass(frozen=True, kw_only=True)
class TableSource(Declared):
    """It is read again when the day, a database table that it read, one of its files or its stamp changes.

    All its functions but `refresh` may block.
    """

    table: str
    columns: Sequence[Column]
    read: Callable[[], Rows] | None = None
    read_files: Callable[[Collection[str]], Rows] | None = None
    """In place of `read`: the rows of these of its files, which have changed. Each row has a `path`."""
    read_series: Callable[[], Series] | None = None
    """In place of `read`, for `days`. It keeps its own results, and is asked before each query."""
    files: Callable[[], Mapping[str, Hashable]] = dict
    """The vault's files that it depends on, each with a stamp that changes when the file does."""
    stamp: Callable[[], Hashable] = tuple
    """Whatever else it depends on."""
    refresh: Callable[[], Awaitable[str]] | None = None
    """Catches up with the outside world before a query. Returns why that failed, if it did."""
    columns_follow: tuple[str, ...] = ()
    """If it gives `Rows.columns`: the database tables whose changes the prompt must show the same day."""


class Outline(NamedTuple):
    """A table as the model is told of it."""

    columns: dict[str, Column]
    dates: tuple[date, date] | None = None


class Basis(NamedTuple):
    """The days with data that went into a result."""

    days: int
    first: date
    last: date
    fewest: int
    """Of the figure that has the fewest."""


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[tuple[Any, ...]]
    total: int
    """More than there are rows, if they were cut."""
    basis: Basis | None = None
    trust: Trust = Trust.OWNER
    remarks: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """As in a `Section`."""


def is_short_name(name: str) -> bool:
    """A longer one, made from a heading in someone's file or an event's title, could be an instruction."""
    words = name.split("_")
    return len(name.encode()) <= MAX_NAME_BYTES and len(words) <= MAX_NAME_WORDS and name.isprintable()


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
