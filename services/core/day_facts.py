"""What a source shows the owner of a single day. All text is plain, unless it says otherwise."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple


class FigureGroup(StrEnum):
    MAIN = "Figures"
    FEELINGS = "Ratings and symptoms"
    HABITS = "Habits"
    MEASUREMENTS = "Measurements"
    OTHER = "Also recorded"


class Gauge(NamedTuple):
    """A value beside its usual range."""

    value: float
    low: float
    high: float
    side: Literal["low", "high"] | None


@dataclass(frozen=True)
class DayFigure:
    group: FigureGroup
    name: str
    """Of two with one name, the later source's is shown."""
    label: str
    value: str | None
    """None if it is unknown."""
    unit: str = ""
    remark: str = ""
    gauge: Gauge | None = None


@dataclass(frozen=True)
class DayItem:
    """Something that happened or was written."""

    kind: str
    at: datetime | None
    """On the owner's clock. None if it has no time on this day."""
    title: str = ""
    detail: str = ""
    markdown: str = ""
    own: bool = True


class DayLink(NamedTuple):
    label: str
    url: str


class DayRemark(NamedTuple):
    """Why something may be missing, though nothing has failed."""

    text: str


type DayFact = DayFigure | DayItem | DayLink | DayRemark
