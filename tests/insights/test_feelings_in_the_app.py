import json
import re
from datetime import date, timedelta

import pytest

from services.core.scheduler import Cause, Occurrence
from services.health.history import Origin
from services.insights.single_step import single_step
from services.insights.tables import WATCH_ONLY, Tables
from services.insights.wording import report_text
from services.insights.work import analyse
from tests.factors.conftest import write
from tests.insights.test_in_the_app import call, night_run
from tests.support.bot_process import Installation
from tests.support.felt_lives import bring, felt_life, lower
from tests.support.in_process import shown


@pytest.fixture
def sufferer(chance):
    life = felt_life(chance, 200)
    life.metrics = life.metrics[["mood", "headache"]].copy()
    names = {"random": "wine", "streak": "cheese", "weekend": "chocolate", "rare": "flight"}
    life.factors = life.factors[list(names)].rename(columns=names)
    lower(chance, life, "wine", share=0.9)
    bring(chance, life, "wine", "headache", 0.6)
    life.factors["blue_pill"] = life.metrics.headache.fillna(0) * (chance.random(200) < 0.8)
    return life


async def test_with_no_watch_a_trigger_is_announced(without_model, sufferer, store):
    store(without_model.app, sufferer)
    await night_run(without_model)
    [news] = without_model.delivered()
    assert re.search(r"Headache on \d+ in 10+ days after wine, against", shown(news))
    assert "lower mood the next day" in shown(news) and "pill" not in shown(news)


async def test_an_undecided_habit_is_offered_an_experiment_that_runs_to_a_verdict(
    without_model, sufferer, store
):
    owner, app = without_model, without_model.app
    store(app, sufferer)
    [listing] = await owner.command("/insights")
    assert re.search(r"Undecided, .*\(about \d+ more days\)", shown(listing))
    [chart] = await owner.tap(listing, "Wine · Headache")
    assert chart.file.data.startswith(b"\x89PNG")
    [question] = await owner.tap(listing, listing.buttons[-1][0].label)
    [plan] = await owner.tap(question, question.buttons[0][0].label)
    assert "Experiment: No " in shown(plan) and "the next day" in shown(plan)

    experiment = app.experiments.running()
    metric = experiment.metric
    after = {
        day + timedelta(1): {metric.name: metric.low + changed} for day, changed in experiment.plan.items()
    }
    app.health.save(Origin.TABLE, {}, after)
    owner.time.advance(days=len(after) + 2)
    await app.job("experiments").run(Occurrence(app.clock.now(), Cause.SCHEDULE))
    verdict = shown(owner.delivered()[-1])
    assert re.search(r"(was 1.0 points higher|came on 100 more days in 100) with the change", verdict)


async def test_questions_about_a_symptom(owner, model, sufferer, store):
    store(owner.app, sufferer)
    result, [chart] = await call(owner, model, "analyse_effect", factor="wine", metric="Headache")
    assert re.search(r"days after \*\*wine.*more than chance", result) and chart.data
    result, _ = await call(owner, model, "analyse_effect", factor="chocolate", metric="headache")
    assert re.search(r"Undecided: it takes about|Any effect the next day is under", result)
    result, _ = await call(owner, model, "analyse_effect", factor="wine", metric="gout")
    assert "Choose from" in result and "headache" in result
    months = {"first_from": "2026-12-01", "first_to": "2026-12-31", "second_from": "2026-11-01"}
    result, _ = await call(owner, model, "compare_periods", **months, second_to="2026-11-30")
    assert re.search(r"Headache: \d+ of \d+ days against", result) and "Mood: " in result


async def test_has_it_helped_since_i_started(owner, model, sufferer, store):
    sufferer.metrics.iloc[-60:, 0] += 2
    store(owner.app, sufferer)
    result, [chart] = await call(owner, model, "analyse_change", metric="mood", since="2026-11-17")
    assert re.search(r"the change is \+[12]\.\d points .*more than chance", result) and chart.data
    result, _ = await call(owner, model, "analyse_change", metric="mood", since="2027-01-12")
    assert "That takes 10 days since" in result


async def test_a_medicine_that_was_started_once_gets_the_before_and_after_answer(
    owner, model, sufferer, store
):
    sufferer.factors["preventive"] = [0.0] * 140 + [1.0] * 60
    store(owner.app, sufferer)
    as_factor, [chart] = await call(owner, model, "analyse_effect", factor="preventive", metric="headache")
    since = re.search(r"most days since (\S+) and on none before", as_factor)[1]
    assert since == "2026-11-17"
    as_change, _ = await call(owner, model, "analyse_change", metric="headache", since=since)
    assert as_factor.endswith(as_change) and chart.data


@pytest.mark.parametrize(
    ("doses", "step"),
    [
        ("0" * 20 + "1111101111" * 2, (21, True)),
        ("?" * 20 + "1" * 20, (21, True)),
        ("2" * 20 + "0" * 20, (21, False)),
        ("0" * 20 + "10" * 10, None),
        ("?" * 20 + "6789" * 5, None),
        ("1" * 40, None),
        ("0" * 15 + "1" * 10 + "0" * 15, None),
    ],
)
def test_which_factors_changed_once(doses, step):
    days = [date(2027, 1, 1) + timedelta(n) for n in range(len(doses))]
    factors = {day: {"pill": int(dose)} for day, dose in zip(days, doses, strict=True) if dose != "?"}
    found = single_step(Tables({day: {"hrv": 50} for day in days}, factors, WATCH_ONLY), "pill", "hrv")
    assert (found and (found.day.day, found.is_start)) == step


def test_what_began_once_is_no_finding(chance):
    days = [date(2026, 1, 1) + timedelta(n) for n in range(200)]
    factors = {day: {"pill": float(n >= 100 and n % 9 > 0)} for n, day in enumerate(days)}
    hrv = {day + timedelta(1): {"hrv": chance.normal(50 + 20 * factors[day]["pill"], 3)} for day in days}
    report = analyse(Tables(hrv, factors, WATCH_ONLY))
    assert not report.findings and "pill, but that began or ended only once" in report_text(report)


def test_the_command_line_takes_any_column_as_an_outcome(tmp_path, sufferer):
    table = sufferer.metrics.join(sufferer.factors).rename(columns={"headache": "Bad Knee"})
    table["stress"] = 6 - table.mood
    table.rename(index=date.fromordinal).to_csv(tmp_path / "diary.csv", index_label="date")
    installed = Installation(tmp_path)
    printed = installed.run("insights", "--outcome", "Bad Knee", "diary.csv", "--json").stdout
    effects = {
        (one["factor"], one["metric"], one["lag"]): one["effect"] for one in json.loads(printed)["findings"]
    }
    truths = {"mood": -0.9, "stress": 0.9, "bad_knee": 0.55}
    assert effects == {("wine", name, 1): pytest.approx(truth, abs=0.2) for name, truth in truths.items()}
    assert ("blue_pill", "bad_knee", 0) in {
        (one["factor"], one["metric"], one["lag"]) for one in json.loads(printed)["same_day"]
    }
    refused = installed.run("insights", "--outcome", "elbow", "diary.csv", check=False)
    assert refused.returncode == 1 and "diary.csv: There are no values named 'elbow'" in refused.stderr


async def test_with_no_watch_typed_sleep_is_a_factor_and_no_medicine_is_offered_for_a_test(
    without_model, chance
):
    note = "---\nmood: {}\nsleep: {}\nsteps: {}\ntopiramate: {}\n---\n"
    for day in range(-50, 15):
        hours, steps, taken = chance.integers(5, 10), chance.integers(3000, 9000), chance.random() < 0.15
        write(without_model, {day: note.format(hours - chance.integers(4), hours, steps, taken)})
    [listing] = await without_model.command("/insights")
    assert re.search(r"Sleep noted, each 1 more, goes with .* higher mood the next day", shown(listing))
    assert "steps noted" in shown(listing) and re.search("Undecided, .*topiramate", shown(listing))
    assert [row[0].label for row in listing.buttons] == ["Sleep noted · Mood"]
