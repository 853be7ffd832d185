"""What the engine reports, and the thresholds that a finding has to pass."""

from datetime import date
from typing import Literal, NamedTuple

from pydantic import BaseModel

from services.health.metrics import Metric

MIN_DAYS = 28
MIN_OCCASIONS = 5
"""A factor has to differ from its usual value on this many days."""
LEAD_UP_DAYS, MIN_DAYS_A_SIDE = 14, 10
"""A before and after needs so many days since the start, and so many before the lead-up to it."""
LISTED_Q = 0.04
"""The false discovery rate of the list."""
FIRM_P = 0.01
"""Stricter for a message sent unasked, as each nightly analysis is a new chance of a false finding."""


class Estimate(BaseModel, frozen=True, defer_build=True):
    """How a metric differs `lag` days after a factor: in the metric's unit, for each unit of the factor."""

    factor: str
    metric: str
    lag: int
    effect: float
    low: float
    high: float
    n: int
    """Days on which both are known."""
    p: float
    pearson: float
    spearman: float
    step: float | None
    """A round amount of a numeric factor, to word the effect by; None for a yes or no."""
    days: list[date]
    """The factor's days behind it: those with a yes, or with more than the median."""
    twins: list[str]
    """Factors that are all but the same record as this one."""
    rivals: list[str]
    """Other factors that would explain the same about as well."""
    outcome: Metric
    """The metric's description."""
    means: tuple[float, float]
    """As recorded: after `days`, and after the others."""
    allowed_for: list[str]
    through: list[str]
    """What follows the factor and passes its effect on. The effect includes that part."""
    share_through: float
    doubt: Literal["same_day", "remedy", "echo"] | None
    """Why it does not count, whatever its interval: either may lead to the other; the factor may be a
    reaction to a bad spell; an earlier lag's effect may not have worn off."""
    more_days: int
    """About how many it takes to find the effect or to rule out a sizeable one. 0 if that is ruled out."""


class PairedDay(NamedTuple):
    """A factor's day, and the metric's value that an estimate sets against it."""

    factor_day: date
    amount: float
    day: date
    value: float
    is_with: bool


class Finding(Estimate, frozen=True):
    q: float
    firm: bool
    """It passes the stricter threshold for a nightly message."""


class Report(BaseModel, frozen=True, defer_build=True):
    findings: list[Finding]
    """The surest first."""
    tangled: list[Finding]
    """Associations that are not findings, as it is still open which factor they belong to."""
    same_day: list[Estimate]
    """Habits and outcomes that share their days, with no telling which came first."""
    changed_once: list[Finding] = []
    """Not findings either: the factor began or ended once, as a remedy does in a spell that would pass."""
    cleared: list[Estimate]
    undecided: list[Estimate]
    """These two hold each outcome's remaining factors at their likeliest lag, without their days."""
    days: int
    """How many days the best-recorded metric has."""
    tests: int
    tested: list[str]
    waiting: dict[str, int]
    """For each factor that cannot be tested yet, the fewest further days that it needs."""
    closest: float
    """The smallest p-value, corrected for the number of tests."""


class UnusualNight(BaseModel, frozen=True, defer_build=True):
    metric: str
    value: float
    expected: float
    low: float
    high: float
    """The prediction interval."""


class NightlyAnalysis(BaseModel, frozen=True, defer_build=True):
    day: date
    report: Report
    unusual: list[UnusualNight]


class Difference(BaseModel, frozen=True, defer_build=True):
    """The first of two sets of figures less the second."""

    effect: float
    low: float
    high: float
    p: float


class Comparison(BaseModel, frozen=True, defer_build=True):
    metric: Metric
    values: tuple[list[float], list[float]]
    difference: Difference | None
    """None with too few days."""
    new_watch: bool
    """Not all of its values come from one watch."""


class BeforeAndAfter(BaseModel, frozen=True, defer_build=True):
    """A metric since a day, against before it."""

    metric: Metric
    usual: list[float]
    lead_up: list[float]
    """The days just before, which may be the bad spell that led to the change."""
    since: list[float]
    difference: Difference | None
    """None with too few days."""
