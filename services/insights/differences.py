"""One period against another, and a recurring event against the same hours without it."""

from datetime import date

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from services.core import Period
from services.insights.design import level_columns, weekday_columns
from services.insights.model import less
from services.insights.noise import Array, Noise
from services.insights.results import (
    LEAD_UP_DAYS,
    MIN_DAYS,
    MIN_DAYS_A_SIDE,
    MIN_OCCASIONS,
    BeforeAndAfter,
    Comparison,
    Difference,
)
from services.insights.tables import WATCH_ONLY, Roles

_MIN_IN_PERIOD = 3
_MIN_DRIFT = 0.12
"""Drift is hard to measure, and it is what sets distant periods apart."""


def compare_periods(
    metrics: pd.DataFrame, first: Period, second: Period, roles: Roles = WATCH_ONLY
) -> list[Comparison]:
    """For each metric that both periods have. The days around them show how much it wanders anyway."""
    comparisons = []
    for name in (name for name in roles.metrics if name in metrics):
        known = metrics[name].dropna()
        days, values = known.index.to_numpy(), known.to_numpy()
        inside = np.column_stack(
            [(days >= one.first.toordinal()) & (days <= one.last.toordinal()) for one in (first, second)]
        )
        if fewest := inside.sum(0).min():
            enough = fewest >= _MIN_IN_PERIOD and len(days) >= MIN_DAYS and np.ptp(values) > 0
            comparisons.append(
                Comparison(
                    metric=roles.metrics[name],
                    values=(values[inside[:, 0]].tolist(), values[inside[:, 1]].tolist()),
                    difference=_between(days, values, inside) if enough else None,
                    new_watch=bool(level_columns(days[inside.any(1)], roles.new_levels(name)).size),
                )
            )
    return comparisons


def before_and_after(metrics: pd.DataFrame, name: str, start: date, roles: Roles) -> BeforeAndAfter:
    """The step at `start`, beyond what the days before it would have led one to expect.

    People start a remedy at their worst, and would have got better anyway. So the days just before get a
    level of their own, and count for nothing. A slow slide may go on or may end: the step has to hold both
    with a straight trend and without one.
    """
    known = metrics[name].dropna()
    days, values = known.index.to_numpy(), known.to_numpy()
    since = days >= start.toordinal()
    usual = days < start.toordinal() - LEAD_UP_DAYS
    lead_up, difference = ~since & ~usual, None
    levels = level_columns(days, roles.new_levels(name))
    if min(usual.sum(), since.sum()) >= MIN_DAYS_A_SIDE and np.ptp(values):
        flat = np.column_stack([weekday_columns(days), lead_up, levels])
        sloped = np.column_stack([flat, (days - days.mean()) / len(days)])
        noise = Noise.fit(days, less(np.column_stack([flat, since]), values), since, lead_up)
        steps = [_step(days, values, base, since, noise.drifting(2 * _MIN_DRIFT)) for base in (flat, sloped)]
        if steps[0] and steps[1]:
            agree = steps[0].effect * steps[1].effect > 0
            difference = max(steps[0], steps[1], key=lambda step: step.p if agree else -abs(step.effect))
    return BeforeAndAfter(
        metric=roles.metrics[name],
        usual=values[usual].tolist(),
        lead_up=values[lead_up].tolist(),
        since=values[since].tolist(),
        difference=difference,
    )


def _step(days: Array, values: Array, base: Array, since: Array, noise: Noise) -> Difference | None:
    """None if it cannot be told from the other columns, as when the watch changed that day."""
    white = noise.whiten(days, np.column_stack([base, since, values]))
    step, left = less(white[:, :-2], white[:, -2:]).T
    if step @ step < 1e-9:
        return None
    effect, freedom = step @ left / (step @ step), len(days) - base.shape[1] - 1
    return _difference(
        effect, np.sqrt(((left - effect * step) ** 2).sum() / freedom / (step @ step)), freedom
    )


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
    left = less(white[:, :-1], white[:, -1])
    freedom = len(days) - columns.shape[1]
    # Summed by distance: for years of days, the whole covariance matrix would take hundreds of megabytes.
    daily, span = np.bincount(days - days[0], weights), np.ptp(days)
    variance = np.correlate(daily, daily, "full") @ noise.covariance(np.abs(np.arange(-span, span + 1)))
    error = np.sqrt(variance * (left @ left) / freedom)
    return _difference(weights @ values, error, freedom)


def _difference(effect: float, error: float, freedom: int) -> Difference:
    reach, t = stdtrit(freedom, 0.975) * error, abs(effect) / (error + 1e-9)
    return Difference(effect=effect, low=effect - reach, high=effect + reach, p=2 * stdtr(freedom, -t))
