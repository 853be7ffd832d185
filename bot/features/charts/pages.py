"""Trends, drawn as SVG in a box of 100 by 100."""

from pathlib import Path
from statistics import fmean
from typing import Annotated

from fastapi import APIRouter, Query, Response

from bot.dashboard.site import Here
from bot.dashboard_part import DashboardPart, Insert
from services.charts.kinds import Line
from services.charts.trends import outcome_lines, trend_of
from services.core import Clock, Period
from services.factors.outcomes import Outcomes
from services.health.history import HealthHistory
from services.health.metrics import MAIN_METRICS

RANGES = {30: "30 days", 90: "90 days", 365: "1 year", 730: "2 years"}
SMOOTHED_FROM, MIN_IN_WEEK = 60, 4


class Panel:
    def __init__(self, line: Line, period: Period) -> None:
        self.metric, self.usual, self.period = line.metric, line.baseline, period
        self.day, self.value = max(line.values.items())
        self.is_own, self.mean = self.metric not in MAIN_METRICS, fmean(line.values.values())
        self._span = (period.last - period.first).days
        self._values = {(day - period.first).days: value for day, value in line.values.items()}
        reach = [*line.values.values(), *((self.usual.low, self.usual.high) if self.usual else ())]
        reach += [] if self.metric.kind == "figure" else [self.metric.low, self.metric.high]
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


def health_pages(health: HealthHistory, outcomes: Outcomes, clock: Clock) -> DashboardPart:
    routes = APIRouter()

    def trends(days: int) -> dict[str, object]:
        period = Period.ending(clock.today(), days)
        lines = trend_of(health, [metric.name for metric in MAIN_METRICS], period).lines
        own = outcome_lines(outcomes, period)
        lines = [*lines[:3], *own[:1], *lines[3:], *own[1:]]  # The first four are the tiles of Today.
        return {"panels": [Panel(line, period) for line in lines], "today": period.last}

    @routes.get("/health")
    def show(site: Here, days: Annotated[int, Query(ge=2, le=max(RANGES))] = 90) -> Response:
        return site.page("health", days=days, ranges=RANGES, **trends(days))

    tiles = Insert("today", "tiles", lambda: trends(30))
    return DashboardPart(Path(__file__).parent, [routes], {"health": "M3 12h4l2.5-7 5 14 2.5-7h4"}, [tiles])
