import random
from datetime import date, timedelta

import pytest

from services.health.baseline import baseline_of
from services.health.figures import has_last_night, morning_figures
from services.health.history import Origin
from services.health.metrics import METRICS

TODAY = date(2027, 1, 15)


def ago(days):
    return TODAY - timedelta(days=days)


@pytest.fixture
def figures(health, clock):
    return lambda synced_at=None: morning_figures(health, TODAY, clock.local(), synced_at)


def test_a_full_morning(health, clock, figures):
    usual = {"sleep_hours": 7.5, "hrv": 50, "resting_hr": 52, "steps": 9000, "stress": 30}
    health.save(Origin.GARMIN, {ago(age): usual for age in range(1, 30)} | {ago(9): usual | {"hrv": 200}})
    night = {"sleep_hours": 7.2, "deep_sleep_hours": 1.25, "awake_hours": 0.2, "sleep_score": 80}
    health.save(Origin.INFLUXDB, {TODAY: night | {"hrv": 36, "resting_hr": 58, "steps": 120}})
    assert has_last_night(health, TODAY)
    assert figures(clock.now() - timedelta(minutes=12)) == (
        "**Last night** (to Fri 15 Jan)\n"
        "- Sleep **7h 12m** (usual 7h 30m)\n"
        "- Stages: deep 1h 15m, awake 12m\n"
        "- Sleep score **80**\n"
        "- HRV **36 ms** ↓ low (usual 50, range 47–53)\n"
        "- Resting heart rate **58 bpm** ↑ high (usual 52, range 50–54)\n\n"
        "**Yesterday** (Thu 14 Jan)\n"
        "- Steps **9,000** (usual 9,000)\n"
        "- Stress **30** (usual 30)\n\n"
        "**7-day averages:** Sleep 7h 27m · HRV 48 ms · Steps 9,000\n\n"
        "_Watch synced 12 min ago._"
    )


def test_an_older_night_is_never_last_night(health, figures):
    health.save(Origin.TABLE, {ago(3): {"hrv": 44, "steps": 5000}, TODAY: {"steps": 80}})
    assert not has_last_night(health, TODAY)
    assert figures() == (
        "**Last night** has not arrived yet.\n\n"
        "**Latest night** (to Tue 12 Jan, 3 days ago)\n- HRV **44 ms**\n\n"
        "**Latest day** (Tue 12 Jan, 3 days ago)\n- Steps **5,000**"
    )


def test_a_figure_that_last_night_lacks_is_not_taken_from_the_night_before(health, figures):
    health.save(Origin.TABLE, {ago(1): {"hrv": 44}, TODAY: {"sleep_hours": 7}})
    assert figures() == "**Last night** (to Fri 15 Jan)\n- Sleep **7h 00m**"


def test_an_unfinished_yesterday_is_compared_with_nothing(health, figures):
    health.save(Origin.INFLUXDB, {ago(age): {"steps": 9000} for age in range(2, 20)})
    health.save(Origin.INFLUXDB, {ago(1): {"steps": 700}}, partial={ago(1)})
    assert "- Steps 700 (only part of the day)\n\n**7-day averages:** Steps 9,000 (6 of 7)" in figures()


def test_no_data_is_one_helpful_line(figures):
    assert figures() == ""


@pytest.mark.parametrize("days", [7, 14, 28])
def test_about_one_ordinary_night_in_twenty_is_marked(days):
    draw, marked = random.Random(days).gauss, 0
    for _ in range(2000):
        baseline = baseline_of(METRICS["hrv"], [draw(60, 10) for _ in range(days)])
        marked += not baseline.low <= draw(60, 10) <= baseline.high
    assert 0.03 < marked / 2000 < 0.08


def test_erratic_days_give_a_believable_range():
    sleep = baseline_of(METRICS["sleep_hours"], [3.2, 3.6, 4.5, 6.0, 6.3, 6.7, 6.9, 7.7, 8.7])
    assert (sleep.low, sleep.high) == pytest.approx((3.8, 8.8))
    assert baseline_of(METRICS["steps"], [2000, 3000, 5000, 9000, 12000, 14000, 20000]).low == 3000
