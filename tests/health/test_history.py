from datetime import date

import pytest

from services.errors import DaywardError
from services.health.history import Origin
from services.life_context.section import Period

DAY, TODAY = date(2027, 1, 10), date(2027, 1, 15)
JANUARY = Period(date(2027, 1, 1), date(2027, 1, 31))


def test_saving_twice_changes_nothing(health):
    assert health.save(Origin.TABLE, {DAY: {"hrv": 44, "steps": 0}}, {DAY: {"wine": 1}}) == 3
    assert health.save(Origin.TABLE, {DAY: {"hrv": 44, "steps": 0}}, {DAY: {"wine": 1}}) == 0
    assert health.save(Origin.TABLE, {DAY: {"hrv": 45}}) == 1
    assert health.days(JANUARY) == {DAY: {"hrv": 45, "steps": 0}}
    assert health.factors(JANUARY) == {DAY: {"wine": 1}}


@pytest.mark.parametrize("order", [list(Origin), list(reversed(Origin))])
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
