"""Trend charts of the watch's figures and the owner's outcomes."""

import asyncio
from collections.abc import Iterable
from datetime import date
from functools import cache, partial

from services.charts.drawing import ChartDrawer
from services.charts.kinds import Line, Trend
from services.core import Period, Unavailable
from services.core.outbox import File
from services.factors.outcomes import Outcomes, Tracked
from services.health.baseline import MIN_DAYS, baselines_before
from services.health.history import HealthHistory
from services.health.metrics import METRICS

BRIEFING_DAYS, MAX_PANELS = 28, 4
BRIEFING_METRICS = ("sleep_hours", "hrv", "hrv_sdnn", "resting_hr", "sleep_score", "stress", "steps")
"""The first three that have data are shown, and then the owner's outcomes."""


def trend_of(health: HealthHistory, metrics: Iterable[str], period: Period, min_days: int = 1) -> Trend:
    """Metrics with too few days are left out.

    The band is the usual range that the briefing gave for the last value, however long the period.
    """
    baselines, lines = cache(partial(baselines_before, health)), []
    for name in metrics:
        if len(values := health.values(name, period)) >= min_days:
            lines.append(Line(METRICS[name], values, baselines(max(values)).get(name)))
    return Trend(lines, period.first, period.last)


def shown_outcomes(outcomes: Outcomes) -> list[Tracked]:
    """None while the vault is away, which must not cost the watch's figures their chart. Blocking."""
    try:
        return outcomes.shown()
    except Unavailable:
        return []


def line_of(outcome: Tracked, period: Period) -> Line:
    return Line(
        outcome.metric, {day: outcome.values[day] for day in period.days() if day in outcome.values}, None
    )


def outcome_lines(outcomes: Outcomes, period: Period, min_days: int = 1) -> list[Line]:
    """Blocking."""
    lines = (line_of(outcome, period) for outcome in shown_outcomes(outcomes))
    return [line for line in lines if len(line.values) >= min_days]


async def briefing_chart(
    drawer: ChartDrawer, health: HealthHistory, outcomes: Outcomes, today: date
) -> File | None:
    """The last four weeks, or None with under a week of figures in them, or if drawing fails."""
    period = Period.ending(today, BRIEFING_DAYS)
    watch = trend_of(health, BRIEFING_METRICS, period, MIN_DAYS).lines[:3]
    own = await asyncio.to_thread(outcome_lines, outcomes, period, MIN_DAYS)
    lines = [*watch, *own][:MAX_PANELS]
    return await drawer.try_to_draw(Trend(lines, period.first, period.last)) if lines else None
