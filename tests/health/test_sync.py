import asyncio
import socket
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest

from config import build_settings
from services.core import Clock, DaywardError, Period, Unavailable
from services.health.garmin import influx as client
from services.health.history import HealthHistory
from services.health.sync import HealthSync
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
    influx.write_night(saturday, woke="08:10", hours=7.25, zone="Europe/Athens")
    await sync.refresh()
    assert list(health.days(EVER)) == [saturday]
    assert health.factors(EVER) == {date(2027, 1, 8): {"bedtime": 24.667}}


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
    assert health.factors(EVER) == {
        ago(4): {"time_zone_shift": 0, "bedtime": 22.75},
        ago(3): {"time_zone_shift": -2, "bedtime": 22.75},
    }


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
    await sync.backfill()
    assert [(values["steps"], values["stress"]) for values in health.days(EVER).values()] == [
        (5000 + number, 10 + number) for number in range(61)
    ]
    assert all(values == {"time_zone_shift": 0} for values in health.factors(EVER).values())


async def test_only_what_changed_is_read_again_however_old(influx, sync_with, health, queries):
    influx.write_night(ago(200), hrv=30)
    influx.write_night(TODAY, hrv=40)
    await sync_with(influx.env).refresh(period=EVER)
    queries.clear()
    await sync_with(influx.env).refresh(period=EVER)
    assert len(queries) == 1

    influx.write_night(ago(900), hrv=20)
    influx.write_night(TODAY, hrv=41)
    queries.clear()
    await sync_with(influx.env).refresh(period=EVER)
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
    report = sync_with({"INFLUXDB_URL": url, "INFLUXDB_DATABASE": influx.name}).feeds[0].source.check()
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
        sync_with(influx.env | change(influx.url)).feeds[0].source.check()
    assert "hunter2" not in str(caught.value)


async def test_a_silent_server_is_given_up_on(sync_with, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        sync = sync_with({"INFLUXDB_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"})
        with pytest.raises(Unavailable, match="did not answer"):
            await sync.refresh()


async def test_a_refresh_reads_the_recent_weeks_and_leaves_the_rest_to_the_backfill(influx, sync, health):
    influx.write_night(ago(200))
    influx.write_night(TODAY)
    await sync.refresh()
    assert (list(health.days(EVER)), sync.backfill_waiting) == ([TODAY], True)
    await sync.backfill()
    assert (list(health.days(EVER)), sync.backfill_waiting) == ([ago(200), TODAY], False)


async def test_intraday_series_arrive_without_codes_or_copies(influx, sync, health, queries):
    day = ago(2)
    one, two = influx.at(day, "01:00"), influx.at(day, "01:03")
    for measurement, field, values in [
        ("StressIntraday", "stressLevel", (21, -2)),
        ("HeartRateIntraday", "HeartRate", (55, 0)),
        ("BodyBatteryIntraday", "BodyBatteryLevel", (60, -1)),
        ("HRV_Intraday", "hrvValue", (44, 0)),
        ("StepsIntraday", "StepsCount", (12, -1)),
        ("BreathingRateIntraday", "BreathingRate", (13.5, -1.0)),
    ]:
        for device in ("Old", "New"):
            influx.write(measurement, [(one, {field: values[0]}), (two, {field: values[1]})], device)
    stages = [(one, {"SleepStageLevel": 0, "SleepStageSeconds": 180}), (two, {"SleepStageLevel": 0})]
    influx.write("SleepIntraday", stages)
    influx.write_sync(influx.at(TODAY))
    await sync.backfill()
    expected = {"stress": 21, "heart_rate": 55, "body_battery": 60, "hrv": 44, "steps": 12}
    for series, value in (expected | {"breathing_rate": 13.5, "sleep_stage": 0}).items():
        assert health.samples(series, influx.at(day), influx.at(TODAY)) == [(one, value)]
    queries.clear()
    await sync.backfill()
    assert all("sum(" in statements[-1] for statements in queries)


async def test_activities_are_counted_once_and_in_seconds_and_metres(influx, sync, health):
    start, later = influx.at(ago(2), "18:00"), influx.at(ago(1), "08:00")
    run = {"Activity_ID": 1, "activityName": "Tempo", "activityType": "running", "calories": 400.0}
    for device in ("Old", "New"):
        influx.write(
            "ActivitySummary", [(start, run | {"elapsedDuration": 1800.0, "distance": 5000.0})], device
        )
    end = {"Activity_ID": 1, "activityName": "END", "activityType": "No Activity"}
    bulk = run | {"Activity_ID": 2, "elapsedDuration": 3_600_000.0, "distance": 1_000_000.0}
    influx.write("ActivitySummary", [(start + timedelta(minutes=30), end), (later, bulk)])
    influx.write_sync(influx.at(TODAY))
    await sync.refresh()
    assert [(it.start, it.minutes, it.kind, it.figures) for it in health.activities(EVER)] == [
        (start, 30, "running", {"distance_km": 5, "calories": 400}),
        (later, 60, "running", {"distance_km": 10, "calories": 95.47}),
    ]


async def test_the_journals_zero_is_a_no_only_while_it_is_kept(influx, sync, health):
    for age, status, amount in [(20, 0, 0.0), (5, 1, 2.0), (4, 0, 0.0), (3, 1, 0.0)]:
        point = influx.at(ago(age), zone="UTC"), {"status": status, "value": amount}
        for device in ("Old", "New"):
            influx.write("LifestyleJournal", [point], device, behavior="Late Caffeine", category="LIFESTYLE")
    influx.write_sync(influx.at(TODAY))
    await sync.refresh()
    assert health.factors(EVER) == {ago(age): {"late_caffeine": n} for age, n in [(5, 2), (4, 0), (3, 1)]}


async def test_further_figures_keep_their_dates_west_of_greenwich(influx, db, driven_time):
    clock = Clock(db, "America/Denver", driven_time)
    health, day = HealthHistory(db, clock), ago(3)
    influx.write("VO2_Max", [(influx.at(day, zone="UTC"), {"VO2_max_value": 47.5})])
    influx.write("BodyComposition", [(influx.at(day, "21:00", "America/Denver"), {"weight": 71250.0})])
    influx.write("RacePredictions", [(influx.at(day, zone="UTC"), {"time5K": 1500})])
    influx.write_night(day, zone="America/Denver", avgSkinTempDeviationC=-0.4, averageRespirationValue=-1.0)
    await HealthSync(build_settings(influx.env), db, clock, health).refresh()
    figures = {"vo2_max": 47.5, "weight_kg": 71.25, "predicted_5k_minutes": 25}
    assert health.extras(EVER) == {day: figures | {"skin_temperature_change_c": -0.4}}


def test_a_query_does_not_load_pandas(influx):
    script = f"""
import sys
from config import build_settings
from services.health.garmin.influx import Influx
import services.health.adapters, services.health.daily_table
assert not {{"influxdb_client", "babel"}} & sys.modules.keys()
Influx(build_settings({influx.env!r})).query("SHOW MEASUREMENTS")
assert "pandas" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True)
    assert done.returncode == 0, done.stderr
