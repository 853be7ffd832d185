"""What the engine reports, and the thresholds that a finding has to pass."""

from datetime import date

from pydantic import BaseModel

MIN_DAYS = 28
MIN_OCCASIONS = 5
"""A factor has to differ from its usual value on this many days."""
LISTED_Q = 0.04
"""The false discovery rate of the list."""
FIRM_P = 0.01
"""Stricter for a message sent unasked, as each nightly analysis is a new chance of a false finding."""


class Estimate(BaseModel, frozen=True):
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


class Finding(Estimate, frozen=True):
    q: float
    firm: bool
    """It passes the stricter threshold for a nightly message."""


class Report(BaseModel, frozen=True):
    findings: list[Finding]
    """The surest first."""
    tangled: list[Finding]
    """Associations that are not findings, as it is still open which factor they belong to."""
    days: int
    """How many days the best-recorded metric has."""
    tests: int
    tested: list[str]
    waiting: dict[str, int]
    """For each factor that cannot be tested yet, the fewest further days that it needs."""
    closest: float
    """The smallest p-value, corrected for the number of tests."""


class UnusualNight(BaseModel, frozen=True):
    metric: str
    value: float
    expected: float
    low: float
    high: float
    """The prediction interval."""


class NightlyAnalysis(BaseModel, frozen=True):
    day: date
    report: Report
    unusual: list[UnusualNight]


class Difference(BaseModel, frozen=True):
    """The first of two sets of figures less the second."""

    effect: float
    low: float
    high: float
    p: float


class Comparison(BaseModel, frozen=True):
    metric: str
    values: tuple[list[float], list[float]]
    difference: Difference | None
    """None with too few days."""
