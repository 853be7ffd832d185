import re
from datetime import timedelta
from random import Random

import numpy as np
import pytest

from services.core import DaywardError, Period
from services.experiments import statistics
from services.experiments.design import draw_schedule, pair_differences
from services.health.history import Origin
from services.health.metrics import METRICS
from tests.alerts import trials
from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.support.simulated_lives import simulated_life

JOB = "experiments"


async def start(owner):
    return await owner.app.experiments.start("key", "no coffee after noon", METRICS["sleep_hours"])


def sleep_through(owner, experiment, gain):
    """Each day's effect shows in the night after it."""
    random = Random(2)
    nights = {
        day + timedelta(1): {"sleep_hours": random.gauss(7 + gain * changed, 0.05)}
        for day, changed in experiment.plan.items()
    }
    owner.app.health.save(Origin.TABLE, nights)


async def test_an_experiment_runs_from_a_chat_message_to_a_verdict_in_the_vault(owner, live, run_at, model):
    live()
    call = ("start_experiment", {"change": "no coffee after noon", "outcome": "sleep_hours"})
    model.script(
        Reply(calls=[("search_tools", {"query": "test a habit"})]), Reply(calls=[call]), Reply("Fine.")
    )
    receipt, _ = await owner.say("Test no coffee after noon")
    assert "Sat 16 Jan to Mon 8 Feb, 24 days" in shown(receipt)

    experiment = owner.app.experiments.running()
    sleep_through(owner, experiment, gain=1)
    slipped = next(day for day, changed in experiment.plan.items() if changed)
    for day, changed in experiment.plan.items():
        [nudge] = await run_at(f"{day}T07:00", JOB)
        assert ("as usual" in shown(nudge)) is not changed
        assert await owner.tap(nudge, "Didn't" if day == slipped else "Kept to it")
        assert await run_at(f"{day}T08:00", JOB) == []
    [sealed] = await owner.command("/experiment")
    assert "interval" not in sealed.text and "11 kept, 1 not kept" in sealed.text
    assert not list(owner.vault.rglob("*coffee*"))

    [verdict] = await run_at("2027-02-09T07:00", JOB)
    gain = int(
        shown(verdict).partition("Sleep was ")[2].partition(" min longer with the change (95% interval")[0]
    )
    assert 55 <= gain <= 65
    assert "Days with the change: 11 kept, 1 not kept, 0 unanswered" in shown(verdict)
    assert verdict.file.data.startswith(b"\x89PNG")
    [note] = owner.vault.rglob("2027-01-16 no coffee after noon.md")
    assert (
        f"Sleep was {gain} min longer" in note.read_text()
        and f"| {slipped} | change | no |" in note.read_text()
    )
    assert owner.app.db.one("SELECT 1 FROM vault_uncommitted WHERE path LIKE '%coffee%'")
    assert await run_at("2027-02-09T08:00", JOB) == []


async def test_the_form_starts_one_without_a_model_and_stopping_gives_no_verdict(owner, live, run_at, model):
    live()
    await owner.command("/experiment")
    await owner.reply("a walk *after* dinner")
    [again] = await owner.reply("happiness")
    [plan] = await owner.tap(again, "HRV")
    assert "Experiment: a walk *after* dinner" in shown(plan)
    await run_at("2027-01-16T07:00", JOB)
    [nudge] = await run_at("2027-01-17T13:00", JOB)
    assert shown((await owner.tap(nudge, "Yesterday: didn't"))[0]) == "Noted for Sat 16 Jan: off the plan."
    await owner.tap((await owner.tap(plan, "Stop it"))[0], "Stop without a verdict")
    assert await run_at("2027-06-01T09:00", JOB) == []
    assert "is over" in (await owner.tap(nudge, "Kept to it"))[0].text
    assert not model.requests


async def test_starting_needs_recent_figures_and_no_other_experiment(owner, live):
    live(days=5)
    with pytest.raises(DaywardError, match="13 recent days of Sleep"):
        await start(owner)
    live()
    assert await start(owner) == await start(owner)
    with pytest.raises(DaywardError, match="Another experiment runs"):
        await owner.app.experiments.start("other", "tea", METRICS["hrv"])


async def test_a_verdict_waits_for_figures_and_its_note_for_the_vault(owner, live, run_at):
    live()
    await start(owner)
    assert await run_at("2027-02-12T07:00", JOB) == []
    assert await run_at("2027-02-13T07:00", JOB) == []
    away = owner.vault.rename(owner.vault.with_name("away"))
    [verdict] = await run_at("2027-02-16T07:00", JOB)
    assert "No result" in verdict.text
    away.rename(owner.vault)
    assert await run_at("2027-02-16T08:00", JOB) == []
    assert "No result" in next(owner.vault.rglob("*coffee*")).read_text()


@pytest.mark.parametrize("announced", [False, True])
async def test_a_change_of_watch_is_no_part_of_the_result(owner, live, run_at, announced):
    live()
    experiment = await start(owner)
    sleep_through(owner, experiment, gain=0)
    nights, health = experiment.outcome_period.days(), owner.app.health
    higher = {
        day: {"sleep_hours": it["sleep_hours"] + 2}
        for day, it in health.days(Period(nights[10], nights[-1])).items()
    }
    health.save(Origin.TABLE if announced else Origin.OURA, higher)
    if announced:
        health.announce_watch(nights[10])
    [verdict] = await run_at("2027-02-09T07:00", JOB)
    assert "From 5 of 6 pairs" in shown(verdict)
    assert abs(int(re.search(r"(\d+) min", shown(verdict))[1])) <= 5


def test_a_more_variable_owner_needs_a_longer_experiment():
    noise = np.random.default_rng(1).normal(size=120)
    steady, variable, wild = (statistics.size(list(50 + spread * noise), 2, 4.5) for spread in (2, 5, 20))
    assert steady[0] == 6 < variable[0] < wild[0] == 21
    assert variable[1] <= 4.5 < wild[1]


def test_each_pair_of_blocks_has_both_plans_in_a_random_order():
    schedule = draw_schedule(40, 2, Random(1))
    assert {schedule[at : at + 4] for at in range(0, 160, 4)} == {(1, 1, 0, 0), (0, 0, 1, 1)}


def test_a_pair_with_an_empty_block_is_left_out_and_the_interval_is_students():
    schedule = (1, 1, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0)
    assert pair_differences(schedule, [5, 7, 4, None, 1, 1, 4, 4, None, None, 9, 9], 2) == [2, 3]
    assert statistics.estimate([1, 2, 3]) == pytest.approx((2, -0.484, 4.484), abs=0.001)


def test_intervals_cover_the_truth_95_times_in_100():
    chance = np.random.default_rng(3)
    lives = [simulated_life(chance, 130, 1).metrics for _ in range(100)]
    results = [trials.experiment_trial(chance, life[name], 45) for life in lives * 3 for name in life]
    assert 0.93 <= np.mean([result[0] for result in results if result]) <= 0.97
