"""One metric against every factor, each with its whole effect."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from math import ceil
from typing import Any, Literal

import numpy as np
from scipy.linalg import orth
from scipy.special import stdtr

from services.health.metrics import Metric
from services.insights.design import LAGS, LaggedFactors, days_short, level_columns, weekday_columns
from services.insights.model import MetricModel, Problem, less
from services.insights.noise import Array
from services.insights.order import Order
from services.insights.regression import CoarseFit, Fit
from services.insights.results import Estimate
from services.insights.tables import Roles

type Doubt = Literal["same_day", "remedy", "echo"]

_ENTRY, _OUTCOME_ENTRY = 8.5, 7
_SHARE_FOR_TRIGGERS = 0.75
"""Of a symptom's error budget. The rest is for what wards it off, which a rare one can hardly show."""
_TWIN_LIKENESS = 0.95
_CLEAR_T = 2
_FOUND_T = 3.3
_MIN_REACTION = 0.6
"""A same-day link this strong, beside a later one in the same direction, marks the factor as a reaction."""
_MIN_SHARE_THROUGH = 0.15
_SIZEABLE = 0.4
"""In the metric's standard deviations."""


class Study:
    """Columns are `LaggedFactors`' own. Each is judged by a model that holds nothing which follows it."""

    def __init__(
        self, metric: Metric, days: Array, values: Array, factors: LaggedFactors, roles: Roles
    ) -> None:
        self.metric, self._days, self._values, self.names = metric, days, values, factors.names
        self._order = order = Order(metric, factors.names, roles)
        self._recorded, filled = factors.before(days)
        levels = level_columns(days, roles.new_levels(metric.name))
        calendar = np.column_stack([weekday_columns(days), (days - days.mean()) / len(days), levels])
        past = _own_past(days, less(calendar, values)) if order.is_outcome else calendar[:, :0]
        base = np.column_stack([past, calendar])
        self._problem = Problem(
            *(days, values, base, past.shape[1], filled - filled.mean(0)),
            shares=order.shares,
            fit=_fit_for(metric, values, base),
            entry=_OUTCOME_ENTRY if order.is_outcome else _ENTRY,
        )
        self._usable = (days_short(self._recorded) == 0) & ~order.excluded
        self._widest = MetricModel(self._problem, self._usable & ~order.reactions)
        self._models = [self._widest]
        self._without_past: dict[int, MetricModel] = {}
        self._usable &= self._widest.testable
        self.shares = self._usable * order.shares
        self.tests: list[int] = np.flatnonzero(self.shares).tolist()
        reactions = self._usable & order.reactions & (order.is_outcome and not metric.night)
        self.same_day: list[int] = np.flatnonzero(reactions).tolist()

    def is_term(self, column: int) -> bool:
        return column in self._model(column).terms

    def weighted_p(self, column: int) -> float:
        """Weighted for its direction. It is exact only where it could lead to a finding."""
        model = self._model(column)
        t = model.scores([term for term in model.terms if term != column])[column]
        if column in model.terms or abs(t) > _FOUND_T:
            p = self._test(column)[0]
        else:
            p = float(2 * stdtr(model.fit(model.terms).freedom, -abs(t)))
        if self.metric.kind == "yes_no" and not self.metric.higher_is_better:
            p /= 2 * (_SHARE_FOR_TRIGGERS if t > 0 else 1 - _SHARE_FOR_TRIGGERS)
        return p

    def estimate(self, column: int) -> Estimate:
        model, (p, doubt) = self._model(column), self._test(column)
        fit = model.fit_for_size(column)
        effect, (low, high) = fit.coefficients[-1], fit.last_interval()
        among = self._order.beside(column) & (self.shares > 0)
        rivals = model.rivals(column, among) if column in model.terms else {}
        known = ~np.isnan(self._recorded[:, column])
        amounts, values = self._recorded[known, column], self._values[known]
        yes_or_no = np.isin(amounts, (0, 1)).all()
        above = amounts > np.median(amounts)
        marked = above if above.any() else amounts > amounts.min()
        sizeable = _SIZEABLE * self._values.std() / (1 if yes_or_no else 2 * amounts.std())
        return Estimate(
            factor=self.names[column // LAGS],
            metric=self.metric.name,
            lag=column % LAGS,
            effect=effect,
            low=low,
            high=high,
            n=len(amounts),
            p=p,
            pearson=_correlation(amounts, values),
            spearman=_correlation(_ranks(amounts), _ranks(values)),
            step=None if yes_or_no else 10.0 ** round(np.log10(amounts.std()) + 0.2),
            days=list(map(date.fromordinal, (self._days[known][marked] - column % LAGS).tolist())),
            twins=self._named([one for one in rivals if rivals[one] >= _TWIN_LIKENESS], column),
            rivals=self._named([one for one in rivals if rivals[one] < _TWIN_LIKENESS], column),
            outcome=self.metric,
            means=(values[marked].mean(), values[~marked].mean()),
            allowed_for=self._named(model.terms, column),
            doubt=doubt,
            more_days=_more_days(low, high, sizeable, np.ptp(self._days[known]) + 1),
            **self._passed_on(column),
        )

    def _named(self, columns: list[int], but: int) -> list[str]:
        return [self.names[factor] for factor in sorted({one // LAGS for one in columns} - {but // LAGS})]

    def _model(self, column: int) -> MetricModel:
        """If a habit lowers that day's mood, allowing for that mood makes it seem to raise the next day's.

        So where the two point opposite ways, the habit's own day is allowed for in place of the past.
        """
        model, first = self._usual_model(column), column - column % LAGS
        if first not in self.same_day or column == first:
            return model
        scores = model.scores([term for term in model.terms if not first < term < first + LAGS])
        if scores[first] * scores[column] > 0 or min(abs(scores[[first, column]])) < _CLEAR_T:
            return model
        if first not in self._without_past:
            problem = self._problem
            base = np.column_stack([problem.factors[:, first], problem.base[:, problem.own_past :]])
            self._without_past[first] = MetricModel(replace(problem, base=base, own_past=0), model.allowed)
        return self._without_past[first]

    def _usual_model(self, column: int) -> MetricModel:
        allowed = self._usable & self._order.beside(column + int(self._order.reactions[column]))
        for model in self._models:
            if allowed[model.terms].all() and model.allowed[allowed].all():
                return model
        self._models.append(MetricModel(self._problem, allowed))
        return self._models[-1]

    def _test(self, column: int) -> tuple[float, Doubt | None]:
        model, first = self._model(column), column - column % LAGS
        freedom = model.fit(model.terms).freedom
        if column in self.same_day:
            return float(2 * stdtr(freedom, -abs(self._same_day_t(column)))), "same_day"
        t = model.cautious_t(column)
        # The worst spells get the remedy and also last longest, which no record of yes and no can show.
        same_day = self._same_day_t(first) * np.sign(t) if first in self.same_day else 0
        if same_day > max(_CLEAR_T, _MIN_REACTION * abs(t)) or self._order.is_relief(column, t):
            return 1, "remedy"
        if self._order.is_shunned(column, t):
            return float(2 * stdtr(freedom, -abs(t))), "same_day"
        echo = model.beyond_echo(column) if column in model.terms else np.inf
        return float(2 * stdtr(freedom, -min(abs(t), echo))), "echo" if echo < min(abs(t), _CLEAR_T) else None

    def _same_day_t(self, column: int) -> float:
        """With the day before allowed for, as a habit that comes in streaks resembles it."""
        model = self._model(column)
        if abs(rough := model.scores(model.terms)[column]) < _CLEAR_T:
            return float(rough)
        before = [column + 1] * (column + 1 in self.tests and column + 1 not in model.terms)
        return model.t(column, [*model.terms, *before])

    def _passed_on(self, column: int) -> dict[str, Any]:
        """How much of the effect goes when what follows it is held still."""
        widest, others = self._widest, [term for term in self._model(column).terms if term != column]

        def share(followers: list[int]) -> float:
            whole, rest = (widest.fit([*others, *held, column]).coefficients[-1] for held in ([], followers))
            return float(1 - rest / whole)

        beside = self._order.beside(column)
        followers = [
            term
            for term in (widest.terms if self.is_term(column) else ())
            if not beside[term]
            and abs(widest.moves(column, term, others)) > _CLEAR_T
            and share([term]) > _MIN_SHARE_THROUGH
        ]
        share_through = min(share(followers), 1) if followers else 0
        return {"through": self._named(followers, column), "share_through": share_through}


def _fit_for(metric: Metric, values: Array, base: Array) -> Callable[[Array, Array, Array], Fit]:
    if metric.kind != "yes_no":
        return Fit if metric.kind == "figure" else CoarseFit
    # A headache on a day when none was likely says more about a trigger than one in a bad spell.
    likely = (values - less(base, values)).clip(0, 1)
    emphasis = (likely + values.mean() / 4 + 0.15) ** -0.5
    return partial(CoarseFit, emphasis=emphasis / emphasis.mean())


def _own_past(days: Array, departures: Array) -> Array:
    """Yesterday's headache leads both to yesterday's painkiller and to today's headache."""
    daily = np.zeros(np.ptp(days) + LAGS)
    daily[days - days[0] + LAGS - 1] = departures
    past: Array = orth(daily[(days - days[0])[:, None] + np.arange(LAGS - 1)])
    return past


def _more_days(low: float, high: float, sizeable: float, days: int) -> int:
    """If the estimate stays where it is, while its interval narrows with the root of the days."""
    size, reach = abs(low + high) / 2, (high - low) / 2
    if size + reach < sizeable:
        return 0
    enough = max(sizeable - size, size * _CLEAR_T / _FOUND_T)
    return max(ceil(days * ((reach / enough) ** 2 - 1)), 14)


def _correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(second) else 0


def _ranks(values: Array) -> Array:
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (ties.cumsum() - ties / 2)[places]
    return ranks
