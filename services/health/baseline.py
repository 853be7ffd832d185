"""What is usual for the owner."""

from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from services.core import Period
from services.health.history import DaysView, HealthHistory
from services.health.metrics import MAIN_METRICS, METRICS, Metric

BASELINE_DAYS = 28
MIN_DAYS = 7
_MAD_TO_DEVIATION = 1.4826
_MAX_HOURS_FROM_USUAL = 2.5


@dataclass(frozen=True)
class Baseline:
    usual: float
    low: float
    high: float
    n: int


def values_of(metric: Metric, days: DaysView) -> list[float]:
    return [figures[metric.name] for figures in days.values() if metric.name in figures]


def baselines_before(health: HealthHistory, day: date, watch_on: date | None = None) -> dict[str, Baseline]:
    """By metric, from the days just before this one. A metric with too few of them has none.

    Only the watch that was worn on that day counts, or the one of `watch_on`.
    """
    worn = health.days_of_latest_watch(
        Period(day - timedelta(days=BASELINE_DAYS), watch_on or day), before=day
    )
    days = {earlier: figures for earlier, figures in worn.items() if earlier < day}
    return {
        name: baseline_of(metric, values)
        for name, metric in METRICS.items()
        if len(values := values_of(metric, days)) >= MIN_DAYS
    }


def baseline_of(metric: Metric, values: list[float]) -> Baseline:
    """Medians, so that a few days of illness move neither the centre nor the range."""
    usual = median(values)
    deviation = _MAD_TO_DEVIATION * median(abs(value - usual) for value in values)
    # Fewer days tell the spread less well, so the reach widens: about 95% of normal noise stays inside.
    reach = max((2 + 8 / len(values)) * deviation, metric.noise)
    # A few erratic days, or naps that were taken for nights, would stretch the range beyond belief.
    reach = min(reach, _MAX_HOURS_FROM_USUAL) if metric.unit == "h" else reach
    floor = max(metric.low, usual / 3) if metric in MAIN_METRICS else metric.low
    return Baseline(usual, max(usual - reach, floor), min(usual + reach, metric.high), len(values))
