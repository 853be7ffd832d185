"""The engine's entry points, for plain tables of days. The bot runs them in a child process."""

from datetime import date

from services.core import Period
from services.insights.results import (
    BeforeAndAfter,
    Comparison,
    Difference,
    Estimate,
    NightlyAnalysis,
    Report,
)
from services.insights.single_step import single_step
from services.insights.tables import Tables


def analyse(tables: Tables) -> Report:
    from services.insights import design, effects

    report = effects.analyse(design.frame(tables.metrics), design.frame(tables.factors), tables.roles)
    once = [one for one in report.findings if not one.step and single_step(tables, one.factor, one.metric)]
    findings = [one for one in report.findings if one not in once]
    return report.model_copy(update={"findings": findings, "changed_once": once})


def nightly(tables: Tables, today: date) -> NightlyAnalysis:
    from services.insights import design, unusual

    night = unusual.unusual_night(design.frame(tables.metrics), today)
    return NightlyAnalysis(day=today, report=analyse(tables), unusual=night)


def estimates(tables: Tables, factor: str, metric: str) -> list[Estimate]:
    from services.insights import design, effects

    metrics, factors = design.frame(tables.metrics), design.frame(tables.factors)
    return effects.estimates(metrics, factors, factor, metric, tables.roles)


def compare_periods(tables: Tables, first: Period, second: Period) -> list[Comparison]:
    from services.insights import design, differences

    return differences.compare_periods(design.frame(tables.metrics), first, second, tables.roles)


def before_and_after(tables: Tables, metric: str, start: date) -> BeforeAndAfter:
    from services.insights import design, differences

    return differences.before_and_after(design.frame(tables.metrics), metric, start, tables.roles)


def mean_response(responses: list[float]) -> Difference | None:
    from services.insights import differences

    return differences.mean_response(responses)
