"""Which factors go with which metrics. Both tables are as `design.frame` makes them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from services.insights.design import LAGS, LaggedFactors, days_short
from services.insights.noise import Array
from services.insights.results import FIRM_P, LISTED_Q, MIN_DAYS, Estimate, Finding, Report
from services.insights.study import Study
from services.insights.tables import WATCH_ONLY, Roles


def analyse(metrics: pd.DataFrame, factors: pd.DataFrame, roles: Roles = WATCH_ONLY) -> Report:
    studies = _studies(metrics, factors, roles, roles.metrics)
    tests = [(study, column) for study in studies for column in study.tests]
    shares = np.array([study.shares[column] for study, column in tests])
    corrected = np.array([study.weighted_p(column) for study, column in tests]) * shares.sum() / shares
    passed = [
        Finding(**dict(study.estimate(column)), q=q, firm=p <= FIRM_P)
        for (study, column), p, q in zip(tests, corrected, _q_values(corrected), strict=True)
        if q <= LISTED_Q and study.is_term(column)
    ]
    clear = sorted((one for one in passed if one.low * one.high > 0), key=lambda one: (one.q, one.p))
    pairs = [(study, column) for study in studies for column in study.same_day]
    same_day = [study.estimate(one) for study, one in pairs if study.weighted_p(one) * len(pairs) <= FIRM_P]
    same_day += [one for one in clear if one.doubt == "same_day"]
    clear = [one for one in clear if one.doubt != "same_day"]
    named = {(name, one.metric) for one in clear + same_day for name in (one.factor, *one.twins, *one.rivals)}
    rest = sorted(
        (one for study in studies if study.metric.name in roles.outcomes for one in _rest(study, named)),
        key=lambda one: one.p,
    )
    tested = {study.names[column // LAGS] for study, column in tests}
    return Report(
        findings=[finding for finding in clear if not finding.rivals],
        tangled=[finding for finding in clear if finding.rivals],
        same_day=same_day,
        cleared=[one for one in rest if not one.more_days],
        undecided=[one for one in rest if one.more_days and not one.doubt],
        days=int(metrics.count().to_numpy().max(initial=0)),
        tests=len(tests),
        tested=sorted(tested),
        waiting=_waiting(metrics, factors.drop(columns=list(tested), errors="ignore")),
        closest=corrected.min(initial=1),
    )


def estimates(
    metrics: pd.DataFrame, factors: pd.DataFrame, factor: str, metric: str, roles: Roles = WATCH_ONLY
) -> list[Estimate]:
    """One pair at each lag that can be tested, whether or not it stands out."""
    return [
        study.estimate(column)
        for study in _studies(metrics, factors, roles, [metric])
        for column in sorted(study.tests + study.same_day)
        if study.names[column // LAGS] == factor
    ]


def _studies(
    metrics: pd.DataFrame, factors: pd.DataFrame, roles: Roles, names: Collection[str]
) -> list[Study]:
    """The watch's figures are factors for the owner's outcomes, and these for the watch's figures."""
    if metrics.empty:
        return []
    days, studies = metrics.index.to_numpy(), []
    watch = [name for name in roles.metrics if name in metrics and name not in roles.outcomes]
    outcomes = [name for name in roles.outcomes if name in metrics]
    by_day = [name for name in outcomes if not roles.outcomes[name].night]
    for own, others in ((watch, by_day), (outcomes, watch)):
        table = factors.join(metrics[others], how="outer")
        if table.empty or not (wanted := [name for name in own if name in names]):
            continue
        lagged = LaggedFactors(table, days[0], days[-1])
        for name in wanted:
            values = metrics[name].to_numpy()
            known = ~np.isnan(values)
            if known.sum() >= MIN_DAYS and not days_short(values[:, None])[0]:
                studies.append(Study(roles.metrics[name], days[known], values[known], lagged, roles))
    return studies


def _rest(study: Study, named: set[tuple[str, str]]) -> list[Estimate]:
    return [
        study.estimate(LAGS * factor + int(shares.argmax())).model_copy(update={"days": []})
        for factor, shares in enumerate(study.shares.reshape(-1, LAGS))
        if shares.any() and (study.names[factor], study.metric.name) not in named
    ]


def _q_values(corrected: Array) -> Array:
    """Benjamini and Hochberg's, from p-values that are already multiplied by their weighted number."""
    order = np.argsort(corrected)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate((corrected[order] / np.arange(1, len(order) + 1))[::-1])[::-1]
    return q


def _waiting(metrics: pd.DataFrame, untested: pd.DataFrame) -> dict[str, int]:
    if untested.empty or metrics.empty:
        return dict.fromkeys(untested.columns, MIN_DAYS)
    # What never varies, such as a template's "type: daily", is no habit that more days would test.
    untested = untested.loc[:, (untested.nunique() > 1) | (untested.count() < MIN_DAYS)]
    short = days_short(untested.reindex(metrics.index - 1).to_numpy(float))
    return {name: days for name, days in zip(untested.columns, short.tolist(), strict=True) if days}
