"""Nights that fall outside the owner's own prediction interval."""

from datetime import date

import pandas as pd

from services.health.baseline import BASELINE_DAYS
from services.health.metrics import NIGHT_METRICS
from services.insights.design import weekdays
from services.insights.noise import spread
from services.insights.results import MIN_DAYS, UnusualNight

_NIGHTS = 180
_DEVIATIONS = 3.3
_PAST_SHARE = 0.995


def unusual_night(metrics: pd.DataFrame, woke: date) -> list[UnusualNight]:
    """A night is predicted from the four weeks before it and its weekday.

    The interval holds 99.9% of normal errors and 99.5% of the owner's past ones, whose tails may be heavier.
    """
    last, found = woke.toordinal(), []
    recent = metrics.reindex(range(last - _NIGHTS, last + 1))
    for metric in NIGHT_METRICS:
        if metric.name not in recent or pd.isna(value := recent[metric.name].iloc[-1]):
            continue
        past = recent[metric.name].iloc[:-1]
        level = recent[metric.name].rolling(BASELINE_DAYS, min_periods=7, closed="left").median()
        departures = (past - level).dropna()
        if len(departures) < MIN_DAYS or pd.isna(level[last]):
            continue
        weekday = weekdays(departures.index.to_numpy())
        by_weekday = departures.groupby(weekday)
        offsets = (by_weekday.sum() / (by_weekday.count() + 4)).reindex(range(7), fill_value=0).to_numpy()
        errors = departures - offsets[weekday]
        expected = level[last] + offsets[woke.weekday()]
        reach = max(_DEVIATIONS * spread(errors.to_numpy()), errors.abs().quantile(_PAST_SHARE), metric.noise)
        if abs(value - expected) > reach:
            low, high = max(expected - reach, metric.low), min(expected + reach, metric.high)
            found.append(UnusualNight(metric=metric.name, value=value, expected=expected, low=low, high=high))
    return found
