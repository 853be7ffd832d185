"""Which factors go with which metrics. Both tables are as `design.frame` makes them."""

import numpy as np
import pandas as pd

from services.health.metrics import MAIN_METRICS
from services.insights.design import LAGS, LaggedFactors
from services.insights.model import MetricModel, days_short
from services.insights.noise import Array
from services.insights.results import FIRM_P, LISTED_Q, MIN_DAYS, Estimate, Finding, Report


def analyse(metrics: pd.DataFrame, factors: pd.DataFrame) -> Report:
    models = _models(metrics, factors)
    tests = [(model, int(column)) for model in models.values() for column in np.flatnonzero(model.shares)]
    shares = np.array([model.shares[column] for model, column in tests])
    corrected = np.array([model.p[column] for model, column in tests]) * shares.sum() / shares
    passed = [
        Finding(**dict(model.estimate(column)), q=q, firm=p <= FIRM_P)
        for (model, column), p, q in zip(tests, corrected, _q_values(corrected), strict=True)
        if q <= LISTED_Q and column in model.terms
    ]
    clear = sorted((one for one in passed if one.low * one.high > 0), key=lambda one: (one.q, one.p))
    tested = {factors.columns[column // LAGS] for _, column in tests}
    return Report(
        findings=[finding for finding in clear if not finding.rivals],
        tangled=[finding for finding in clear if finding.rivals],
        days=int(metrics.count().to_numpy().max(initial=0)),
        tests=len(tests),
        tested=sorted(tested),
        waiting=_waiting(metrics, factors.drop(columns=list(tested))),
        closest=corrected.min(initial=1),
    )


def estimates(metrics: pd.DataFrame, factors: pd.DataFrame, factor: str, metric: str) -> list[Estimate]:
    """One pair at each lag that can be tested, whether or not it stands out."""
    first = LAGS * list(factors.columns).index(factor)
    return [
        model.estimate(column)
        for model in _models(metrics.filter([metric]), factors).values()
        for column in range(first, first + LAGS)
        if model.shares[column]
    ]


def _models(metrics: pd.DataFrame, factors: pd.DataFrame) -> dict[str, MetricModel]:
    if metrics.empty or factors.empty:
        return {}
    days = metrics.index.to_numpy()
    lagged, models = LaggedFactors(factors, days[0], days[-1]), {}
    for metric in MAIN_METRICS:
        values = metrics[metric.name].to_numpy() if metric.name in metrics else np.array([])
        known = ~np.isnan(values)
        if known.sum() >= MIN_DAYS and not days_short(values[:, None])[0]:
            models[metric.name] = MetricModel(metric, days[known], values[known], lagged)
    return models


def _q_values(corrected: Array) -> Array:
    """Benjamini and Hochberg's, from p-values that are already multiplied by their weighted number."""
    order = np.argsort(corrected)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate((corrected[order] / np.arange(1, len(order) + 1))[::-1])[::-1]
    return q


def _waiting(metrics: pd.DataFrame, untested: pd.DataFrame) -> dict[str, int]:
    if untested.empty or metrics.empty:
        return dict.fromkeys(untested.columns, MIN_DAYS)
    short = days_short(untested.reindex(metrics.index - 1).to_numpy(float))
    return {name: days for name, days in zip(untested.columns, short.tolist(), strict=True) if days}
