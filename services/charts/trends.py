"""Trend charts of the stored health history."""

from collections.abc import Iterable
from datetime import date

from services.charts.drawing import try_to_draw
from services.charts.kinds import Line, Trend
from services.core import Period
from services.core.outbox import File
from services.health.baseline import MIN_DAYS, baseline_of, baselines_before
from services.health.history import HealthHistory
from services.health.metrics import METRICS

BRIEFING_DAYS = 28
BRIEFING_METRICS = ("sleep_hours", "hrv", "hrv_sdnn", "resting_hr", "sleep_score", "stress", "steps")
"""The first three that have data are shown."""


def trend_of(health: HealthHistory, metrics: Iterable[str], period: Period, min_days: int = 1) -> Trend:
    """Metrics with too few days are left out.

    The band is the briefing's usual range on the last day or, where that has none, the period's own.
    """
    days, baselines = health.days(period), baselines_before(health, period.last)
    lines = []
    for name in metrics:
        values = {day: figures[name] for day, figures in days.items() if name in figures}
        if len(values) >= min_days:
            own = baseline_of(METRICS[name], list(values.values())) if len(values) > MIN_DAYS else None
            lines.append(Line(name, values, baselines.get(name, own)))
    return Trend(lines, period.first, period.last)


async def briefing_chart(health: HealthHistory, today: date) -> File | None:
    """The last four weeks, or None with under a week of figures in them, or if drawing fails."""
    chart = trend_of(health, BRIEFING_METRICS, Period.ending(today, BRIEFING_DAYS), MIN_DAYS)
    return await try_to_draw(Trend(chart.lines[:3], chart.first, chart.last)) if chart.lines else None
