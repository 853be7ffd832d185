import asyncio
import socket
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest

from services.errors import DaywardError, Unavailable
from services.health import influx as client
from services.life_context.section import Period
from tests.support.influx import PASSWORD, USER, free_port

TODAY = date(2027, 1, 15)
EVER = Period(date(2020, 1, 1), date(2030, 1, 1))
NOW = timedelta(0)


def ago(days):
    return TODAY - timedelta(days=days)


@pytest.fixture
def queries(monkeypatch):
    """The real requests, counted."""
    sent, query = [], client.Influx.query
    monkeypatch.setattr(client.Influx, "query", lambda self, *q: (sent.append(q), query(self, *q))[1])
    return sent


async def test_a_night_and_a_day_are_normalised_and_today_is_partial(influx, sync, health):
    influx.write_day(ago(1), steps=9000, stress=30)
    influx.write_day(TODAY, steps=250, hours=7, battery=81)
    influx.write_night(TODAY)
    influx.write_sync(influx.at(TODAY, "07:00"))
    await sync.refresh()
    assert health.days(EVER) == {
        ago(1): {"steps": 9000, "stress": 30, "resting_hr": 53, "body_battery": 78},
        TODAY: {
            "sleep_hours": 7.5,
            "sleep_score": 82,
            "hrv": 48,
            "resting_hr": 52,
            "body_battery": 81,
            "deep_sleep_hours": 1.5,
            "light_sleep_hours": 4.5,
            "rem_sleep_hours": 1.5,
            "awake_hours": 0.25,
        },
    }
    assert health.partial_days(EVER) == {TODAY: {"steps": 250}}
    assert sync.watch_synced_at == influx.at(TODAY, "07:00")


async def test_a_sync_before_bed_is_no_night(influx, sync, health):
    influx.write_day(TODAY, steps=40, hours=0.5, battery=None, bodyBatteryHighestValue=20)
    influx.write_sync(influx.at(TODAY, "00:30"))
    await sync.refresh()
    assert health.days(EVER) == {}


async def test_a_day_is_whole_only_after_an_upload_past_its_end(influx, sync, health):
    influx.write_day(ago(1), steps=4000, hours=18)
    influx.write_sync(influx.at(ago(1), "18:00"))
    await sync.refresh()
    assert health.partial_days(EVER) == {ago(1): {"steps": 4000, "stress": 30}}
    influx.write_sync(influx.at(TODAY, "08:00"))
    await sync.refresh(NOW)
    assert health.partial_days(EVER) == {}
    assert health.days(EVER)[ago(1)]["steps"] == 4000


async def test_copies_naps_and_negative_samples_do_not_count(influx, sync, health):
    day = ago(3)
    influx.write_day(day, steps=3000, stress=20, hours=12, device="Zold")
    influx.write_day(day, steps=9000, stress=20, hours=12)
    afternoon = [influx.at(day, "12:00") + timedelta(minutes=3 * n) for n in range(240)]
    levels = [80] * 120 + [-1, -2] * 60
    influx.write("StressIntraday", [(t, {"stressLevel": v}) for t, v in zip(afternoon, levels, strict=True)])
    influx.write_night(day, woke="03:00", hours=3, score=30, device="Zold")
    influx.write_night(day, woke="07:00", hours=7, score=None, hrv=0)
    influx.write_night(day, woke="15:00", hours=1)
    influx.write_night(ago(2), woke="15:00", hours=1)
    influx.write_sync(influx.at(TODAY))
    await sync.refresh()
    [(found, figures)] = health.days(EVER).items()
    assert (found, figures["steps"], figures["stress"], figures["sleep_hours"]) == (day, 9000, 40, 7)
    assert not {"hrv", "sleep_score"} & figures.keys()


async def test_fifteen_minutes_of_wear_is_not_a_calm_idle_day(influx, sync, health):
    influx.write_day(ago(2), steps=35, stress=5, hours=0.25, battery=None, restingHeartRate=None)
    influx.write_day(ago(3), steps=0, stress=-1, battery=None, restingHeartRate=0)
    influx.write_sync(influx.at(TODAY))
    await sync.refresh()
    assert health.days(EVER) == {}
    assert health.partial_days(EVER) == {ago(2): {"steps": 35}}


async def test_a_night_that_starts_after_midnight_carries_the_date_of_waking(influx, sync, health):
    saturday = date(2027, 1, 9)
    influx.write_day(saturday, zone="Europe/Athens", stress=None)
    influx.write_night(saturday, woke="08:10", hours=7.5, zone="Europe/Athens")
    await sync.refresh()
    assert list(health.days(EVER)) == [saturday]


async def test_waking_in_athens_and_sleeping_in_dublin_is_one_flagged_day(influx, sync, health):
    influx.write_day(ago(4), zone="Europe/Athens", stress=10)
    influx.write_day(ago(3), zone="Europe/Athens", steps=7000, stress=50, hours=26)
    influx.write_day(ago(2), zone="Europe/Dublin", stress=20)
    influx.write_night(ago(3), zone="Europe/Athens", hrv=41)
    influx.write_night(ago(2), zone="Europe/Dublin", hrv=42)
    influx.write_sync(influx.at(TODAY))
    await sync.refresh()
    days = health.days(EVER)
    assert {day: (values["stress"], values.get("hrv")) for day, values in days.items()} == {
        ago(4): (10, None),
        ago(3): (50, 41),
        ago(2): (20, 42),
    }
    assert health.factors(EVER) == {ago(4): {"time_zone_shift": 0}, ago(3): {"time_zone_shift": -2}}


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "Asia/Tokyo", "Asia/Kolkata", "Pacific/Honolulu"])
async def test_far_from_home_days_keep_the_watchs_dates(influx, sync, health, zone):
    influx.write_day(ago(5), zone=zone)
    influx.write_night(ago(5), woke="05:00", zone=zone)
    influx.write_sync(influx.at(TODAY))
    await sync.refresh()
    days = health.days(EVER)
    assert list(days) == [ago(5)]
    assert {"hrv", "steps", "stress"} <= days[ago(5)].keys()


async def test_every_day_is_backfilled_across_windows_and_summer_time(influx, sync, health):
    period = Period(date(2026, 10, 1), date(2026, 11, 30))
    for number, day in enumerate(period.days()):
        influx.write_day(day, steps=5000 + number, stress=10 + number)
    influx.write_sync(influx.at(TODAY))
    await sync.refresh()
    assert [(values["steps"], values["stress"]) for values in health.days(EVER).values()] == [
        (5000 + number, 10 + number) for number in range(61)
    ]
    assert all(values == {"time_zone_shift": 0} for values in health.factors(EVER).values())


async def test_only_what_changed_is_read_again_however_old(influx, sync_with, health, queries):
    influx.write_night(ago(200), hrv=30)
    influx.write_night(TODAY, hrv=40)
    await sync_with(influx.env).refresh()
    queries.clear()
    await sync_with(influx.env).refresh()
    assert len(queries) == 1

    influx.write_night(ago(900), hrv=20)
    influx.write_night(TODAY, hrv=41)
    queries.clear()
    await sync_with(influx.env).refresh()
    assert len(queries) == 3
    assert [values["hrv"] for values in health.days(EVER).values()] == [20, 30, 41]


async def test_callers_share_one_run_even_if_one_gives_up(influx, sync, health, queries, driven_time):
    influx.write_night(TODAY)
    impatient, *others = (asyncio.create_task(sync.refresh()) for _ in range(4))
    await asyncio.sleep(0)
    impatient.cancel()
    await asyncio.gather(*others)
    await sync.refresh()
    assert (len(queries), list(health.days(EVER))) == (2, [TODAY])
    driven_time.advance(minutes=10)
    await sync.refresh()
    assert len(queries) == 3


async def test_a_failure_is_remembered_and_then_recovered_from(influx, sync, queries, driven_time):
    influx.execute(f"DROP DATABASE {influx.name}")
    for _ in range(3):
        with pytest.raises(Unavailable, match="INFLUXDB_DATABASE"):
            await sync.refresh()
    assert len(queries) == 1
    influx.execute(f"CREATE DATABASE {influx.name}")
    influx.write_night(TODAY)
    driven_time.advance(minutes=2)
    await sync.refresh()
    assert sync.watch_synced_at == influx.at(TODAY, "06:30")


async def test_unconfigured_does_nothing(sync_with, queries):
    sync = sync_with({})
    await sync.refresh()
    assert (sync.configured, sync.watch_synced_at, queries) == (False, None, [])


async def test_check_reports_the_last_upload_and_takes_a_login_in_the_url(influx, sync_with):
    influx.write_night(TODAY)
    url = influx.url.replace("//", f"//{USER}:{PASSWORD.replace(' ', '%20')}@")
    report = await sync_with({"INFLUXDB_URL": url, "INFLUXDB_DATABASE": influx.name}).check()
    assert report == f"{influx.name} at {influx.url}; the watch synced 3 h ago"


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda url: {"INFLUXDB_PASSWORD": "hunter2"}, "INFLUXDB_PASSWORD"),
        (lambda url: {"INFLUXDB_DATABASE": "Other"}, "no database Other"),
        (lambda url: {"INFLUXDB_URL": f"http://me:hunter2@127.0.0.1:{free_port()}"}, "cannot be reached"),
        (lambda url: {"INFLUXDB_URL": f"{url}/grafana"}, "does not answer like InfluxDB"),
        (lambda url: {"INFLUXDB_URL": url.replace("http", "https")}, "No secure connection"),
        (lambda url: {}, "holds no Garmin data"),
    ],
)
async def test_check_says_how_to_mend_it_without_a_secret(influx, sync_with, change, advice):
    with pytest.raises(DaywardError, match=advice) as caught:
        await sync_with(influx.env | change(influx.url)).check()
    assert "hunter2" not in str(caught.value)


async def test_a_silent_server_is_given_up_on(sync_with, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        sync = sync_with({"INFLUXDB_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"})
        with pytest.raises(Unavailable, match="did not answer"):
            await sync.refresh()


def test_a_query_loads_neither_numpy_nor_pandas_and_leaves_them_importable(influx):
    script = f"""
import sys
from config import build_settings
from services.health.influx import Influx
import services.life_context.sources.health, services.health.daily_table
assert not {{"influxdb_client", "babel"}} & sys.modules.keys()
Influx(build_settings({influx.env!r})).query("SHOW MEASUREMENTS")
assert not {{"numpy", "pandas"}} & sys.modules.keys()
import numpy
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True)
    assert done.returncode == 0, done.stderr
