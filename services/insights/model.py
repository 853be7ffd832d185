"""One metric against some columns: which of them matter once the others are allowed for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from services.insights.design import LAGS, weekdays
from services.insights.noise import Array, Noise
from services.insights.regression import Fit

_MIN_SHARE = 0.05
_STRONG_T = 4.2
_RIVAL_MARGIN = 3
_MAX_BLUR = 1.15
_DAYS_PER_TERM = 10


@dataclass(frozen=True)
class Problem:
    """A row for each day on which the metric is known."""

    days: Array
    values: Array
    base: Array
    """The columns that are always allowed for: the metric's own past, then the calendar."""
    own_past: int
    """How many columns the first has."""
    factors: Array
    """`LaggedFactors`' columns, centred."""
    shares: Array
    fit: Callable[[Array, Array, Array], Fit]
    entry: float
    """The evidence that takes a column into the model: t squared, less a handicap for an unlikely lag."""


class MetricModel:
    """Generalised least squares, with terms chosen stepwise from the `allowed` columns."""

    def __init__(self, problem: Problem, allowed: Array) -> None:
        self._problem, self._days, self._base = problem, problem.days, problem.base.shape[1]
        self._columns = np.column_stack([problem.base, problem.factors])
        self._adopt_noise(less(problem.base[:, problem.own_past :], problem.values))
        self.allowed, self.testable = allowed, self.scores([]) != 0
        handicap = -2 * np.log(np.maximum(problem.shares, _MIN_SHARE))
        self._handicap = np.where(allowed & self.testable, handicap, np.inf)
        self.terms = self._select()
        if strong := self._strong():
            # Effects that are left in pass for noise, and blur its shape.
            explained = self._columns[:, self._positions(strong)] * self.fit(strong).coefficients
            self._adopt_noise(problem.values - explained[:, problem.own_past :].sum(1))
            self.terms = self._select()

    def _adopt_noise(self, departures: Array) -> None:
        self._noise = Noise.fit(self._days, departures)
        self._white = self._noise.whiten(self._days, np.column_stack([self._columns, self._problem.values]))
        self._candidates = self._white[:, self._base : -1]
        self._fits: dict[tuple[int, ...], Fit] = {}
        self._scored: dict[frozenset[int], Array] = {}

    def _positions(self, terms: list[int]) -> list[int]:
        return [*range(self._base), *(self._base + term for term in terms)]

    def fit(self, terms: list[int]) -> Fit:
        if (key := tuple(terms)) not in self._fits:
            self._fits[key] = self._fit_once(terms)
        return self._fits[key]

    def _fit_once(self, terms: list[int]) -> Fit:
        columns = self._white[:, self._positions(terms)]
        return self._problem.fit(columns, self._white[:, -1], weekdays(self._days))

    def scores(self, terms: list[int]) -> Array:
        if (key := frozenset(terms)) not in self._scored:
            self._scored[key] = self.fit(terms).scores(self._candidates)
        return self._scored[key]

    def _evidence(self, terms: list[int]) -> Array:
        evidence: Array = self.scores(terms) ** 2 - self._handicap
        return evidence

    def _select(self) -> list[int]:
        """Add the best column while one is good enough, then let each give way to a better one, or go."""
        terms: list[int] = []
        while len(terms) < len(self._days) // _DAYS_PER_TERM:
            if (evidence := self._evidence(terms)).max() < self._problem.entry:
                break
            terms.append(int(evidence.argmax()))
        for term in terms[:-1]:
            terms.remove(term)
            if (evidence := self._evidence(terms)).max() >= self._problem.entry:
                terms.append(int(evidence.argmax()))
        return terms

    def _others(self, column: int) -> list[int]:
        return [term for term in self.terms if term != column]

    def _strong(self) -> list[int]:
        """Only these may sharpen a test: a term that entered by chance flatters itself and others."""
        return [term for term in self.terms if abs(self.scores(self._others(term))[term]) > _STRONG_T]

    def _lags_of(self, column: int) -> range:
        first = column - column % LAGS
        return range(first, first + LAGS)

    def t(self, column: int, terms: list[int]) -> float:
        """Student's t for adding the column to these terms."""
        return self.fit([term for term in terms if term != column]).score(self._candidates[:, column])

    def cautious_t(self, column: int) -> float:
        beside = [self.terms, self._strong()] if column in self.terms else [self.terms]
        return min((self.t(column, terms) for terms in beside), key=abs)

    def beyond_echo(self, term: int) -> float:
        """Student's t for exceeding what the metric's own memory leaves of the factor's earlier effect."""
        fit = self.fit(self.terms)
        unit = dict(zip(self.terms, np.eye(len(fit.coefficients))[self._base :], strict=True))
        sign = np.sign(unit[term] @ fit.coefficients)
        contrasts = [
            sign * (unit[term] - self._noise.carry_over(term - earlier) * unit[earlier])
            for earlier in self.terms
            if earlier < term and earlier in self._lags_of(term)
        ]
        return min((max(c @ fit.coefficients / fit.error(c), 0) for c in contrasts), default=np.inf)

    def fit_for_size(self, column: int) -> Fit:
        """An effect that lingers would bend the estimate, so the later lags join the model.

        One stays out if it shows no sign of mattering and, as with long streaks, would blur the estimate.
        """
        others = self._others(column)
        fit = self._fit_once([*others, column])
        for later in range(column + 1, self._lags_of(column).stop):
            if hint := abs(fit.scores(self._candidates[:, [later]])[0]):
                wider = self._fit_once([*others, later, column])
                if hint > 2 or wider.last_error() < _MAX_BLUR * fit.last_error():
                    others, fit = [*others, later], wider
        return fit

    def moves(self, column: int, other: int, terms: list[int]) -> float:
        """Student's t for the column's effect on another."""
        fit = Fit(self._white[:, self._positions(terms)], self._candidates[:, other], weekdays(self._days))
        return fit.score(self._candidates[:, column])

    def rivals(self, term: int, among: Array) -> dict[int, float]:
        """Other factors' columns that would explain the same about as well, by their correlation with it."""
        without, within = self._evidence(self._others(term)), self._evidence(self.terms)
        replaces = (without > without[term] - _RIVAL_MARGIN) & (within < without / 2) & among
        filled = self._problem.factors
        return {
            column: abs(np.corrcoef(filled[:, term], filled[:, column])[0, 1])
            for column in np.flatnonzero(replaces).tolist()
            if column not in self._lags_of(term)
        }


def less(columns: Array, values: Array) -> Array:
    """What the columns leave unexplained."""
    left: Array = values - columns @ np.linalg.lstsq(columns, values)[0]
    return left
