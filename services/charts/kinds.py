"""What each kind of chart shows, as plain data."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from services.health.baseline import Baseline
from services.health.metrics import Metric


@dataclass(frozen=True)
class Line:
    metric: Metric
    values: dict[date, float]
    baseline: Baseline | None


@dataclass(frozen=True)
class Trend:
    """A panel for each line, over its usual range."""

    lines: list[Line]
    first: date
    last: date
    averages: bool = False
    """Each panel states its average in place of its latest value."""


@dataclass(frozen=True)
class WithAndWithout:
    """Each day as a dot, in two groups, with their averages."""

    metric: Metric
    factor: str
    with_values: list[float]
    without_values: list[float]
    caption: str = ""
    """A sentence under the title, such as the effect with its interval."""


@dataclass(frozen=True)
class Periods:
    """A panel for each metric, with the days of two periods side by side."""

    names: tuple[str, str]
    values: dict[Metric, tuple[list[float], list[float]]]


PlotKind = Literal["lines", "bars", "scatter", "calendar"]
CALENDAR_YEARS = 3


@dataclass(frozen=True)
class Plot:
    """A query's result. Each list has an item for each row, and NaN is unknown."""

    kind: PlotKind
    values: dict[str, list[float]]
    """By heading."""
    days: list[date]
    labels: list[str]
    habits: dict[str, list[float]]
    """Marked on the lines where they are 1."""
    caption: str


type Chart = Plot | Trend | WithAndWithout | Periods
