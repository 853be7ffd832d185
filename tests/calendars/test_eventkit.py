"""The calls and their answers, against a stand-in. The scripts themselves run only on a Mac."""

import json
import sys
from datetime import datetime
from pathlib import Path

import pytest

from services.calendar.eventkit_scripts import EVENTS_ACCESS, READ_EVENTS, WRITE_EVENT
from services.core import Unavailable
from tests.calendars.support import agenda, brief, call, with_button
from tests.support.fake_osascript import FakeOsascript
from tests.support.in_process import shown

EVENTS, REMINDERS, WRITE = "const declined", "fetchReminders", "saveEventSpanError"


def item(title, start, end=None, **more):
    if isinstance(start, str):
        start = datetime.fromisoformat(f"{start}+01:00").timestamp()
        end = start + 3600
    known = {"id": "E1", "title": title, "calendar": "Home", "busy": True, "recurs": False, "invitees": False}
    return known | {"start": start, "end": end or start} | more


def granted(result):
    return {"status": 3, "result": result}


@pytest.fixture
def mac(owner, tmp_path, monkeypatch):
    fake = FakeOsascript(tmp_path, monkeypatch)
    fake.answer("EKEventStore", granted([]))
    owner.restart()
    return fake


def after_the_write(owner, mac, events):
    """From the first write on, reading gives these events."""
    osascript = owner.app.calendars.backends[-1]._osascript
    run = osascript.run

    async def watched(script, *arguments, **options):
        if script == WRITE_EVENT:
            mac.answer(EVENTS, granted(events))
        return await run(script, *arguments, **options)

    osascript.run = watched


def writes(mac):
    return [json.loads(*each.arguments) for each in mac.calls_with(WRITE)]


async def test_occurrences_that_share_an_identifier_all_show(owner, mac):
    mac.answer(EVENTS, granted([item("Stand-up", f"2027-01-{day}T09:30", recurs=True) for day in (18, 19)]))
    assert brief(await agenda(owner, "2027-01-18", "2027-01-19")) == [
        "01-18 09:30 Stand-up",
        "01-19 09:30 Stand-up",
    ]
    assert {(each.script, each.language) for each in mac.calls_with(EVENTS)} == {(READ_EVENTS, "JavaScript")}


async def test_a_date_only_reminder_stays_a_date(owner, mac):
    mac.answer(REMINDERS, granted([item("Pay taxes", [2027, 7, 4])]))
    owner.restart(TIMEZONE="America/Los_Angeles")
    [message] = await owner.command("/agenda 2027-07-03 2027-07-05")
    assert shown(message).count("July") == 1 and "Sunday 4 July" in shown(message)
    assert "All day  Reminder: Pay taxes" in shown(message)


async def test_the_fourth_of_july_is_passed_as_numbers(owner, model, mac):
    made = item("-e Picnic", [2027, 7, 4])
    mac.answer(WRITE, granted({"after": made}))
    after_the_write(owner, mac, [made])
    receipt = with_button(
        await call(owner, model, "create_event", title="-e Picnic", day="2027-07-04"), "Undo"
    )
    assert "Sunday 4 July 2027, all day" in shown(receipt)
    await owner.tap(receipt, "Undo")
    creation, removal = writes(mac)
    assert (
        creation["times"] == {"start": [2027, 7, 4], "end": [2027, 7, 4]}
        and creation["make"]["title"] == "-e Picnic"
    )
    assert removal == {"find": made, "times": None}


async def test_one_occurrence_is_cancelled_by_identifier_and_start(owner, model, mac):
    this, later = (item("Yoga", f"2027-01-{day}T18:00", recurs=True) for day in (19, 26))
    mac.answer(EVENTS, granted([this, later]))
    mac.answer(WRITE, granted({"before": this}))
    after_the_write(owner, mac, [later])
    receipt = with_button(
        await call(owner, model, "change_event", action="cancel", title="Yoga", day="2027-01-19"), "Undo"
    )
    assert writes(mac) == [{"find": {"id": "E1", "start": this["start"]}, "times": None}]
    assert "an event of its own" in shown(*await owner.tap(receipt, "Undo"))
    assert writes(mac)[1]["make"] == this


@pytest.mark.parametrize("status", [0, 1, 2, 4])
async def test_no_permission_is_not_an_empty_day_and_names_the_program_and_the_setting(owner, mac, status):
    mac.answer(EVENTS, {"status": status})
    mac.answer(EVENTS_ACCESS, {"status": status})
    [message] = await owner.command("/agenda")
    assert "Apple Calendar is unavailable" in shown(message) and "Nothing is planned" not in shown(message)
    assert "Calendar unavailable" in shown(message)
    with pytest.raises(Unavailable, match="Privacy & Security > Calendars") as raised:
        await owner.app.calendars.check(owner.app.calendars.backends[0])
    assert str(Path(sys.executable).resolve()) in str(raised.value)
    assert len(mac.calls_with("name of calendars")) == (status == 0)


def test_apple_calendar_can_be_turned_off(owner, mac):
    assert "create_event" in owner.app.gate.tools
    app = owner.restart(APPLE_CALENDAR="false")
    assert not app.calendars.backends and "create_event" not in app.gate.tools
