"""The engine's entry points, for plain tables of days. The bot runs them in a child process."""

from datetime import date

from services.core import Period
from services.health.history import Days
from services.insights.results import Comparison, Difference, Estimate, NightlyAnalysis, Report


def analyse(metrics: Days, factors: Days) -> Report:
    from services.insights import design, effects

    return effects.analyse(design.frame(metrics), design.frame(factors))


def nightly(metrics: Days, factors: Days, today: date) -> NightlyAnalysis:
    from services.insights import design, unusual

    night = unusual.unusual_night(design.frame(metrics), today)
    return NightlyAnalysis(day=today, report=analyse(metrics, factors), unusual=night)


def estimates(metrics: Days, factors: Days, factor: str, metric: str) -> list[Estimate]:
    from services.insights import design, effects

    return effects.estimates(design.frame(metrics), design.frame(factors), factor, metric)


def compare_periods(metrics: Days, first: Period, second: Period) -> list[Comparison]:
    from services.insights import design, differences

    return differences.compare_periods(design.frame(metrics), first, second)


def mean_response(responses: list[float]) -> Difference | None:
    from services.insights import differences

    return differences.mean_response(responses)
