import asyncio
import io
import json
import logging
import threading
import zipfile
from datetime import UTC, date, datetime, timedelta

import pytest

from services.core import Period, Unavailable
from services.health import export, sync
from tests.support.fake_garmin import CODE, EMAIL, KEY, PASSWORD, REFRESH_TOKEN, TOKEN_PATH

TODAY = date(2027, 1, 15)
EVER = Period(date(2020, 1, 1), date(2030, 1, 1))


def ago(days):
    return TODAY - timedelta(days=days)


async def connect(me, route="Key", answers=None):
    [question] = await me.command("/connect_garmin")
    said = await me.tap(question, route)
    for answer in answers or ([KEY] if route == "Key" else [EMAIL, PASSWORD]):
        said = await me.reply(answer)
    return said[-1].text


async def run_job(me):
    status = await me.app.scheduler.run_to_end("health_sync")
    me.delivered()
    assert not status.last_failed, status.last_result


def where_secrets_are(me, garmin, *texts):
    """The files that hold one, and "text" if one of the texts does."""
    secrets = [secret.encode() for secret in (KEY, PASSWORD, CODE, REFRESH_TOKEN, *garmin.tokens)]
    files = [file for file in me.app.settings.dayward_home.parent.rglob("*") if file.is_file()]
    contents = {file.name: file.read_bytes() for file in files} | {"text": " ".join(texts).encode()}
    return {name for name, content in contents.items() if any(secret in content for secret in secrets)}


@pytest.mark.parametrize("route", ["Key", "Login"])
async def test_connecting_needs_no_restart_and_brings_a_year(me, garmin, route):
    for age in range(1, 400):
        garmin.add_day(ago(age), steps=5000 + age)
        garmin.add_night(ago(age), hrv=20 + age % 50)
    garmin.add_day(TODAY, steps=250, until="07:00", worn=7)
    garmin.add_night(TODAY)
    assert not me.app.health_sync.configured
    assert "Garmin is connected" in await connect(me, route)
    assert me.app.health_sync.configured
    await me.app.scheduler.run_wanted()
    assert "Up to date with Garmin. The watch last synced 2 h ago." in me.delivered()[0].text

    days = me.app.health.days(EVER)
    assert [(days[ago(age)]["steps"], days[ago(age)]["hrv"]) for age in range(1, 366)] == [
        (5000 + age, 20 + age % 50) for age in range(1, 366)
    ]
    assert days[TODAY] == {
        "sleep_hours": 7.5,
        "sleep_score": 82,
        "hrv": 48,
        "resting_hr": 52,
        "body_battery": 80,
    }
    assert me.app.health.partial_days(EVER) == {TODAY: {"steps": 250}}
    factors = me.app.health.factors(Period(ago(360), ago(1))).values()
    assert [*factors] == [{"bedtime": pytest.approx(23, abs=1), "time_zone_shift": 0}] * 360
    assert len(garmin.requests) < 110

    garmin.requests.clear()
    await me.restart().health_sync.refresh(period=EVER)
    assert len(garmin.requests) <= 8


async def test_a_refresh_fetches_the_newest_weeks_and_a_question_its_own(me, garmin):
    for age in range(200):
        garmin.add_night(ago(age), hrv=20 + age)
    app = me.restart(GARMIN_PERSONAL_API_KEY=KEY)
    await app.health_sync.refresh()
    assert ago(70) < min(app.health.days(EVER)) <= ago(35)
    context = await app.life_context.fetch(Period(ago(127), ago(121)), ["health"])
    assert [day["hrv"] for day in context.as_json()["health"]["days"]] == [147, 146, 145, 144, 143, 142, 141]
    assert ago(199) not in app.health.days(EVER)
    await me.tick()
    assert len(app.health.days(EVER)) == 200


async def test_a_backfill_that_hangs_keeps_nobody_waiting(me, garmin, monkeypatch):
    garmin.add_night(TODAY)
    app, release = me.restart(GARMIN_PERSONAL_API_KEY=KEY), threading.Event()
    garmin.failing = lambda request: "2026-06" in request.path_qs and not release.wait(30)
    backfill = asyncio.create_task(app.health_sync.backfill())
    await asyncio.to_thread(garmin.wait_until, lambda: "2026-06" in "".join(garmin.requests))
    assert await app.health_sync.try_refresh(Period.ending(TODAY, 7)) is None
    monkeypatch.setattr(sync, "REFRESH_TIMEOUT_SECONDS", 0.05)
    assert "still being fetched" in await app.health_sync.try_refresh(EVER)
    release.set()
    await backfill


@pytest.mark.parametrize("route", ["Key", "Login"])
async def test_recorded_replies(me, garmin, test_data, route):
    garmin.load_recordings(test_data / "garmin-api")
    me.time.set(datetime(2026, 1, 9, 12, tzinfo=UTC))
    garmin.add_day(date(2025, 7, 7), zone="America/Mexico_City")
    for day in (date(2026, 1, 7), date(2025, 12, 18)):
        garmin.add_day(day, zone="America/Mexico_City")
    await connect(me, route)
    await run_job(me)
    health = me.app.health
    night = health.days(EVER)[date(2025, 7, 7)]
    assert (night["sleep_hours"], night["sleep_score"], night["rem_sleep_hours"]) == (6.7167, 83, 1.5167)
    assert health.factors(EVER)[date(2025, 7, 6)] == {"bedtime": 22.791}
    run = health.activities(EVER)[-1]
    assert (run.kind, run.start, round(run.minutes)) == (
        "trail_running",
        datetime(2026, 1, 8, 14, 10, 21, tzinfo=UTC),
        37,
    )
    assert (run.figures["distance_km"], run.figures["average_hr"]) == (4.26, 142)
    ever = datetime(2023, 1, 1, tzinfo=UTC), me.app.clock.now()
    assert health.samples("heart_rate", *ever)[0] == (datetime(2026, 1, 7, 6, tzinfo=UTC), 63)
    assert (
        bool(health.samples("stress", *ever))
        == bool(health.samples("body_battery", *ever))
        == (route == "Login")
    )

    me.time.set(datetime(2023, 7, 20, 20, tzinfo=UTC))
    await run_job(me)
    assert health.days(EVER)[date(2023, 7, 20)] == {"hrv": 42}
    assert health.samples("hrv", *ever)[0] == (datetime(2023, 7, 19, 5, 39, 48, tzinfo=UTC), 42)


async def test_travel_a_late_night_and_short_wear(me, garmin):
    garmin.add_day(ago(5), steps=35, stress=5, worn=0.25, zone="Europe/Athens")
    garmin.add_day(ago(4), zone="Europe/Athens")
    garmin.add_day(ago(3), zone="Europe/Athens")
    garmin.add_day(ago(2), zone="Europe/Dublin")
    garmin.add_night(ago(3), woke="08:10", zone="Europe/Athens")
    garmin.add_night(ago(2), zone="Europe/Dublin")
    app = me.restart(GARMIN_PERSONAL_API_KEY=KEY)
    await app.health_sync.refresh()
    assert app.health.partial_days(EVER)[ago(5)] == {"steps": 35}
    assert not {"steps", "stress"} & app.health.days(EVER)[ago(5)].keys()
    factors = app.health.factors(EVER)
    assert factors[ago(4)] == {"bedtime": 24.667, "time_zone_shift": 0}
    assert factors[ago(3)] == {"bedtime": 23, "time_zone_shift": -2}
    text = (await app.life_context.fetch(Period.ending(TODAY, 7), ["health"])).as_markdown(4000)
    assert "Factors 2027-01-11: bedtime 00:40" in text
    assert "The watch last synced 32 h ago" in text


async def test_a_watch_that_was_away_is_caught_up_with(me, garmin):
    garmin.add_day(ago(40), steps=300, until="09:00")
    app = me.restart(GARMIN_PERSONAL_API_KEY=KEY)
    await run_job(me)
    assert app.health.partial_days(EVER)[ago(40)]["steps"] == 300
    for age in range(1, 41):
        garmin.add_day(ago(age))
    await run_job(me)
    assert [values["steps"] for values in app.health.days(EVER).values()] == [9000] * 40


async def test_samples_come_a_few_days_at_a_time_with_the_journal(me, garmin):
    for age in range(1, 16):
        garmin.add_day(ago(age))
    garmin.replies[f"/lifestylelogging-service/dailyLog/{ago(14)}"] = {
        "dailyLogsReport": [
            {"name": "Alcohol", "logStatus": "YES", "details": [{"amount": 1}, {"amount": 2}]},
            {"name": "Late Meals", "logStatus": "NO"},
            {"name": "Sauna"},
        ]
    }
    garmin.failing = lambda request: "/hrv/2" in request.path and 404
    await connect(me, "Login")
    for days in (10, 15, 15):
        await run_job(me)
        assert sum("dailyHeartRate" in request for request in garmin.requests) == days
    assert me.app.health.factors(EVER)[ago(14)] == {"alcohol": 3, "late_meals": 0, "time_zone_shift": 0}


async def test_throttled_sign_ins_are_left_alone_for_hours_with_one_notice(me, garmin):
    garmin.add_night(TODAY)
    me.restart(GARMIN_PERSONAL_API_KEY=KEY)
    await run_job(me)
    me.time.advance(hours=24)
    garmin.requests.clear()
    garmin.failing = lambda request: 429
    notices = []
    for _ in range(48):
        app = me.restart()
        app.scheduler._jobs = {"health_sync": app.scheduler.job("health_sync")}
        notices += await me.tick()
        me.time.advance(minutes=30)
    assert garmin.requests == [TOKEN_PATH] * 4
    [notice] = notices
    assert "too many" in notice.text
    section = (await app.life_context.fetch(Period(TODAY, TODAY), ["health"])).as_json()["health"]
    assert (section["status"], section["days"][0]["hrv"]) == ("stale", 48)
    assert "It was last read 2 days ago." in section["cause"]

    garmin.failing = lambda request: None
    me.time.advance(hours=24)
    await run_job(me)


async def test_a_throttled_login_is_not_repeated_and_the_key_still_works(me, garmin):
    garmin.failing = lambda request: request.path.startswith(("/mobile", "/portal")) and 429
    assert "alone until Fri 12:30" in await connect(me, "Login")
    garmin.requests.clear()
    [refusal] = await me.command("/connect_garmin login")
    assert ("alone until Fri 12:30" in refusal.text, garmin.requests) == (True, [])
    assert "connected" in await connect(me)


async def test_wrong_answers_are_asked_for_again_and_only_tokens_are_kept(me, garmin):
    garmin.asks_for_code = True
    answers = [EMAIL, "wrong", EMAIL, PASSWORD, "000000", f"{CODE[:3]} {CODE[3:]}"]
    assert "connected" in await connect(me, "Login", answers)
    assert where_secrets_are(me, garmin) == {"garmin_tokens.json"}
    assert "connected" in await connect(me, "Key", ["two words", "not-the-right-key", KEY])
    assert where_secrets_are(me, garmin) == {"api_key", "bearer_token.json"}
    folder = me.app.settings.dayward_home / "garmin"
    assert {path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())} == {0o700, 0o600}

    assert "nothing has changed" in await connect(me, "Key", ["not-the-right-key"] * 3)
    await run_job(me)
    [answer] = await me.command("/disconnect_garmin")
    assert "disconnected" in answer.text
    assert (where_secrets_are(me, garmin), me.app.health_sync.configured) == (set(), False)


@pytest.mark.parametrize("route", ["Key", "Login"])
@pytest.mark.parametrize(("status", "says"), [(401, "/connect_garmin"), (429, "too many"), (503, "HTTP 503")])
async def test_a_failure_names_its_cause_and_no_secret(me, garmin, caplog, route, status, says):
    caplog.set_level(logging.DEBUG)
    await connect(me, route)
    garmin.failing = lambda request: status
    await me.app.scheduler.run_wanted()
    said = [message.text for message in me.delivered() + await me.command("/garmin_status")]
    assert [says in text for text in said] == [True, True]
    assert where_secrets_are(me, garmin, *said, caplog.text) <= {
        "api_key",
        "bearer_token.json",
        "garmin_tokens.json",
    }


@pytest.mark.parametrize("route", ["Key", "Login"])
async def test_a_revoked_token_is_renewed(me, garmin, route):
    garmin.add_night(TODAY)
    await connect(me, route)
    garmin.tokens.clear()
    await run_job(me)
    assert list(me.app.health.days(EVER)) == [TODAY]


async def test_a_new_key_ends_the_pause_of_an_expired_one(me, garmin):
    with pytest.raises(Unavailable, match="no longer accepts the key"):
        await me.restart(GARMIN_PERSONAL_API_KEY="an-expired-key").health_sync.refresh()
    garmin.add_day(ago(1))
    assert me.restart(GARMIN_PERSONAL_API_KEY=KEY).health_sync.feeds[0].source.check() == (
        "Garmin accepts the key; the watch synced 10 h ago"
    )
    [answer] = await me.command("/disconnect_garmin")
    assert "GARMIN_PERSONAL_API_KEY" in answer.text


async def test_one_source_failing_leaves_the_other_working(me, garmin, influx):
    influx.write_night(TODAY)
    garmin.replies["/usersummary-service/v2/dailysummaries"] = {"data": ["something new"]}
    app = me.restart(GARMIN_PERSONAL_API_KEY=KEY, **influx.env)
    [answer] = await me.command("/garmin_status")
    assert answer.text.splitlines() == [
        "**InfluxDB**: working. It was last read under a minute ago.",
        "**Garmin** (by key): ⚠️ Garmin answers in a form that I do not know. Upgrade Dayward."
        " It has never been read.",
        "**Watch:** synced 3 h ago",
        "**History:** 1 of the last 365 days, up to 2027-01-15",
    ]
    assert list(app.health.days(EVER)) == [TODAY]


@pytest.fixture
async def exported(me, garmin):
    for age in (60, 61, 2):
        garmin.add_day(ago(age), steps=1000 * age)
    garmin.activities = [
        {
            "activityName": "Hills | *hard*",
            "activityType": {"typeKey": "running"},
            "startTimeGMT": "2026-11-16 07:00:00",
            "startTimeLocal": "2026-11-16 08:00:00",
            "duration": 1800,
        }
    ]
    beats = {"heartRateValues": [[1794830400000, 61], [1794830520000, None]]}
    garmin.replies["/wellness-service/wellness/dailyHeartRate", str(ago(60))] = beats
    me.restart(GARMIN_PERSONAL_API_KEY=KEY)
    await run_job(me)

    async def in_form(form, days="2026-11-10 to 2026-11-16"):
        await me.command("/garmin_export")
        [question] = await me.reply(days)
        [answer] = await me.tap(question, form)
        return answer.file or answer.text

    return in_form


async def test_exports_hold_the_days_asked_for(exported):
    markdown = (await exported("Markdown")).data.decode()
    assert "| steps |  | 2 | 60500 | 60500 | 60000 | 61000 |" in markdown
    assert "| 2026-11-16 08:00 | Hills &#124; &#42;hard&#42; | running | 30 |" in markdown
    aggregated = json.loads((await exported("Aggregated JSON")).data)
    assert [(day["date"], day["hrv"]) for day in aggregated["days"]] == [
        ("2026-11-15", None),
        ("2026-11-16", None),
    ]
    assert aggregated["overview"]["steps"]["mean"] == 60500
    raw = json.loads((await exported("Raw JSON")).data)
    assert raw["samples"] == [
        {"date": "2026-11-16", "series": "heart_rate", "values": [["2026-11-16T12:00:00Z", 61]]}
    ]
    assert "no health data" in await exported("Markdown", "2020-01-01")


async def test_a_large_export_is_zipped(exported, monkeypatch):
    monkeypatch.setattr(export, "ZIPPED_FROM_BYTES", 100)
    file = await exported("Raw JSON", "365 days")
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    assert len(json.loads(archive.read(file.name.replace(".zip", ".json")))["days"]) == 3


async def test_the_model_sees_an_activitys_kind_but_not_its_name(me, exported):
    text = (await me.app.life_context.fetch(Period(ago(61), ago(60)), ["health"])).as_markdown(4000)
    assert "Activity 2026-11-16 08:00 CET: running, minutes 30" in text
    assert "Further figures 2026-11-16: body_battery_lowest 20, distance_km 7" in text
    assert "Hills" not in text


@pytest.mark.parametrize("typed", ["/connect_garmin {}", "/connect_garmin key {}", "/conect_garmin {}"])
async def test_a_secret_typed_after_the_command_is_erased(me, garmin, typed):
    [answer] = await me.command(typed.format(KEY))
    assert "kept" in answer.text
    assert me.app.dispatcher.holds_secret(typed.format(KEY))
    assert not me.app.dispatcher.holds_secret("/connect_garmin Login")
    assert where_secrets_are(me, garmin) == set()
