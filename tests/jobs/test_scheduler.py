import asyncio
from datetime import date, timedelta

import pytest

from config import build_settings
from services.core import Trust, Unavailable
from services.core.outbox import Message, Urgency
from services.core.scheduler import Done, Job, Scheduler
from services.health.history import Origin
from services.work.items import WorkItem
from tests.support.app import App
from tests.support.fake_model import Reply
from tests.support.features import has
from tests.support.in_process import Owner, saves_each_message, shown

TODAY = date(2027, 1, 16)


def with_job(owner, cron, run, **declared):
    app = owner.app
    job = Job(name="job", title="Job", description="", cron=cron, run=run, **declared)
    app.scheduler = Scheduler(
        lambda: [job], app.settings, app.db, app.clock, app.outbox, app.outages, app.events
    )


async def wall_times(owner, cron, start, hours):
    runs = []

    async def run(occurrence):
        runs.append(f"{owner.app.clock.local():%d %H:%M%z}")
        return Done("ran")

    owner.time.set(start)
    with_job(owner, cron, run)
    for _ in range(hours * 4):
        await owner.tick()
        owner.time.advance(minutes=15)
    return runs


async def test_a_daily_job_keeps_its_local_time_across_the_spring_change(owner):
    runs = await wall_times(owner, "15 7 * * *", "2027-03-27T00:00+01:00", 70)
    assert runs == ["27 07:15+0100", "28 07:15+0200", "29 07:15+0200"]


@pytest.mark.parametrize(
    ("start", "expected"),
    [("2027-10-31T00:00+02:00", ["31 02:30+0200"]), ("2027-03-28T00:00+01:00", ["28 03:00+0200"])],
)
async def test_a_job_inside_the_changing_hour_runs_once(owner, start, expected):
    assert await wall_times(owner, "30 2 * * *", start, 8) == expected


async def test_downtime_gives_one_catch_up_for_the_latest_occurrence_and_runs_never_overlap(owner):
    occurrences, release = [], asyncio.Event()

    async def run(occurrence):
        occurrences.append(f"{owner.app.clock.local(occurrence.at):%H:%M}")
        await release.wait()
        return Done("ran")

    with_job(owner, "0 * * * *", run)
    await owner.tick()
    owner.time.advance(hours=6)
    [running] = owner.app.scheduler.tick()
    await asyncio.sleep(0)
    assert owner.app.scheduler.tick() == []
    release.set()
    await running
    await owner.tick()
    assert occurrences == ["15:00"]


async def test_a_lasting_failure_is_reported_once(owner):
    async def run(occurrence):
        raise Unavailable("The remote is down.")

    with_job(owner, "*/10 * * * *", run, tell_after=timedelta(minutes=30))
    told = []
    for _ in range(60):
        told.append(len(await owner.tick()))
        owner.time.advance(minutes=10)
    assert told.index(1) == 4 and sum(told) == 1
    assert owner.app.scheduler.status("job").last_failed


async def test_notices_wait_for_quiet_hours_and_expire_but_replies_always_go(owner):
    owner.time.set("2027-01-15T23:00+01:00")
    soon = owner.app.clock.now() + timedelta(hours=1)
    owner.app.outbox.put(Message("notice", urgency=Urgency.NOTICE))
    owner.app.outbox.put(Message("stale", urgency=Urgency.NOTICE, expires_at=soon))
    owner.app.outbox.put(Message("reply"))
    assert [message.text for message in owner.delivered()] == ["reply"]
    owner.time.advance(hours=8)
    assert [message.text for message in owner.delivered()] == ["notice"]


async def morning(owner, wall):
    owner.time.set(f"{TODAY}T{wall}+01:00")
    return await owner.tick()


def save_nights(owner, last):
    nights = {last - timedelta(days=back): {"hrv": 60 + back % 3, "sleep_hours": 7} for back in range(1, 29)}
    owner.app.health.save(Origin.TABLE, nights | {last: {"hrv": 41, "sleep_hours": 6}})


async def test_the_briefing_comes_once_with_figures_from_code_and_a_reading_from_the_model(owner, model):
    await owner.tick()
    save_nights(owner, TODAY)
    owner.app.notes.append("key", "Wine with dinner.", owner.app.clock.now())
    model.respond = lambda request: Reply("Take it easy.")
    assert await morning(owner, "06:59") == []
    [briefing] = await morning(owner, "07:00")
    assert "HRV 41 ms" in shown(briefing) and "usual 61" in shown(briefing)
    assert (
        briefing.text.endswith("Take it easy.") and "Wine with dinner." in model.requests[-1].last_user_text
    )
    assert "Take it easy." in next(owner.vault.rglob(f"{TODAY}_ai_log.md")).read_text()
    owner.restart()
    assert await morning(owner, "07:20") == []
    await owner.say("Why?")
    assert "Take it easy." in model.requests[-1].messages[2]["content"]


async def test_the_briefing_falls_back_to_its_figures_when_the_model_fails(owner, model):
    await owner.tick()
    save_nights(owner, TODAY)
    model.respond = lambda request: Reply(status=429)
    [briefing] = await morning(owner, "07:00")
    assert "HRV 41 ms" in shown(briefing) and "No reading today" in briefing.text


@pytest.mark.parametrize("waiting", ["nothing", "ticket", *["draft"] * has("twin")])
async def test_the_briefing_carries_todays_reminders_and_what_waits_at_work(owner, model, waiting):
    app = owner.restart(
        MATRIX_URL=model.url,
        JIRA_URL=model.url,
        JIRA_API_TOKEN="jira-token",
        LLM_MODEL=None,
        LLM_BASE_URL=None,
    )
    for typed in ("/remind tomorrow 14:00 dentist", "/remind 10 April tyres", "/tasks milk"):
        await owner.command(typed)
    if waiting == "ticket":
        ticket = {"key": "PAY-1", "stamp": "1", "url": "", "status": "To Do", "text": "", "audience": ""}
        app.work_items.put(
            "jira", WorkItem(**ticket, title="Refunds", updated=app.clock.now(), duty="ticket")
        )
    if waiting == "draft":
        app.db.execute(
            """INSERT INTO work_drafts VALUES (1, 'key', '!room', 'Ana', 'Ana', 'Is it out?', 'Yes.', '[]',
               0.5, '', '', '[]', 0, ?, 'waiting', 0, 0, '')""",
            app.clock.now().timestamp(),
        )
    owner.time.set(f"{TODAY}T07:00+01:00")
    await app.scheduler.run_to_end("morning_briefing")
    [briefing] = owner.delivered()
    text = shown(briefing)
    assert "Today: 14:00 dentist" in text and "Tasks: milk" in text and "tyres" not in text
    assert ("PAY-1 Refunds (To Do)" in text) == (waiting == "ticket")
    assert ("Draft for Ana: Is it out?" in text) == (waiting == "draft")
    assert briefing.trust is (Trust.OWNER if waiting == "nothing" else Trust.FOREIGN)


async def test_a_briefing_set_inside_quiet_hours_comes_then_and_quiet_holds_it_back(tmp_path, driven_time):
    owner = Owner(tmp_path, driven_time, BRIEFING_TIME="5:30")
    await owner.tick()
    assert len(await morning(owner, "05:30")) == 1
    await owner.command("/quiet")
    driven_time.advance(days=1)
    assert await owner.tick() == []
    owner.app.scheduler.request("morning_briefing")
    assert len(await owner.tick()) == 1


async def test_a_briefing_missed_by_a_whole_day_is_skipped(owner):
    await owner.tick()
    assert await morning(owner, "23:00") == []
    assert "Skipped" in owner.app.scheduler.status("morning_briefing").last_result


@pytest.mark.parametrize("watch_syncs", [True, False])
async def test_the_briefing_waits_for_the_watch_up_to_its_deadline(
    tmp_path, driven_time, influx, watch_syncs
):
    owner = Owner(tmp_path, driven_time, **influx.env)
    influx.write_night(TODAY - timedelta(days=1), hrv=77)
    await owner.tick()
    assert await morning(owner, "07:00") == []
    assert owner.app.scheduler.status("morning_briefing").waiting_for == "the watch to sync"
    owner.restart()
    assert await morning(owner, "07:30") == []
    if watch_syncs:
        influx.write_night(TODAY, hrv=44)
        [briefing] = await morning(owner, "07:35")
        assert "Last night" in shown(briefing) and "HRV 44 ms" in shown(briefing)
    else:
        assert await morning(owner, "08:59") == []
        [briefing] = await morning(owner, "09:00")
        assert "not arrived" in shown(briefing) and "15 Jan" in shown(briefing)
    assert await morning(owner, "10:00") == []


async def test_the_reflection_follows_later_from_the_cheaper_model_and_only_for_new_entries(owner, model):
    owner.restart(LLM_BACKGROUND_MODEL="cheap")
    model.respond = saves_each_message
    await owner.tick()
    await owner.say("Ran 5 km.")
    model.respond = lambda request: Reply("**Mood:** content")
    for _ in range(5):
        owner.time.advance(minutes=2)
        assert await owner.tick() == []
    assert [request.model for request in model.requests] == ["stand-in", "stand-in", "cheap"]
    log = next(owner.vault.rglob("2027-01-15_ai_log.md")).read_text()
    assert "**Mood:** content\n\n[[2027-01-15]] 09:30" in log


async def test_a_note_for_an_unreachable_vault_is_kept_and_written_when_it_returns(owner, model):
    model.respond = saves_each_message
    owner.vault.rmdir()
    receipt, _ = await owner.say("Ran 5 km.")
    assert "Kept for" in receipt.text
    await owner.tick()
    owner.vault.mkdir()
    owner.time.advance(minutes=5)
    await owner.tick()
    assert owner.note() == "09:30\nRan 5 km. #diary\n"


async def test_housekeeping_bounds_the_records_and_keeps_the_conversation(owner):
    await owner.say("hi")
    with owner.app.db.transaction():
        for _ in range(20_100):
            owner.app.events.record("filler")
    owner.time.advance(days=400)
    await owner.app.scheduler.run_to_end("housekeeping")
    counts = [owner.app.db.value(f"SELECT count(*) FROM {table}") for table in ("events", "inbox", "history")]
    assert counts == [20_001, 0, 1]


@pytest.mark.parametrize(
    ("before", "after", "counts"), [("07:00", "07:30", [1, 0, 0]), ("07:30", "07:00", [0, 1, 0])]
)
async def test_a_changed_time_neither_repeats_nor_skips_the_day(tmp_path, driven_time, before, after, counts):
    owner = Owner(tmp_path, driven_time, BRIEFING_TIME=before)
    await owner.tick()
    sent = [await morning(owner, "07:15")]
    owner.restart(BRIEFING_TIME=after)
    sent += [await morning(owner, "07:16"), await morning(owner, "07:31")]
    assert [sum(message.label == "morning briefing" for message in tick) for tick in sent] == counts


async def test_a_command_line_with_other_settings_leaves_the_bots_plan_and_zone_alone(owner):
    await owner.tick()
    planned = owner.app.scheduler.status("morning_briefing")
    App(
        build_settings(owner.values | {"TIMEZONE": "Pacific/Auckland"}), "terminal", owner.time
    ).scheduler.statuses()
    owner.time.advance(hours=1)
    sent_meanwhile = owner.app.clock.now() - timedelta(minutes=5)
    assert owner.restart().scheduler.status("morning_briefing") == planned
    assert owner.app.clock.zone(sent_meanwhile).key == "Europe/Warsaw"


async def test_a_job_does_not_start_while_nothing_can_be_recorded(owner):
    runs = []

    async def run(occurrence):
        runs.append(occurrence)
        return Done("ran")

    with_job(owner, "0 * * * *", run)
    await owner.tick()
    owner.time.advance(hours=1)
    owner.app.db.execute("PRAGMA query_only = ON")
    await asyncio.gather(*owner.app.scheduler.tick(), return_exceptions=True)
    assert owner.app.scheduler.tick() == [] and runs == []
