from datetime import UTC, date, datetime, timedelta

import pytest

from services.core import DaywardError, Period
from services.health.history import Origin
from services.health.readings import Activity, Readings

DAY, TODAY = date(2027, 1, 10), date(2027, 1, 15)
JANUARY = Period(date(2027, 1, 1), date(2027, 1, 31))


def test_saving_twice_changes_nothing(health):
    assert health.save(Origin.TABLE, {DAY: {"hrv": 44, "steps": 0}}, {DAY: {"wine": 1}}) == 3
    assert health.save(Origin.TABLE, {DAY: {"hrv": 44, "steps": 0}}, {DAY: {"wine": 1}}) == 0
    assert health.save(Origin.TABLE, {DAY: {"hrv": 45}}) == 1
    assert health.days(JANUARY) == {DAY: {"hrv": 45, "steps": 0}}
    assert health.factors(JANUARY) == {DAY: {"wine": 1}}


@pytest.mark.parametrize("order", [[Origin.INFLUXDB, Origin.TABLE], [Origin.TABLE, Origin.INFLUXDB]])
def test_the_watch_counts_and_the_table_fills_gaps_in_either_order(health, order):
    figures = {Origin.INFLUXDB: {"hrv": 50}, Origin.TABLE: {"hrv": 40, "steps": 900}}
    for origin in order:
        health.save(origin, {DAY: figures[origin]})
    assert health.days(JANUARY) == {DAY: {"hrv": 50, "steps": 900}}


def test_todays_steps_do_not_become_a_whole_day_at_midnight(health, driven_time):
    health.save(Origin.TABLE, {TODAY: {"hrv": 44, "steps": 300}})
    driven_time.advance(days=2)
    assert health.days(JANUARY) == {TODAY: {"hrv": 44}}
    assert health.partial_days(JANUARY) == {TODAY: {"steps": 300}}


def test_a_whole_day_beats_a_partial_one_from_any_origin(health):
    health.save(Origin.INFLUXDB, {DAY: {"steps": 300}}, partial={DAY})
    health.save(Origin.TABLE, {DAY: {"steps": 9000}})
    assert health.days(JANUARY) == {DAY: {"steps": 9000}}
    assert health.partial_days(JANUARY) == {}


@pytest.mark.parametrize("value", [0, float("nan")])
def test_an_impossible_value_stores_nothing(health, value):
    with pytest.raises(DaywardError, match="hrv of 2027-01-15"):
        health.save(Origin.TABLE, {DAY: {"hrv": 44}, TODAY: {"hrv": value}})
    assert health.latest(TODAY) is None


NOON = datetime(2027, 1, 10, 12, tzinfo=UTC)


def test_samples_merge_across_midnight_and_leave_out_codes(health):
    start = int(NOON.timestamp())
    first = Readings(samples={"stress": {start: 20, start + 180: -1, start + 86_400: 33.33}})
    second = Readings(samples={"stress": {start + 360: 0, start: 25}})
    assert [health.store(Origin.GARMIN, readings) for readings in (first, second, second)] == [2, 2, 0]
    found = health.samples("stress", NOON, NOON + timedelta(days=2))
    assert found == [(NOON, 25), (NOON + timedelta(minutes=6), 0), (NOON + timedelta(days=1), 33.33)]
    assert health.samples("stress", NOON, NOON + timedelta(minutes=6)) == found[:1]
    assert health.samples("heart_rate", NOON, NOON + timedelta(days=2)) == []


def test_a_sample_takes_under_two_bytes(health, db):
    beats = {int(NOON.timestamp()) + 120 * n: 50 + n * n % 61 for n in range(7200)}
    health.store(Origin.GARMIN, Readings(samples={"heart_rate": beats}))
    assert db.value("SELECT sum(length(packed)) FROM health_samples") < 2 * len(beats)


def test_a_workout_that_two_origins_have_is_listed_once(health):
    def workout(name, starts, lasts):
        start = NOON + timedelta(minutes=starts)
        return Activity(start, start + timedelta(minutes=lasts), name, "running", NOON.date())

    health.store(Origin.APPLE, Readings(activities=[workout("Running", -1, 30), workout("Later", 300, 20)]))
    health.store(Origin.GARMIN, Readings(activities=[workout("Tempo", 0, 30), workout("Stretch", 30, 1)]))
    assert [activity.name for activity in health.activities(JANUARY)] == ["Tempo", "Stretch", "Later"]
