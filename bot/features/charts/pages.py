"""The Health page, the year's heat map, and the tiles of Today."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from bot.dashboard.site import Here
from bot.dashboard_part import DashboardPart, Insert
from bot.features.charts.heat_map import HeatMap
from bot.features.charts.panel import Panel
from services.charts.kinds import Line
from services.charts.trends import line_of, shown_outcomes, trend_of
from services.core import Clock, Database, Period
from services.core.kept import Kept
from services.factors.outcomes import Outcomes, Tracked
from services.health.history import HealthHistory
from services.health.metrics import MAIN_METRICS, Metric, metric_named

RANGES = {30: "30 days", 90: "90 days", 365: "1 year", 730: "2 years", "all": "All"}
TILES, TILE_DAYS = 4, 30


@dataclass(frozen=True)
class Recorded:
    """A figure or an outcome that has values."""

    metric: Metric
    span: Period
    line: Callable[[Period], Line | None]

    def period(self, days: int | None, today: date) -> Period:
        """Up to today or, if that would show nothing, up to the last value. Without `days`, all of it."""
        if not days:
            return Period(min(self.span.first, self.span.last - timedelta(days=1)), self.span.last)
        recent = Period.ending(today, days)
        return recent if self.span.last >= recent.first else Period.ending(self.span.last, days)


def _recorded(health: HealthHistory, outcomes: list[Tracked], today: date) -> list[Recorded]:
    def line(name: str, period: Period) -> Line | None:
        return next(iter(trend_of(health, [name], period).lines), None)

    spans = {metric: health.span_of(metric, today) for metric in MAIN_METRICS}
    watch = [Recorded(metric, span, partial(line, metric.name)) for metric, span in spans.items() if span]
    own = [
        Recorded(it.metric, Period(min(it.values), max(it.values)), partial(line_of, it))
        for it in outcomes
        if it.values
    ]
    return [*watch[:3], *own[:1], *watch[3:], *own[1:]]  # The first four are the tiles of Today.


def _panels(recorded: list[Recorded], today: date, days: int | None, limit: int | None) -> list[Panel]:
    periods = [(it, it.period(days, today)) for it in recorded]
    if days:
        periods.sort(key=lambda each: each[1].last < today)
    lines = ((it.line(period), period) for it, period in periods[:limit])
    return [Panel(line, period) for line, period in lines if line and line.values]


def health_pages(health: HealthHistory, outcomes: Outcomes, db: Database, clock: Clock) -> DashboardPart:
    routes, kept = APIRouter(), Kept[list[Panel]](db)

    def trends(days: int | None, limit: int | None = None) -> dict[str, object]:
        today, shown = clock.today(), shown_outcomes(outcomes)
        panels = kept.get(
            limit,
            (days, today, shown, health.watch_choices()),
            lambda: _panels(_recorded(health, shown, today), today, days, limit),
        )
        return {"panels": panels}

    @routes.get("/health")
    def show(site: Here, days: Annotated[int, Field(ge=2, le=730)] | Literal["all"] = 90) -> Response:
        return site.page("health", days=days, ranges=RANGES, **trends(None if days == "all" else days))

    @routes.get("/year")
    def show_year(
        site: Here, metric: str = "", year: Annotated[int | None, Query(ge=1900, le=2200)] = None
    ) -> Response:
        today = clock.today()
        recorded = {it.metric: it for it in _recorded(health, shown_outcomes(outcomes), today)}
        if not recorded:
            return site.page("year", heat=None)
        latest = max(recorded.values(), key=lambda it: min(it.span.last, today - timedelta(days=7)))
        chosen = recorded[metric_named(metric, recorded)] if metric else latest
        # A year that has hardly begun would be all but empty.
        year = min(year or max(chosen.span.first, chosen.span.last - timedelta(days=30)).year, today.year)
        period = Period(date(year, 1, 1), min(date(year, 12, 31), today))
        first_year = min(year, *(it.span.first.year for it in recorded.values()))
        return site.page(
            "year",
            heat=HeatMap(chosen.line(period) or Line(chosen.metric, {}, None), period),
            metrics=list(recorded),
            year=year,
            years=range(today.year, first_year - 1, -1),
        )

    folder, tiles = Path(__file__).parent, Insert("today", "tiles", lambda: trends(TILE_DAYS, TILES))
    links = {"health": "M3 12h4l2.5-7 5 14 2.5-7h4"}
    return DashboardPart(folder, [routes], links, [tiles], static=folder / "static")
