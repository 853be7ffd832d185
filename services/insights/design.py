"""The columns of the regression: the calendar, and each factor at each lag."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from services.health.history import DaysView
from services.insights.noise import Array
from services.insights.results import MIN_DAYS, MIN_OCCASIONS

LAGS = 4
"""Lags 0 to 3 are modelled, though not all are reported."""
_MAX_HINTS = 4


def frame(days: DaysView) -> pd.DataFrame:
    """A row for each day, labelled with its ordinal. What is unknown is NaN."""
    ordinals = pd.Index([day.toordinal() for day in days], dtype=int)
    return pd.DataFrame(list(days.values()), ordinals, dtype=float).sort_index()


def weekdays(days: Array) -> Array:
    return np.asarray((days - 1) % 7)


def weekday_columns(days: Array) -> Array:
    return np.asarray(weekdays(days)[:, None] == np.unique(weekdays(days)), float)


def level_columns(days: Array, changes: Iterable[date]) -> Array:
    """A step at each of these days that lies among them."""
    starts = np.unique(np.searchsorted(days, [change.toordinal() for change in changes]))
    return np.asarray(np.arange(len(days))[:, None] >= starts[(starts > 0) & (starts < len(days))], float)


class LaggedFactors:
    """The factors of the days from `first` to `last`, and of the few before."""

    def __init__(self, table: pd.DataFrame, first: int, last: int) -> None:
        self.names = [str(name) for name in table.columns]
        self._days = np.arange(first - LAGS, last + 1)
        self._recorded = table.reindex(self._days).to_numpy(float)
        self._filled = _fill(self._days, self._recorded)

    def before(self, days: Array) -> tuple[Array, Array]:
        """As recorded, and with unknown days filled. Column `LAGS * factor + lag` looks that far back."""
        rows = days[:, None] - self._days[0] - np.arange(LAGS)
        return self._recorded[rows].mT.reshape(len(days), -1), self._filled[rows].mT.reshape(len(days), -1)


def _fill(days: Array, recorded: Array) -> Array:
    """Put its expected value in place of each unknown.

    That leaves an effect's size unbiased. As the expectation draws on the neighbouring days and on related
    factors, these get no credit for what the factor did while it went unrecorded.
    """
    known, week = ~np.isnan(recorded), weekday_columns(days)
    values = np.where(known, recorded, 0)
    mean, counts = values.sum(0) / np.maximum(known.sum(0), 1), week.T @ known
    usual = week @ np.where(counts, week.T @ values / np.maximum(counts, 1), mean)
    departures = np.where(known, values - usual, 0)
    filled: Array = usual + departures
    padded = np.pad(departures, ((1, 1), (0, 0)))
    for factor in np.flatnonzero(known.sum(0) > 20):
        rows, own = known[:, factor], departures[known[:, factor], factor]
        hints = departures.copy()
        hints[:, factor] = padded[:-2, factor] + padded[2:, factor]
        seen = hints[rows]
        likeness = np.abs(own @ seen) / (np.linalg.norm(own) * np.linalg.norm(seen, axis=0) + 1e-300)
        best = [hint for hint in np.argsort(-likeness)[:_MAX_HINTS] if likeness[hint] ** 2 * len(own) > 9]
        if best:
            filled[~rows, factor] += hints[~rows][:, best] @ np.linalg.lstsq(seen[:, best], own)[0]
    return filled


def days_short(recorded: Array) -> Array:
    """For each column, the fewest further days with which it could be tested."""
    known = (~np.isnan(recorded)).sum(0)
    median = np.take_along_axis(np.sort(recorded, axis=0), (known[None] - 1) // 2, axis=0)
    occasions = known - (recorded == median).sum(0)
    short: Array = np.maximum(MIN_DAYS - known, MIN_OCCASIONS - occasions).clip(0)
    return short
