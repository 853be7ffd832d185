from datetime import date, datetime, timedelta

import numpy as np
import pytest

from services.health.history import Origin
from services.health.readings import Activity, Readings
from tests.alerts import trials
from tests.support.in_process import shown
from tests.support.simulated_lives import real_people, simulated_life

JOB, MORNING = "health_alerts", "2027-01-15T09:35"


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        (
            {"hrv": [42, 40, 41]},
            "HRV is down · medium priority\nYour HRV has been down for three nights: 42, 40",
        ),
        ({"hrv": [53, 49, 42]}, "53, 49 and 42 ms, against your usual 5"),
        ({"hrv": [33, 30, 31]}, "HRV is down · high priority"),
        ({"resting_hr": [58, 59]}, "58 and 59 bpm on the last two days, against your usual 52 bpm"),
        ({"resting_hr": [66]}, "66 bpm today"),
        ({"sleep_hours": [5.5, 5, 5.4]}, "last 3 recorded nights: 5h 18m a night"),
        ({"sleep_hours": [6.2] * 7}, "last 7 recorded nights: 6h 12m a night"),
        ({"stress": [62, 30]}, "Your stress averaged 62 yesterday"),
    ],
)
async def test_an_episode_is_told_with_priority_and_reason_and_no_model(
    owner, live, run_at, model, figures, expected
):
    live(**figures)
    [alert] = await run_at(MORNING, JOB)
    assert expected in shown(alert)
    assert [button.label for row in alert.buttons for button in row] == ["Mute"]
    [log] = owner.vault.rglob("2027-01-15_ai_log.md")
    assert alert.text in log.read_text()
    assert not model.requests


@pytest.mark.parametrize(
    "figures",
    [
        {},
        {"hrv": [56, 55, 54]},
        {"hrv": [55, 56, 30]},
        {"hrv": [35, 35, 54]},
        {"resting_hr": [52, 57]},
        {"sleep_hours": [7.5, 7.4, 2]},
        {"hrv": [40, 40, 40], "days": 12},
        {"hrv": [40, 40, 40], "resting_hr": [70, 70], "last": date(2027, 1, 12)},
        {"hrv": [40, 40, 40], "last": date(2025, 6, 1)},
    ],
)
async def test_trifles_short_histories_and_old_data_raise_nothing(live, run_at, figures):
    live(**figures)
    assert await run_at(MORNING, JOB) == []


async def test_an_episode_is_one_message_across_days_and_restarts_and_the_next_is_told(owner, live, run_at):
    live(hrv=[40, 40, 40])
    told = []
    for offset, hrv in enumerate([40, 39, 41, 54, 40, 38, 40, *[55] * 10, 33, 34, 33, 32]):
        day = date(2027, 1, 15) + timedelta(offset)
        owner.time.set(f"{day}T09:00+01:00")
        owner.restart().health.save(Origin.TABLE, {day: {"hrv": hrv}})
        for time in ("09:35", "15:05"):
            told += [day for _ in await run_at(f"{day}T{time}", JOB)]
    assert told == [date(2027, 1, 15), date(2027, 2, 3)]


async def test_rules_that_start_together_share_a_message_and_are_muted_apart(owner, live, run_at):
    live(hrv=[40] * 3, resting_hr=[60, 60])
    [alert] = await run_at(MORNING, JOB)
    [muted] = await owner.tap(alert, "Mute: HRV is down")
    assert "🔕 HRV is down" in shown((await owner.command("/alerts"))[0])
    owner.time.advance(days=70)
    live(hrv=[40] * 3, resting_hr=[60, 60])
    [later] = await run_at("2027-03-26T10:35", JOB)
    assert "Resting heart rate" in later.text and "HRV" not in later.text
    await owner.tap(muted, "Unmute")
    assert not owner.app.alerts.is_muted("hrv_falling")


async def test_an_alert_waits_for_the_end_of_quiet_hours(owner, live, run_at):
    live(hrv=[40] * 3)
    assert await run_at("2027-01-15T23:05", JOB) == []
    assert await run_at("2027-01-16T06:35", JOB) == []
    assert len(await run_at("2027-01-16T07:05", JOB)) == 1


@pytest.mark.parametrize(
    ("workout", "time", "alerts"), [(False, "15:05", 1), (True, "15:05", 0), (False, "19:05", 0)]
)
async def test_a_stress_spike_is_told_while_it_is_news_unless_a_workout_explains_it(
    owner, run_at, workout, time, alerts
):
    end, readings = datetime.fromisoformat("2027-01-15T15:00+01:00"), Readings()
    for minutes in range(3, 20 * 1440, 3):
        readings.samples["stress"][int(end.timestamp()) - 60 * minutes] = (
            85 if minutes <= 60 else 25 + minutes % 7
        )
    if workout:
        start = end - timedelta(hours=2)
        readings.activities.append(Activity(start, start + timedelta(hours=1), "Run", "running", end.date()))
    owner.app.health.store(Origin.INFLUXDB, readings)
    messages = await run_at(f"2027-01-15T{time}", JOB)
    assert ["averaged 85 from 14:00 to 15:00" in message.text for message in messages] == [True] * alerts


async def test_a_silent_watch_is_told_once_and_only_while_its_source_answers(owner, run_at, influx):
    influx.write_night(date(2027, 1, 13))
    influx.write_sync(influx.at(date(2027, 1, 13), "08:00"))
    await owner.restart(**influx.env).health_sync.refresh()
    assert await run_at("2027-01-15T13:05", JOB) == []  # the source was last read hours ago
    told = []
    for moment in ("2027-01-15T13:35", "2027-01-16T13:35"):
        owner.time.set(f"{moment}+01:00")
        await owner.app.health_sync.refresh()
        told += await run_at(moment, JOB)
    assert ["last synced 2 days ago, on Wednesday at 08:00" in alert.text for alert in told] == [True]


def false_alerts(histories):
    return sum(rate for name, rate in trials.monthly_alerts(histories).items() if name != "watch_silent")


def test_stable_lives_raise_under_one_alert_a_month():
    chance = np.random.default_rng(5)
    lives = [trials.days_of(simulated_life(chance, 240, 1).metrics) for _ in range(8)]
    assert false_alerts([(days, trials.stress_hours(chance, days)) for days in lives]) < 1


def test_real_histories_raise_under_one_alert_a_month(test_data):
    assert false_alerts([(trials.days_of(table), None) for table in real_people(test_data)]) < 1
