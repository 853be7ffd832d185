import re
from datetime import date, timedelta

import numpy as np
import pytest
from scipy import stats

from services.core import Period
from services.insights.differences import before_and_after, compare_periods
from services.insights.effects import analyse, estimates
from services.insights.factor_words import is_medicine
from services.insights.regression import CoarseFit
from services.insights.results import Difference
from services.insights.tables import Roles
from services.insights.wording import answer, comparison_line, entry, report_text, verdict
from tests.insights.test_effects import chances
from tests.support import felt_lives
from tests.support.felt_lives import bring, felt_life, lower, player_life, roles_of
from tests.support.simulated_lives import FIRST_DAY, habit, simulated_life, wander


def report_of(life, *outcomes):
    return analyse(life.metrics, life.factors, roles_of(life, outcomes))


def keys(estimates):
    return {(one.factor, one.metric, one.lag) for one in estimates}


def test_feelings_with_no_cause_seldom_give_a_finding():
    assert sum(bool(report_of(felt_life(chance, 90)).findings) for chance in chances(40)) <= 3


def test_real_ratings_with_invented_habits_seldom_give_a_finding(test_data):
    assert sum(bool(report_of(player_life(chance, test_data)).findings) for chance in chances(30)) <= 2


def test_a_mood_and_a_symptom_are_found_and_sized_with_no_watch(chance):
    life = felt_life(chance, 700)
    truths = {"mood": lower(chance, life, "random"), "headache": bring(chance, life, "random", "headache")}
    report = report_of(life)
    assert keys(report.findings) == {("random", name, 1) for name in truths}
    assert all(one.low < truths[one.metric] < one.high for one in report.findings)
    text = report_text(report)
    assert re.search(r"Headache\*\* on \*\*[45] in 10\*\* days after \*\*random\*\*, against 1 in 10", text)
    assert re.search(r"Cleared, as any effect the next day is small: .*\(under \d+ in 100 days\)", text)


def test_a_few_coincidences_are_weighed_as_an_exact_test_weighs_them():
    days = np.arange(200)
    flight, headache = (days < 10) * 1.0, ((days < 3) | (days > 196)) * 1.0
    fit = CoarseFit(np.ones((200, 1)), headache, np.zeros(200, int))
    exact = stats.hypergeom(200, 6, 10).sf
    assert stats.t.sf(fit.scores(flight[:, None])[0], 198) < exact(3)
    assert exact(3) < stats.t.sf(fit.score(flight), 198) < 2 * exact(2)


def test_an_effect_through_bedtime_is_reported_whole(chance):
    life = simulated_life(chance, 365, metric_count=2)
    truth = felt_lives.late_coffee(chance, life)
    findings = {one.factor: one for one in analyse(life.metrics, life.factors).findings}
    assert set(findings) == {"late_coffee", "bedtime"}
    assert findings["late_coffee"].low < truth < findings["late_coffee"].high
    assert "Nearly all of it runs through bedtime" in entry(findings["late_coffee"])


def test_sleep_is_a_factor_for_mood_and_passes_on_part_of_a_habits_effect(chance):
    life = simulated_life(chance, 900, habit_count=3, metric_count=2)
    sleep = life.metrics.sleep_hours.fillna(7.2) - life.factors.random.shift(1, fill_value=0)
    mood = 6 + 0.7 * (sleep - 7) - 0.7 * life.factors.random.shift(1) + wander(chance, 900, 0.4)
    life.metrics = life.metrics[[]].assign(sleep_hours=sleep, mood=mood.round().clip(1, 10))
    findings = report_of(life, "mood").findings
    assert keys(findings) == {("random", "sleep_hours", 1), ("random", "mood", 1), ("sleep_hours", "mood", 0)}
    whole, rested = (
        next(it for it in findings if (it.factor, it.metric) == (name, "mood"))
        for name in ("random", "sleep_hours")
    )
    assert whole.low < -1.4 < whole.high and "About half of it runs through sleep" in entry(whole)
    assert "each 1 h more, goes with **0.7 points** higher mood the next day" in entry(rested)
    assert rested.allowed_for == ["random"]


def test_what_accompanies_a_trigger_is_not_blamed(chance):
    life = felt_life(chance, 700)
    life.factors["cheese"] = np.where(chance.random(700) < 0.7, life.factors.random, habit(chance, 700))
    bring(chance, life, "random", "headache")
    assert keys(report_of(life).findings) == {("random", "headache", 1)}


def test_a_remedy_is_no_trigger_and_hides_none(chance):
    life = felt_life(chance, 900)
    truth = bring(chance, life, "random", "sore")
    felt_lives.take_remedy(chance, life, life.metrics.sore > 0)
    life.metrics = life.metrics[["sore"]]
    report = report_of(life)
    [trigger] = report.findings
    assert trigger.factor == "random" and trigger.low < truth < trigger.high
    assert keys(report.same_day) == {("blue_pill", "sore", 0)}
    said = "\n".join(answer(estimates(life.metrics, life.factors, "blue_pill", "sore", roles_of(life))))
    assert "Either may lead to the other" in said and "more than chance" not in said


def test_an_answer_says_which_figure_is_recorded_and_which_adjusted(chance):
    life = felt_life(chance, 700)
    bring(chance, life, "random", "headache")
    life.factors["cheese"] = life.factors.random.where(chance.random(len(life.factors)) < 0.8, 0)
    life.factors.loc[chance.random(len(life.factors)) < 0.1, "cheese"] = 1
    said = "\n".join(answer(estimates(life.metrics, life.factors, "cheese", "headache", roles_of(life))))
    assert re.search(
        r"As recorded, \*\*Headache\*\* on \*\*[34] in 10\*\* days after ..cheese.., against [12] in 10"
        r".* Adjusted for weekday, drift and random, the difference is \*\*.\d in 100 days.* could be chance",
        said,
    )


def test_a_painkiller_taken_when_one_feels_it_coming_is_no_trigger(chance):
    life = felt_life(chance, 400)
    life.factors["ibuprofen"] = life.metrics.headache.shift(-1).fillna(0)
    assert not [one for one in report_of(life).findings if one.metric == "headache"]


def test_the_weather_counts_on_its_own_day_and_a_weight_can_be_an_outcome(chance):
    life = felt_life(chance, 400)
    life.factors["pressure_fall"] = chance.normal(0, 4, 400)
    life.metrics = life.metrics[["headache"]].mask(life.factors.pressure_fall > 5, 1)
    life.metrics["weight"] = 80 + 2 * wander(chance, 400, 0.995) + chance.normal(0, 0.3, 400)
    life.metrics["weight"] += 0.4 * life.factors.random.shift(1)
    assert keys(report_of(life).findings) == {("pressure_fall", "headache", 0), ("random", "weight", 1)}


@pytest.mark.parametrize("name", ["workout", "trail_running", "padel"])
def test_that_a_workout_makes_steps_is_no_news(chance, name):
    life = simulated_life(chance, metric_count=4)
    life.factors = life.factors.rename(columns={"streak": name})
    life.plant(name, "steps", 0, 2.5)
    assert not analyse(life.metrics, life.factors, Roles(workouts=["padel"])).findings


def test_a_new_watch_is_not_taken_for_a_change(chance):
    life, bought = simulated_life(chance, habit_count=1, metric_count=1), date.fromordinal(FIRST_DAY + 90)
    life.metrics.loc[bought.toordinal() :] += 30
    assert before_and_after(life.metrics, "hrv", bought, Roles()).difference.low > 0
    assert not before_and_after(life.metrics, "hrv", bought, Roles(watch_changes=[bought])).difference
    periods = (Period.ending(bought + timedelta(days), 10) for days in (-20, 20))
    [compared] = compare_periods(life.metrics, *periods, Roles(watch_changes=[bought]))
    assert "The watch changed" in comparison_line(compared, 1)


@pytest.mark.parametrize(("gain", "least", "most"), [(0, 0, 3), (1, 40, 60)])
def test_a_remedy_that_is_started_at_the_worst_is_credited_only_if_it_works(gain, least, most):
    credited = 0
    for chance in chances(60):
        life = felt_life(chance)
        start = felt_lives.worst_moment(chance, -life.metrics.mood)
        life.metrics.loc[start.toordinal() :, "mood"] += gain
        credited += before_and_after(life.metrics, "mood", start, roles_of(life)).difference.low > 0
    assert least <= credited <= most


def test_a_verdict_that_differs_from_its_interval_says_why():
    borderline = Difference(effect=-9, low=-18, high=-0.2, p=0.045)
    assert verdict(borderline, 1) == "more than chance would explain"
    assert "leaves out zero, but that is common in one of 3 comparisons" in verdict(borderline, 3)
    assert verdict(Difference(effect=-9, low=-19, high=1, p=0.04), 1) == "could be chance"


def test_a_rating_of_sleep_belongs_to_the_night(chance):
    life = simulated_life(chance, 300, habit_count=1, metric_count=2)
    life.plant("random", "sleep_hours", 1, -1.5)
    life.metrics["sleep_quality"] = (life.metrics.sleep_hours - 4).round().clip(1, 5)
    report = report_of(life)
    assert keys(report.findings) == {("random", "sleep_hours", 1), ("random", "sleep_quality", 1)}
    assert "lower sleep quality that night" in report_text(report) and not report.same_day


def evening_drinker(chance, name, lags=(0,), sign=1):
    life = felt_life(chance, 300)
    drank = life.factors.random
    struck = sum(drank.shift(lag, fill_value=0) for lag in lags).clip(upper=1) == (sign > 0)
    mood = (6.5 + wander(chance, 300, 0.6) - 1.5 * struck).round()
    headache = chance.random(300) < np.where(struck, 0.6, 0.05)
    life.metrics = life.metrics[[]].assign(mood=mood, headache=headache * 1.0)
    life.factors = drank.to_frame(name)
    return life


@pytest.mark.parametrize("name", ["wine", "rotwein_gläser", "вино"])
def test_what_nobody_takes_as_a_remedy_is_found_within_the_day(chance, name):
    findings = report_of(evening_drinker(chance, name)).findings
    effects = {(one.metric, one.lag): one.effect for one in findings}
    assert effects == pytest.approx({("mood", 0): -1.5, ("headache", 0): 0.55}, abs=0.25)
    assert "either may lead to the other" in entry(findings[0])


def test_a_trigger_that_lasts_into_the_next_day_is_no_remedy(chance):
    found = keys(report_of(evening_drinker(chance, "wine", (0, 1))).findings)
    assert found >= {("wine", "headache", 0), ("wine", "headache", 1)}


def test_wine_that_is_shunned_on_bad_days_is_not_credited(chance):
    report = report_of(evening_drinker(chance, "wine", sign=-1))
    assert not report.findings and keys(report.same_day) == {("wine", "mood", 0), ("wine", "headache", 0)}


def test_a_drop_on_the_same_day_is_not_taken_for_a_rise_on_the_next():
    reports = [report_of(evening_drinker(chance, "meeting"), "mood") for chance in chances(20)]
    assert all(keys(report.same_day) == {("meeting", "mood", 0)} for report in reports)
    assert sum(bool(report.findings) for report in reports) <= 1


@pytest.mark.parametrize("name", ["topiramate", "amitriptyline", "propranolol", "schmerztablette", "my_meds"])
def test_a_medicine_is_known_by_its_name(name):
    assert is_medicine(name) and not any(map(is_medicine, ("meditation", "pillow", "wine", "climate")))
