from datetime import date, timedelta
from random import Random

import pytest

from services.core import Period
from services.core.scheduler import Cause, Occurrence
from services.health.baseline import baselines_before
from services.health.figures import morning_figures
from services.health.history import Origin
from services.insights.wording import comparison_line
from tests.support.in_process import Owner

TODAY = date(2027, 1, 15)


def ago(days):
    return TODAY - timedelta(days=days)


def wear(health, origin, first, last, hrv, resting_hr):
    noise = Random(first).gauss
    days = {
        ago(age): {"hrv": hrv + noise(0, 2), "resting_hr": resting_hr + noise(0, 1)}
        for age in range(last, first + 1)
    }
    health.save(origin, days)


@pytest.fixture
def owner(tmp_path, driven_time):
    return Owner(tmp_path, driven_time)


async def alerts(app):
    return (await app.job("health_alerts").run(Occurrence(app.clock.now(), Cause.HAND))).summary


@pytest.mark.parametrize(("origin", "is_new"), [(Origin.OURA, True), (Origin.GARMIN_EXPORT, False)])
async def test_another_makers_level_makes_no_alert_and_no_mark(owner, origin, is_new):
    app = owner.app
    wear(app.health, Origin.GARMIN, 80, 4, hrv=60, resting_hr=50)
    wear(app.health, origin, 3, 0, hrv=35, resting_hr=60)
    figures = morning_figures(app.health, TODAY, app.clock.local(), None)
    assert app.health.watch_changes() == [ago(3)] * is_new
    assert (await alerts(app) == "Nothing stands out.") == is_new
    assert ("↓ low" not in figures) == ("New watch or source since Tue 12 Jan" in figures) == is_new


async def test_the_owner_can_announce_a_new_model_of_the_same_maker(owner):
    app = owner.app
    wear(app.health, Origin.GARMIN, 80, 4, hrv=60, resting_hr=50)
    wear(app.health, Origin.GARMIN, 3, 0, hrv=35, resting_hr=60)
    [receipt] = await owner.command("/new_watch 12 Jan")
    assert (app.health.watch_changes(), await alerts(app)) == ([ago(3)], "Nothing stands out.")
    await owner.tap(receipt, "Undo")
    assert "HRV is down" in await alerts(app)


async def test_the_owner_can_say_that_a_new_source_is_the_same_watch(owner):
    app = owner.app
    wear(app.health, Origin.TABLE, 80, 4, hrv=60, resting_hr=50)
    wear(app.health, Origin.INFLUXDB, 3, 0, hrv=35, resting_hr=60)
    [receipt] = await owner.command("/same_watch")
    assert app.health.watch_changes() == [] and "HRV is down" in await alerts(app)
    assert "one watch's already" in (await owner.command("/same_watch"))[-1].text
    await owner.tap(receipt, "Undo")
    assert app.health.watch_changes() == [ago(3)]


def test_the_new_watch_gets_a_baseline_of_its_own_and_a_filled_gap_is_no_change(health):
    wear(health, Origin.APPLE, 90, 10, hrv=60, resting_hr=50)
    wear(health, Origin.WHOOP, 50, 48, hrv=90, resting_hr=45)
    wear(health, Origin.OURA, 9, 0, hrv=35, resting_hr=60)
    assert health.watch_changes() == [ago(9)]
    assert baselines_before(health, ago(9)) == {}
    baseline = baselines_before(health, TODAY)["hrv"]
    assert (baseline.n, baseline.usual) == (9, pytest.approx(35, abs=2))


@pytest.mark.parametrize(("origin", "is_new"), [(Origin.OURA, True), (Origin.GARMIN_EXPORT, False)])
async def test_a_habit_that_starts_with_a_new_watch_is_no_finding(owner, origin, is_new):
    app = owner.app
    wear(app.health, Origin.GARMIN, 200, 101, hrv=40, resting_hr=50)
    wear(app.health, origin, 100, 0, hrv=70, resting_hr=50)
    app.health.save(Origin.TABLE, {}, {ago(age): {"magnesium": age <= 100} for age in range(201)})
    report = (await app.insights.refresh()).report
    assert not report.findings and bool(report.changed_once) != is_new
    periods = (Period.ending(ago(age), 20) for age in (101, 81))
    lines = " ".join(comparison_line(each, 1) for each in await app.insights.compare(*periods))
    assert ("The watch changed" in lines) == is_new
