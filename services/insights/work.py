"""The engine's entry points, for plain tables of days. The bot runs them in a child process."""

import os
from datetime import date

# Before numpy is imported. On matrices this small, more threads only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

from services.core import Period
from services.health.history import Days
from services.insights import differences, effects
from services.insights.design import frame
from services.insights.results import Comparison, Estimate, Nightly, Report
from services.insights.unusual import unusual_night


def analyse(metrics: Days, factors: Days) -> Report:
    return effects.analyse(frame(metrics), frame(factors))


def nightly(metrics: Days, factors: Days, today: date) -> Nightly:
    return Nightly(day=today, report=analyse(metrics, factors), unusual=unusual_night(frame(metrics), today))


def estimates(metrics: Days, factors: Days, factor: str, metric: str) -> list[Estimate]:
    return effects.estimates(frame(metrics), frame(factors), factor, metric)


def compare_periods(metrics: Days, first: Period, second: Period) -> list[Comparison]:
    return differences.compare_periods(frame(metrics), first, second)
