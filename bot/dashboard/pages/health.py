"""Trends, drawn as SVG in a box of 100 by 100, and findings."""

from statistics import fmean
from typing import Annotated

from fastapi import APIRouter, Query, Response

from bot.core import Core
from bot.dashboard.site import Here
from bot.features.health import HealthFeature
from bot.features.insights import InsightsFeature
from services.charts.kinds import Line
from services.charts.trends import trend_of
from services.core import Period
from services.health.metrics import MAIN_METRICS, METRICS
from services.insights import wording

routes = APIRouter()

RANGES = {30: "30 days", 90: "90 days", 365: "1 year", 730: "2 years"}
SMOOTHED_FROM, MIN_IN_WEEK = 60, 4


class Panel:
    def __init__(self, line: Line, period: Period) -> None:
        self.metric, self.usual, self.period = METRICS[line.metric], line.baseline, period
        self.day, self.value = max(line.values.items())
        self._span = (period.last - period.first).days
        self._values = {(day - period.first).days: value for day, value in line.values.items()}
        reach = [*line.values.values(), *((self.usual.low, self.usual.high) if self.usual else ())]
        self.low, self.high = min(reach), max(reach)

    def y(self, value: float) -> float:
        return round(100 * (self.high - value) / (self.high - self.low), 1) if self.high > self.low else 50

    @property
    def daily(self) -> str:
        return self._path(self._values)

    @property
    def smoothed(self) -> str:
        if self._span < SMOOTHED_FROM:
            return ""
        known = self._values
        weeks = ((n, [known[m] for m in range(n - 3, n + 4) if m in known]) for n in range(self._span + 1))
        return self._path({n: fmean(week) for n, week in weeks if len(week) >= MIN_IN_WEEK})

    def _path(self, values: dict[int, float]) -> str:
        """A missing day is a gap, and a day between two gaps a dot."""
        points = ((n - 1 in values, f"{100 * n / self._span:.2f} {self.y(v)}") for n, v in values.items())
        return "".join(f"L{point}" if joined else f"M{point}h0" for joined, point in points)


def panels(app: Core, days: int) -> list[Panel]:
    period = Period.ending(app.clock.today(), days)
    trend = trend_of(app.feature(HealthFeature).health, [metric.name for metric in MAIN_METRICS], period)
    return [Panel(line, period) for line in trend.lines]


@routes.get("/health")
def health(site: Here, days: Annotated[int, Query(ge=2, le=max(RANGES))] = 90) -> Response:
    return site.page(
        "health",
        panels=panels(site.app, days),
        today=site.app.clock.today(),
        days=days,
        ranges=RANGES,
        nightly=site.app.feature(InsightsFeature).insights.latest(),
        wording=wording,
    )
