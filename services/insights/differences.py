"""One period against another, and a recurring event against the same hours without it."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from services.core import Period
from services.health.metrics import MAIN_METRICS
from services.insights.design import weekday_columns
from services.insights.noise import Array, Noise
from services.insights.results import MIN_DAYS, MIN_OCCASIONS, Comparison, Difference

_MIN_IN_PERIOD = 3
_MIN_DRIFT = 0.12
"""Drift is hard to measure, and it is what sets distant periods apart."""


def compare_periods(metrics: pd.DataFrame, first: Period, second: Period) -> list[Comparison]:
    """For each metric that both periods have. The days around them show how much it wanders anyway."""
    comparisons = []
    for name in (metric.name for metric in MAIN_METRICS if metric.name in metrics):
        known = metrics[name].dropna()
        days, values = known.index.to_numpy(), known.to_numpy()
        inside = np.column_stack(
            [(days >= one.first.toordinal()) & (days <= one.last.toordinal()) for one in (first, second)]
        )
        if fewest := inside.sum(0).min():
            enough = fewest >= _MIN_IN_PERIOD and len(days) >= MIN_DAYS and np.ptp(values) > 0
            comparisons.append(
                Comparison(
                    metric=name,
                    values=(values[inside[:, 0]].tolist(), values[inside[:, 1]].tolist()),
                    difference=_between(days, values, inside) if enough else None,
                )
            )
    return comparisons


def mean_response(responses: list[float]) -> Difference | None:
    """From one independent figure for each occurrence."""
    if (count := len(responses)) < MIN_OCCASIONS:
        return None
    return _difference(float(np.mean(responses)), float(np.std(responses, ddof=1)) / count**0.5, count - 1)


def _between(days: Array, values: Array, inside: Array) -> Difference:
    """The difference of the means, less what their weekdays explain."""
    week = weekday_columns(days)
    columns = np.column_stack([week, inside])
    solve = np.linalg.pinv(columns)
    departures = values - columns @ (solve @ values)
    weights = inside[:, 0] / inside[:, 0].sum() - inside[:, 1] / inside[:, 1].sum()
    weights -= weights @ week @ solve[: week.shape[1]]

    noise = Noise.fit(days, departures, inside).drifting(_MIN_DRIFT)
    white = noise.whiten(days, np.column_stack([columns, values]))
    left = white[:, -1] - white[:, :-1] @ np.linalg.lstsq(white[:, :-1], white[:, -1])[0]
    freedom = len(days) - columns.shape[1]
    # Summed by distance: for years of days, the whole covariance matrix would take hundreds of megabytes.
    daily, span = np.bincount(days - days[0], weights), np.ptp(days)
    variance = np.correlate(daily, daily, "full") @ noise.covariance(np.abs(np.arange(-span, span + 1)))
    error = np.sqrt(variance * (left @ left) / freedom)
    return _difference(weights @ values, error, freedom)


def _difference(effect: float, error: float, freedom: int) -> Difference:
    reach, t = stdtrit(freedom, 0.975) * error, abs(effect) / (error + 1e-9)
    return Difference(effect=effect, low=effect - reach, high=effect + reach, p=2 * stdtr(freedom, -t))
