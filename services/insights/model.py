"""One metric against every factor: which of them matter once the others are allowed for."""

from datetime import date

import numpy as np
from scipy.special import stdtr, stdtrit

from services.health.metrics import Metric
from services.insights.design import LAGS, LaggedFactors, weekday_columns, weekdays
from services.insights.noise import Array, Noise
from services.insights.regression import Fit
from services.insights.results import MIN_DAYS, MIN_OCCASIONS, Estimate

# How the chances of a false finding are shared among the lags. A night ends before the day of the same
# date begins, so its lag 0 gets none. A lag with none is allowed for when it matters, but never reported.
_NIGHT_SHARES = (0, 0.8, 0.2, 0)
_DAY_SHARES = (0.4, 0.45, 0.15, 0)
_MIN_SHARE = 0.05
_ENTRY = 8.5
"""The evidence that takes a column into the model: t squared, less a handicap for an unlikely lag."""
_STRONG_T = 4.2
_RIVAL_MARGIN = 3
_TWIN_LIKENESS = 0.95
_MAX_BLUR = 1.15
_DAYS_PER_TERM = 10
_DAYS_SPENT_ON_NOISE = 12
"""The noise and its tails are estimated too, which an interval has to allow for."""


class MetricModel:
    """Robust generalised least squares, with terms chosen stepwise. Columns are `LaggedFactors`' own."""

    def __init__(self, metric: Metric, days: Array, values: Array, factors: LaggedFactors) -> None:
        self._metric, self._days, self._values, self._names = metric, days, values, factors.names
        self._recorded, filled = factors.before(days)
        calendar = np.column_stack([weekday_columns(days), (days - days.mean()) / len(days)])
        self._base = calendar.shape[1]
        self._columns = np.column_stack([calendar, filled - filled.mean(0)])
        self._adopt_noise(values - calendar @ np.linalg.lstsq(calendar, values)[0])

        usable = (self._scores([]) != 0) & (days_short(self._recorded) == 0)
        self.shares = usable * np.tile(_NIGHT_SHARES if metric.night else _DAY_SHARES, len(self._names))
        self._handicap = np.where(usable, -2 * np.log(np.maximum(self.shares, _MIN_SHARE)), np.inf)
        self.terms = self._select()
        if strong := self._strong():
            # Effects that are left in pass for noise, and blur its shape.
            explained = self._columns[:, self._positions(strong)] @ self._fit(strong).coefficients
            self._adopt_noise(values - explained)
            self.terms = self._select()
        self.p = self._p_values()

    def estimate(self, column: int) -> Estimate:
        fit = self._fit_for_size(column)
        error = fit.last_error() * np.sqrt(1 + _DAYS_SPENT_ON_NOISE / len(self._days))
        effect, reach = fit.coefficients[-1], stdtrit(fit.freedom, 0.975) * error
        rivals = self._rivals(column) if column in self.terms else {}
        known = ~np.isnan(self._recorded[:, column])
        amounts, values = self._recorded[known, column], self._values[known]
        yes_or_no = np.isin(amounts, (0, 1)).all()
        above = amounts > np.median(amounts)
        marked = self._days[known][above if above.any() else amounts > amounts.min()]
        return Estimate(
            factor=self._names[column // LAGS],
            metric=self._metric.name,
            lag=column % LAGS,
            effect=effect,
            low=effect - reach,
            high=effect + reach,
            n=len(amounts),
            p=self.p[column],
            pearson=np.corrcoef(amounts, values)[0, 1],
            spearman=np.corrcoef(_ranks(amounts), _ranks(values))[0, 1],
            step=None if yes_or_no else 10.0 ** round(np.log10(amounts.std()) + 0.2),
            days=[date.fromordinal(day - column % LAGS) for day in marked.tolist()],
            twins=[name for name, likeness in rivals.items() if likeness >= _TWIN_LIKENESS],
            rivals=[name for name, likeness in rivals.items() if likeness < _TWIN_LIKENESS],
        )

    def _adopt_noise(self, departures: Array) -> None:
        self._noise = Noise.fit(self._days, departures)
        self._white = self._noise.whiten(self._days, np.column_stack([self._columns, self._values]))
        self._candidates = self._white[:, self._base : -1]
        self._fits: dict[tuple[int, ...], Fit] = {}
        self._scored: dict[frozenset[int], Array] = {}

    def _positions(self, terms: list[int]) -> list[int]:
        return [*range(self._base), *(self._base + term for term in terms)]

    def _fit(self, terms: list[int]) -> Fit:
        if (key := tuple(terms)) not in self._fits:
            columns = self._white[:, self._positions(terms)]
            self._fits[key] = Fit(columns, self._white[:, -1], weekdays(self._days))
        return self._fits[key]

    def _scores(self, terms: list[int]) -> Array:
        if (key := frozenset(terms)) not in self._scored:
            self._scored[key] = self._fit(terms).scores(self._candidates)
        return self._scored[key]

    def _evidence(self, terms: list[int]) -> Array:
        evidence: Array = self._scores(terms) ** 2 - self._handicap
        return evidence

    def _select(self) -> list[int]:
        """Add the best column while one is good enough, then let each give way to a better one, or go."""
        terms: list[int] = []
        while len(terms) < len(self._days) // _DAYS_PER_TERM:
            if (evidence := self._evidence(terms)).max() < _ENTRY:
                break
            terms.append(int(evidence.argmax()))
        for term in terms[:-1]:
            terms.remove(term)
            if (evidence := self._evidence(terms)).max() >= _ENTRY:
                terms.append(int(evidence.argmax()))
        return terms

    def _others(self, column: int) -> list[int]:
        return [term for term in self.terms if term != column]

    def _t(self, term: int) -> float:
        return float(abs(self._scores(self._others(term))[term]))

    def _strong(self) -> list[int]:
        """Only these may sharpen a test: a term that entered by chance flatters itself and others."""
        return [term for term in self.terms if self._t(term) > _STRONG_T]

    def _lags_of(self, column: int) -> range:
        first = column - column % LAGS
        return range(first, first + LAGS)

    def _p_values(self) -> Array:
        t = np.abs(self._scores(self.terms))
        strong = self._strong()
        for term in self.terms:
            beside_strong = self._scores([other for other in strong if other != term])[term]
            t[term] = min(self._t(term), abs(beside_strong), self._beyond_echo(term))
        p: Array = 2 * stdtr(self._fit(self.terms).freedom, -t)
        return p

    def _beyond_echo(self, term: int) -> float:
        """Student's t for exceeding what the metric's own memory leaves of the factor's earlier effect."""
        fit = self._fit(self.terms)
        unit = dict(zip(self.terms, np.eye(len(fit.coefficients))[self._base :], strict=True))
        sign = np.sign(unit[term] @ fit.coefficients)
        contrasts = [
            sign * (unit[term] - self._noise.carry_over(term - earlier) * unit[earlier])
            for earlier in self.terms
            if earlier < term and earlier in self._lags_of(term)
        ]
        return min((max(c @ fit.coefficients / fit.error(c), 0) for c in contrasts), default=np.inf)

    def _fit_for_size(self, column: int) -> Fit:
        """An effect that lingers would bend the estimate, so the later lags join the model.

        One stays out if it shows no sign of mattering and, as with long streaks, would blur the estimate.
        """
        others = self._others(column)
        fit = self._fit([*others, column])
        for later in range(column + 1, self._lags_of(column).stop):
            if hint := abs(fit.scores(self._candidates[:, [later]])[0]):
                wider = self._fit([*others, later, column])
                if hint > 2 or wider.last_error() < _MAX_BLUR * fit.last_error():
                    others, fit = [*others, later], wider
        return fit

    def _rivals(self, term: int) -> dict[str, float]:
        """The factors that would explain the same about as well, and their correlation with this one."""
        without, within = self._evidence(self._others(term)), self._evidence(self.terms)
        replaces = (without > without[term] - _RIVAL_MARGIN) & (within < without / 2) & (self.shares > 0)
        filled = self._columns[:, self._base :]
        likeness = {
            column: abs(np.corrcoef(filled[:, term], filled[:, column])[0, 1])
            for column in np.flatnonzero(replaces).tolist()
            if column not in self._lags_of(term)
        }
        return {
            self._names[column // LAGS]: likeness[column]
            for column in sorted(likeness, key=likeness.__getitem__)
        }


def days_short(recorded: Array) -> Array:
    """For each column, the fewest further days with which it could be tested."""
    known = (~np.isnan(recorded)).sum(0)
    median = np.take_along_axis(np.sort(recorded, axis=0), (known[None] - 1) // 2, axis=0)
    occasions = known - (recorded == median).sum(0)
    short: Array = np.maximum(MIN_DAYS - known, MIN_OCCASIONS - occasions).clip(0)
    return short


def _ranks(values: Array) -> Array:
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (ties.cumsum() - ties / 2)[places]
    return ranks
