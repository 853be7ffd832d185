"""What was set while the clock was ahead counts from the true time afterwards."""

from datetime import timedelta

import pytest

from services.core import Trust
from services.reminders.schedule import Schedule
from tests.support.in_process import Owner

AHEAD = timedelta(days=365, hours=3)


@pytest.fixture
async def ahead(tmp_path, driven_time):
    owner = Owner(tmp_path, driven_time)
    await owner.tick()
    owner.time.advance(seconds=AHEAD.total_seconds())
    await owner.tick()
    return owner


async def correct_clock(owner):
    owner.time.advance(seconds=-AHEAD.total_seconds())
    assert any("count from the true time" in message.text for message in await owner.tick())
    [reminder] = owner.app.reminders.timed()
    return f"{owner.app.clock.local(reminder.due):%Y-%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("when", "due"),
    [
        ("in 20 minutes", "2027-01-15 09:50"),
        ("tomorrow 08:00", "2027-01-16 08:00"),
        ("every Monday 08:00", "2027-01-18 08:00"),
    ],
)
async def test_its_words_are_read_again(ahead, when, due):
    await ahead.command(f"/remind {when} bread")
    assert await correct_clock(ahead) == due


async def test_a_snooze_and_a_follow_up_keep_their_length(ahead):
    app, soon = ahead.app, ahead.app.clock.now() + timedelta(minutes=10)
    app.reminders.snooze(app.reminders.add("a", "bread", Schedule.once(soon), Trust.OWNER).id, soon)
    app.db.execute(
        "INSERT INTO follow_ups VALUES (1, ?, 'Ask', 'owner', ?)",
        soon.timestamp(),
        app.clock.now().timestamp(),
    )
    assert await correct_clock(ahead) == "2027-01-15 09:40"
    assert app.db.value("SELECT due_at FROM follow_ups") == (soon - AHEAD).timestamp()
