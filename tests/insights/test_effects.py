from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from services.insights import work
from services.insights.effects import analyse, estimates
from services.insights.noise import Noise
from services.insights.tables import Roles, arrange
from services.insights.wording import report_text
from tests.support.simulated_lives import habit, real_life, simulated_life, wander


def found(life):
    return {(one.factor, one.metric, one.lag) for one in analyse(life.metrics, life.factors).findings}


def chances(count):
    return [np.random.default_rng([5, run]) for run in range(count)]


def test_whitening_is_exact_across_gaps():
    days, noise = np.array([1, 2, 3, 7, 8, 20, 21, 22, 24]), Noise(0.55, np.array([0.3, 0.7, 1.0]))
    filter_ = noise.whiten(days, np.eye(len(days)))
    covariance = noise.covariance(np.abs(days[:, None] - days))
    assert filter_ @ covariance @ filter_.T == pytest.approx(np.eye(len(days)))


def test_lives_with_no_effect_seldom_give_a_finding():
    assert sum(bool(found(simulated_life(chance, 90))) for chance in chances(100)) <= 5


def test_real_histories_with_invented_habits_seldom_give_a_finding(test_data):
    assert sum(bool(found(real_life(chance, test_data))) for chance in chances(100)) <= 5


def test_a_moderate_effect_is_usually_found_and_sized_without_bias():
    hits, ratios = 0, []
    for chance in chances(60):
        life = simulated_life(chance)
        truth = life.plant("random", "hrv", 1, -0.8)
        hits += ("random", "hrv", 1) in found(life)
        ratios.append(estimates(life.metrics, life.factors, "random", "hrv")[0].effect / truth)
    assert hits >= 51
    assert np.mean(ratios) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize(
    ("metric", "lag"), [("hrv", 1), ("hrv", 2), ("steps", 0), ("stress", 1), ("stress", 2)]
)
@pytest.mark.parametrize("lingering", [0, 0.5])
def test_an_effect_is_reported_at_its_own_lag_alone(chance, metric, lag, lingering):
    life = simulated_life(chance, 1000)
    life.metrics[metric] = 50 + 8 * wander(chance, 1000, 0.5)
    truth = life.plant("streak", metric, lag, 1.5, lingering)
    [finding] = analyse(life.metrics[[metric]], life.factors[["streak"]]).findings
    assert finding.lag == lag
    assert finding.effect == pytest.approx(truth, rel=0.12)


def test_true_effects_at_two_lags_are_both_found(chance):
    life = simulated_life(chance, 400, metric_count=1)
    life.plant("random", "hrv", 1, -1.5)
    life.plant("random", "hrv", 2, -1.2)
    assert found(life) == {("random", "hrv", 1), ("random", "hrv", 2)}


def test_coffee_after_a_bad_night_is_not_blamed_for_it(chance):
    life = simulated_life(chance, 1000, habit_count=1, metric_count=1)
    life.factors["coffee"] = (life.metrics.hrv + chance.normal(0, 6, 1000) < 48).astype(float)
    assert not found(life)


@pytest.mark.parametrize("unknown", [0, 0.4])
def test_a_habit_that_only_goes_with_the_true_one_is_not_blamed(chance, unknown):
    life = simulated_life(chance, 700, habit_count=1, metric_count=1)
    life.factors["cheese"] = np.where(chance.random(700) < 0.75, life.factors.random, habit(chance, 700))
    life.plant("random", "hrv", 1, -1.2)
    life.factors["random"] = life.factors.random.mask(chance.random(700) < unknown)
    assert found(life) == {("random", "hrv", 1)}


def test_two_records_of_one_habit_give_one_finding_that_names_both(chance):
    life = simulated_life(chance, habit_count=1, metric_count=1)
    life.factors["copy"] = life.factors.random
    life.plant("random", "hrv", 1, -1.5)
    [finding] = analyse(life.metrics, life.factors).findings
    assert {finding.factor, *finding.twins} == {"random", "copy"}


def test_when_either_of_two_habits_would_do_neither_is_blamed():
    for chance in chances(30):
        life = simulated_life(chance, habit_count=1, metric_count=1)
        life.plant("random", "hrv", 1, -1.2)
        both = life.factors.pop("random")
        for name in ("wine", "cheese"):
            life.factors[name] = both.mask(chance.random(180) < 0.03, 1 - both)
        if (report := analyse(life.metrics, life.factors)).tangled:
            break
    assert not report.findings
    assert "go together too often to say which" in report_text(report)


def test_a_habit_that_starts_during_a_drift_is_not_credited_with_it():
    credited = 0
    for chance in chances(40):
        life = simulated_life(chance, habit_count=0, metric_count=1)
        life.metrics["hrv"] += np.linspace(0, 15, 180) + chance.normal(0, 0.7, 180).cumsum()
        life.factors["supplement"] = (np.arange(180) > 90).astype(float)
        credited += bool(found(life))
    assert credited <= 2


def test_two_wild_nights_do_not_convict_a_rare_habit(chance):
    life = simulated_life(chance, habit_count=0, metric_count=1)
    life.metrics["hrv"] = life.metrics.hrv.fillna(55)
    life.factors["flight"] = (np.arange(180) % 25 == 0).astype(float)
    life.metrics.iloc[[26, 76]] += 90
    assert not found(life)


def test_a_finding_carries_its_days_and_the_plain_correlations(chance):
    life = simulated_life(chance, 365, metric_count=1)
    life.factors["caffeine"] = 80 * life.factors.pop("amount")
    truth = life.plant("caffeine", "hrv", 1, -0.008)
    life.forget(chance, 0.2)
    [finding] = analyse(life.metrics, life.factors).findings
    pairs = life.metrics.assign(dose=life.factors.caffeine.shift(1)).dropna()
    assert finding.low < truth < finding.high and finding.step == 100 and finding.n == len(pairs)
    assert finding.pearson == pytest.approx(stats.pearsonr(pairs.dose, pairs.hrv).statistic)
    assert finding.spearman == pytest.approx(stats.spearmanr(pairs.dose, pairs.hrv).statistic)
    assert finding.days == [
        date.fromordinal(day - 1) for day in pairs.index[pairs.dose > pairs.dose.median()]
    ]


def test_with_little_data_it_says_how_much_more_is_needed(chance):
    life = simulated_life(chance, 60, habit_count=1)
    life.metrics = life.metrics.fillna(life.metrics.mean())
    life.factors["sauna"] = (np.arange(60) % 30 == 0).astype(float)
    early = life.first(20)
    assert "need 8 more" in report_text(analyse(early.metrics, early.factors))
    text = report_text(analyse(life.metrics, life.factors))
    assert "about 120 more days" in text and "sauna (3)" in text


@pytest.mark.filterwarnings("error")
def test_degenerate_columns_are_passed_over(chance):
    life = simulated_life(chance, habit_count=1)
    life.metrics["stress"], life.metrics["steps"] = 30.0, np.nan
    life.factors["random"] *= 1e9
    days = np.arange(180)
    odd = {"never": 0.0, "unknown": np.nan, "only_yes": np.where(days % 3, np.nan, 1)}
    life.factors = life.factors.assign(**odd, monday=(days % 7 == 0) * 1.0, tenth=0.1)
    report = analyse(life.metrics, life.factors)
    assert report.tested == ["random"] and not report.findings


@pytest.mark.filterwarnings("error")
def test_an_exact_relation_is_found_as_it_is(chance):
    life = simulated_life(chance, metric_count=1)
    life.metrics["hrv"] = 60 - 9 * life.factors.random.shift(1)
    [finding] = analyse(life.metrics, life.factors).findings
    assert (finding.factor, finding.effect) == ("random", pytest.approx(-9))


@pytest.mark.parametrize("metrics", [{}, {date(2026, 1, 1): {"hrv": 50}}])
@pytest.mark.parametrize("factors", [{}, {date(2020, 1, 1): {"wine": 1}}])
def test_empty_tables_give_an_empty_result(metrics, factors):
    nightly = work.nightly(arrange(metrics, factors, Roles()), date(2026, 1, 1))
    assert not nightly.report.findings and not nightly.unusual


def test_years_between_two_stretches_of_data_do_no_harm(chance):
    life = simulated_life(chance, metric_count=1)
    life.plant("random", "hrv", 1, 1.5)
    life.metrics.index = life.factors.index = pd.Index(life.metrics.index + 7000 * (np.arange(180) > 90))
    assert found(life) == {("random", "hrv", 1)}
