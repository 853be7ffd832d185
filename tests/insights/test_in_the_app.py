import json
import os
import pickle
import re
from datetime import datetime, timedelta
from typing import get_args

import numpy as np
import pytest

from bot.cli.demo import made_up_app, record_runs
from bot.features.health import HealthFeature
from bot.features.insights import InsightsFeature
from services.core import Period
from services.core.scheduler import Cause, NotYet, Occurrence
from services.demo.year import PLANTED
from services.health.history import Origin
from services.health.metrics import MAIN_METRICS, MetricName
from services.health.readings import EVER, Activity, Readings
from services.insights import work
from services.insights.differences import mean_response
from services.insights.effects import analyse
from services.insights.wording import sentence
from tests.support.bot_process import Installation
from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.support.simulated_lives import simulated_life


@pytest.fixture
def drinker(chance):
    life = simulated_life(chance, 200, habit_count=3, metric_count=3)
    life.metrics.iloc[-1] = [55, 7.2, 54]
    life.factors = life.factors.rename(columns={"random": "red_wine"})
    life.plant("red_wine", "hrv", 1, -1.2)
    return life


async def night_run(owner):
    app = owner.app
    return await app.job("nightly_insights").run(Occurrence(app.clock.now(), Cause.SCHEDULE))


async def call(owner, model, tool, **arguments):
    model.script(
        Reply(calls=[("search_tools", {"query": tool})]), Reply(calls=[(tool, arguments)]), Reply("So.")
    )
    messages = await owner.say("Have a look")
    return model.requests[-1].tool_results[-1], [message.file for message in messages if message.file]


async def test_ninety_days_of_noise_with_a_weekend_pattern_give_no_finding_and_no_message(
    without_model, chance, store
):
    life = simulated_life(chance, 90)
    life.metrics.iloc[-1] = life.metrics.median()
    life.metrics["hrv"] -= 8 * (np.arange(90) % 7 >= 5)
    store(without_model.app, life)
    await night_run(without_model)
    report = (await without_model.app.insights.current()).report
    assert report.tests > 100 and not report.findings
    assert not without_model.delivered()


async def test_a_finding_is_told_once_even_across_a_restart(without_model, drinker, store):
    store(without_model.app, drinker)
    await night_run(without_model)
    [message] = without_model.delivered()
    assert re.search(r"Red wine goes with [\d.]+ ms lower HRV that night", shown(message))
    assert "95% interval" in shown(message) and "as recorded" in shown(message)
    without_model.restart()
    await night_run(without_model)
    assert not without_model.delivered()


async def test_the_job_waits_for_last_night_but_not_for_ever(without_model, drinker, store):
    store(without_model.app, drinker)
    without_model.time.advance(days=1)
    app = without_model.app
    occurrence = Occurrence(app.clock.now(), Cause.SCHEDULE)
    assert isinstance(await app.job("nightly_insights").run(occurrence), NotYet)
    assert not without_model.delivered()
    without_model.time.advance(hours=6)
    await app.job("nightly_insights").run(occurrence)
    assert without_model.delivered()


async def test_an_unusual_night_is_told_with_its_likely_reason_at_most_weekly(without_model, drinker, store):
    drinker.metrics.iloc[-1, 0], drinker.factors.iloc[-2, 0] = 8, 1
    app = without_model.app
    store(app, drinker)
    await night_run(without_model)
    text = shown(without_model.delivered()[-1])
    assert "An unusual night" in text and "HRV 8 ms" in text and "It followed red wine" in text
    without_model.time.advance(days=1)
    app.health.save(Origin.TABLE, {app.clock.today(): {"hrv": 2}})
    await night_run(without_model)
    assert (await app.insights.current()).unusual and not without_model.delivered()


async def test_insights_lists_the_findings_and_opens_a_finding(owner, model, drinker, store):
    assert "need 28 more" in shown((await owner.command("/insights"))[0])
    store(owner.app, drinker)
    [listing] = await owner.command("/insights")
    assert "Red wine goes with" in shown(listing)
    [detail] = await owner.tap(listing, "Red wine · HRV")
    assert detail.file.data.startswith(b"\x89PNG") and "Days with it:" in shown(detail)
    assert "Spearman" in shown(detail) and not model.requests

    context = await owner.app.life_context.fetch(Period.ending(owner.app.clock.today(), 30), ["findings"])
    assert "Red wine goes with" in context.as_markdown(2000)
    assert json.loads(json.dumps(context.as_json()))["findings"]["findings"][0]["factor"] == "red_wine"


async def test_a_folder_that_becomes_private_takes_its_findings_with_it(without_model, drinker, store):
    owner, today = without_model, without_model.app.clock.today()
    for folder in (".obsidian", "Diary"):
        (owner.vault / folder).mkdir()
    (owner.vault / ".obsidian/daily-notes.json").write_text('{"folder": "Diary"}')
    for age, drank in enumerate(drinker.factors.pop("red_wine")[::-1]):
        (owner.vault / f"Diary/{today - timedelta(days=age)}.md").write_text("A day. " + "#gin" * int(drank))
    store(owner.app, drinker)
    await owner.app.insights.refresh()

    async def context(app):
        return (await app.life_context.fetch(Period(today, today), ["findings"])).as_markdown(2000)

    assert "Gin goes with" in await context(owner.restart())
    assert "Gin" not in await context(owner.restart(PRIVATE_FOLDERS="Diary"))


async def test_findings_follow_their_data(without_model, drinker, store, monkeypatch):
    async def listed():
        return shown((await without_model.command("/insights"))[0])

    app, today, wine = without_model.app, without_model.app.clock.today(), drinker.factors.pop("red_wine")
    store(app, drinker)
    assert "Nothing stands out" in await listed()
    for age, drank in enumerate(wine[::-1]):
        app.notes.append(f"day {age}", "#gin" if drank else "Quiet.", app.clock.now() - timedelta(days=age))
    assert "Gin goes with" in await listed()
    with monkeypatch.context() as patched:
        patched.delattr(work, "nightly")
        app.health.save(Origin.TABLE, {today: {"hrv": 50}})
        assert "Gin goes with" in await listed()
    drinker.metrics["hrv"] = drinker.metrics.hrv.mask(drinker.metrics.hrv.notna(), 50 + np.arange(200) % 2)
    store(app, drinker)
    assert "Nothing stands out" in await listed()


async def test_a_history_that_ended_years_ago_is_analysed(without_model, drinker, store):
    store(without_model.app, drinker)
    without_model.time.advance(days=6 * 365)
    assert "Red wine goes with" in shown((await without_model.command("/insights"))[0])


def test_no_result_would_load_numpy_into_the_bot(without_model, drinker, store):
    drinker.metrics.iloc[-1, 0] = 8
    store(without_model.app, drinker)
    tables, today = without_model.app.insights.tables(), without_model.app.clock.today()
    results = [
        work.nightly(tables, today),
        work.estimates(tables, "red_wine", "hrv"),
        work.compare_periods(tables, Period.ending(today, 10), Period.ending(today - timedelta(50), 10)),
        work.before_and_after(tables, "hrv", today - timedelta(50)),
        mean_response([1, 2, 3, 4, 5]),
    ]
    assert all(results) and results[0].unusual and b"numpy" not in pickle.dumps(results)


def test_every_main_metric_can_be_asked_about_and_worded(drinker):
    assert get_args(MetricName) == tuple(metric.name for metric in MAIN_METRICS)
    finding = analyse(drinker.metrics, drinker.factors).findings[0]
    said = {sentence(finding.model_copy(update={"outcome": metric})) for metric in MAIN_METRICS}
    assert len(said) == len(MAIN_METRICS)


async def test_stress_during_a_meeting_in_the_calendar(owner, model, chance, tmp_path):
    def weekly(title, start):
        when = f"DTSTART:{start}\nDURATION:PT1H\nRRULE:FREQ=WEEKLY"
        return f"BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\n{when}\nEND:VEVENT\n"

    events = weekly("Run-through", "20261104T100000") + weekly("Brunch", "20261105T100000")
    (tmp_path / "work.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n")
    app, readings = owner.restart(CALENDARS=str(tmp_path / "work.ics")), Readings()
    for day in Period.ending(app.clock.today(), 80).days():
        start, level = int(app.clock.start_of(day).timestamp()) + 36_000, chance.normal(40, 4)
        for minute in range(0, 60, 10):
            readings.samples["stress"][start + 60 * minute] = level + 20 * (day.weekday() == 2)
    app.health.store(Origin.TABLE, readings)
    result, _ = await call(owner, model, "analyse_event_response", event="run")
    assert "11 in the calendar" in result and "always falls on one weekday" in result
    assert re.search(r"During: \+(1[7-9]|2[0-3])\.\d .*more than chance", result)


async def test_does_wine_affect_my_hrv(owner, model, drinker, store):
    store(owner.app, drinker)
    result, [chart] = await call(owner, model, "analyse_effect", factor="Red Wine", metric="hrv")
    assert re.search(r"HRV that night: 46 ms with .* difference is \*\*−.*more than chance", result)
    assert re.search(r"night after next.*could be chance", result) and chart.name.endswith(".png")
    result, _ = await call(owner, model, "analyse_effect", factor="beer", metric="hrv")
    assert "The factors are: red_wine, streak, weekend" in result


async def test_two_periods_are_compared(owner, model, drinker, store):
    drinker.metrics.iloc[-10:, 0] += 30
    store(owner.app, drinker)
    retreat = {"first_from": "2027-01-06", "first_to": "2027-01-15"}
    trip = {"second_from": "2026-10-01", "second_to": "2026-10-14"}
    result, [chart] = await call(owner, model, "compare_periods", **retreat, **trip)
    assert re.search(r"HRV: .*\+\d\d ms.*more than chance", result)
    assert re.search(r"Sleep: .*could be chance", result) and chart.data


async def test_stress_during_a_recurring_activity(owner, model, chance):
    readings, clock = Readings(), owner.app.clock
    for day in Period.ending(clock.today() - timedelta(days=1), 70).days():
        start, yoga = clock.from_wall(datetime.fromisoformat(f"{day}T18:00")), day.weekday() == 2
        readings.activities += [Activity(start, start + timedelta(hours=1), "Flow", "yoga", day)] * yoga
        level = chance.normal(40, 4)
        for minute in range(0, 180, 10):
            readings.samples["stress"][int(start.timestamp()) + 60 * minute] = level - 15 * (
                yoga and minute < 60
            )
    owner.app.health.store(Origin.TABLE, readings)
    result, _ = await call(owner, model, "analyse_event_response", event="Yoga")
    assert re.search(r"During: -1[2-8]\.\d .*10 occurrences\): more than chance", result)
    assert re.search(r"hours after: [-+][0-3]\.\d ", result)


def test_the_command_line_reads_each_file_apart_and_imports_none(tmp_path, drinker, chance):
    installed = Installation(tmp_path)
    (tmp_path / "wine.csv").write_text(drinker.table())
    (tmp_path / "bad.csv").write_text("no,dates\n1,2\n")
    (tmp_path / "noise.csv").write_text(simulated_life(chance).table())
    done = installed.run("insights", "./wine.csv", "bad.csv", "noise.csv", "--json", check=False)
    wine, noise = map(json.loads, done.stdout.splitlines())
    [finding] = wine["findings"]
    assert list(finding) == ["factor", "metric", "lag", "effect", "low", "high", "n", "q"]
    assert (wine["file"], finding["factor"], finding["metric"], finding["lag"]) == (
        "./wine.csv",
        "red_wine",
        "hrv",
        1,
    )
    assert noise == {"file": "noise.csv", "findings": []}
    assert done.returncode == 1 and "bad.csv" in done.stderr

    assert json.loads(installed.run("insights", "--json").stdout) == {"file": None, "findings": []}
    installed.run("import", "wine.csv")
    assert "Red wine goes with" in installed.run("insights").stdout


def test_the_demos_runs_have_distances_and_add_no_factor(tmp_path, driven_time):
    app = made_up_app(str(tmp_path), False, driven_time)
    insights = app.feature(InsightsFeature).insights
    before = insights.tables()
    record_runs(app)
    runs = app.feature(HealthFeature).health.activities(EVER)
    assert [run.day for run in runs] == [day for day, habits in before.factors.items() if habits.get("run")]
    assert len(runs) > 100 and all(5 < run.figures["distance_km"] < 10 for run in runs)
    assert (insights.tables().factors, insights.tables().metrics) == (before.factors, before.metrics)


def test_the_demo_finds_what_was_planted_and_leaves_the_owners_calendar_alone(tmp_path):
    installed, osascript = Installation(tmp_path), tmp_path / "bin" / "osascript"
    osascript.parent.mkdir(exist_ok=True)
    osascript.write_text(f"#!/bin/sh\ntouch '{tmp_path}/asked'\n")
    osascript.chmod(0o755)
    installed.settings["PATH"] = f"{osascript.parent}:{os.environ['PATH']}"
    printed = installed.run("demo").stdout
    assert "Lunch with Sam" in printed and not (tmp_path / "asked").exists()
    assert f"Found {len(PLANTED)} of {len(PLANTED)} planted effects" in printed
    assert "higher mood the next day" in printed and "days after wine" in printed
    assert "Nothing was found for: cheese, meditation" in printed
