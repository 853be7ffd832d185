import re
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from services.core.outbox import Message, Urgency
from services.core.usage import TokenUsage
from tests.support.in_process import Owner

YEAR = timedelta(days=365)


@pytest.fixture
def owner(tmp_path, driven_time):
    return Owner(tmp_path, driven_time, BACKUPS_KEPT="1")


async def live(owner, **span):
    """What is sent after that much more time."""
    owner.time.advance(**span)
    sent = await owner.tick()
    while await owner.app.reminder_delivery.send_next():
        pass
    return "\n".join(message.text for message in sent + owner.delivered())


async def wrong_by(owner, error, hours=0, restarts=False, meanwhile=lambda: None):
    owner.time.advance(seconds=error.total_seconds())
    if restarts:
        owner.restart()
    await live(owner, seconds=1)
    meanwhile()
    for _ in range(hours):
        await live(owner, hours=1)
    owner.time.advance(seconds=-error.total_seconds())
    if restarts:
        owner.restart()
    return await live(owner, seconds=7)


def plans(owner):
    return [
        owner.app.scheduler.status(name).next_run for name in ("backup", "housekeeping", "morning_briefing")
    ]


@pytest.mark.parametrize("error", [YEAR, -YEAR, timedelta(days=2), timedelta(hours=-5)], ids=str)
@pytest.mark.parametrize(("hours", "restarts"), [(0, False), (6, True)])
async def test_schedules_and_reminders_recover(owner, error, hours, restarts):
    for typed in ("tomorrow at 14:00: dentist", "every day at 21:00: pill", "tomorrow at 15:00: settled"):
        await owner.command(f"/remind {typed}")
    owner.app.reminders.close(3, "done")
    await live(owner, seconds=1)
    planned = plans(owner)
    told = await wrong_by(owner, error, hours, restarts)
    assert ("come again at their time" in told) == (error > timedelta(0))
    assert plans(owner) == planned
    for wall, due in [
        ("15T20:59", []),
        ("15T21:00", ["pill"]),
        ("16T13:59", ["briefing"]),
        ("16T15:00", ["dentist"]),
    ]:
        owner.time.set(f"2027-01-{wall}+01:00")
        sent = await live(owner, seconds=1)
        assert re.findall(r"(?:⏰|Morning) ([a-z]+)", sent) == due


@pytest.mark.parametrize("error", [YEAR, -YEAR], ids=str)
async def test_nothing_is_pruned_expired_or_held_back(owner, error):
    app = owner.app
    await live(owner, seconds=1)
    await live(owner, days=1)
    await owner.command("/tasks milk")
    [saved] = (app.settings.dayward_home / "backups").iterdir()

    def meanwhile():
        app.usage.record("model", TokenUsage("chat", 1, 500, 0, 0))
        app.inbox.store("meanwhile", "", app.clock.now())
        app.db.execute("UPDATE inbox SET state = 'done'")
        app.outbox.put(Message("cooled", topic="topic"))
        app.clock.move_to(ZoneInfo("Europe/London"), app.clock.now())

    before = app.clock.now() - timedelta(hours=1)
    app.outbox.set_quiet(True)
    app.outbox.put(Message("notice", urgency=Urgency.NOTICE))
    await wrong_by(owner, error, hours=6, meanwhile=meanwhile)
    app.outbox.set_quiet(False)
    assert "notice" in await live(owner, seconds=1)
    assert list(saved.parent.iterdir()) == [saved]
    assert [app.clock.zone(moment).key for moment in (before, None)] == ["Europe/Warsaw", "Europe/London"]
    await live(owner, days=2)
    assert app.usage.tokens_today() == 0 and app.db.value("SELECT count(*) FROM inbox") == 2
    app.outbox.put(Message("again", topic="topic"), cooldown=timedelta(days=1))
    assert "again" in await live(owner, seconds=1)


async def test_what_an_earlier_release_planned_for_next_year_is_planned_anew(owner):
    await live(owner, seconds=1)
    planned = plans(owner)
    owner.app.db.execute("UPDATE jobs SET due_at = due_at + ?", YEAR.total_seconds())
    owner.restart()
    await live(owner, seconds=1)
    assert plans(owner) == planned


async def test_a_clock_that_stays_back_is_believed_after_a_day(owner):
    await live(owner, seconds=1)
    await live(owner, days=-365)
    await live(owner, hours=25)
    assert "briefing" in await live(owner, hours=22)


async def test_backups_resume_a_day_after_long_downtime(owner):
    await live(owner, seconds=1)
    assert "briefing" in await live(owner, days=30)
    await live(owner, hours=25)
    assert [path.name for path in owner.app.settings.dayward_home.glob("backups/*")] == [
        "nightly-2027-02-15.zip"
    ]
