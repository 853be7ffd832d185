from contextlib import closing
from datetime import date, time, timedelta

import pytest

from services.core import DaywardError, Trust
from tests.calendars.support import (
    Radicale,
    agenda,
    brief,
    call,
    event,
    ics,
    period,
    use,
    warsaw,
    with_button,
)
from tests.support.in_process import shown

ALARM = "BEGIN:VALARM\r\nACTION:DISPLAY\r\nDESCRIPTION:Mat\r\nTRIGGER:-PT15M\r\nEND:VALARM"
YOGA = event("Yoga", warsaw("20270112T1800", "1900"), "RRULE:FREQ=WEEKLY;UNTIL=20270126T170000Z", ALARM)
USUAL = ["01-12 18:00 Yoga", "01-19 18:00 Yoga", "01-26 18:00 Yoga"]


@pytest.fixture(scope="module")
def radicale(tmp_path_factory):
    server = Radicale(tmp_path_factory.mktemp("radicale"))
    try:
        server.wait()
        yield server
    finally:
        server.process.kill()
        server.process.wait()


@pytest.fixture
def server(radicale, owner):
    client, settings = radicale.account()
    with closing(client):
        put(client, "yoga", YOGA)
        owner.restart(**settings)
        yield client


def put(server, name, *parts):
    server.put(f"{name}.ics", content=ics(*parts)).raise_for_status()


async def january(owner):
    found = await owner.app.calendars.agenda(period("2027-01-01", "2027-01-31"), patient=True)
    assert not found.trouble
    return brief(found)


async def test_cancelling_next_tuesdays_yoga_leaves_the_rest_and_can_be_undone(owner, model, server):
    messages = await call(owner, model, "change_event", action="cancel", title="yoga", day="2027-01-19")
    receipt = with_button(messages, "Undo")
    assert "this occurrence only" in shown(receipt) and "Tuesday 19 January 2027, 18:00–19:00" in shown(
        receipt
    )
    assert messages[-1].trust is Trust.OWNER and not receipt.label  # the title taints no later turn
    assert "EXDATE" in server.get("yoga.ics").text
    assert await january(owner) == USUAL[::2]
    await owner.tap(receipt, "Undo")
    assert await january(owner) == USUAL


async def test_one_occurrence_moves_with_its_alarm_and_then_the_series_moves_around_it(owner, model, server):
    moving = await call(
        owner,
        model,
        "change_event",
        action="move",
        title="yog",
        day="2027-01-19",
        new_day="2027-01-21",
        new_at="07:00",
    )
    receipt = with_button(moving, "Undo")
    assert receipt.trust is Trust.FOREIGN and server.get("yoga.ics").text.count("BEGIN:VALARM") == 2
    owner.time.advance(hours=1)
    await call(
        owner,
        model,
        "change_event",
        action="move",
        title="Yoga",
        day="2027-01-26",
        new_at="19:30",
        whole_series=True,
    )
    assert await january(owner) == ["01-12 19:30 Yoga", "01-21 07:00 Yoga", "01-26 19:30 Yoga"]
    assert "changed again since" in shown(*await owner.tap(receipt, "Undo"))


async def test_an_event_with_iclouds_broken_zone_can_be_moved(owner, model, server):
    zone = "BEGIN:VTIMEZONE\nTZID:Europe/Berlin\nBEGIN:STANDARD\nDTSTART:18930401T000000\n"
    zone += "TZOFFSETFROM:+5328\nTZOFFSETTO:+0100\nEND:STANDARD\nEND:VTIMEZONE"
    put(
        server,
        "dentist",
        zone,
        event("Dentist", "DTSTART;TZID=Europe/Berlin:20270120T100000", "DURATION:PT30M"),
    )
    assert "+5328" in server.get("dentist.ics").text
    messages = await call(
        owner, model, "change_event", action="move", title="Dentist", day="2027-01-20", new_at="15:00"
    )
    assert "To Wednesday 20 January 2027, 15:00–15:30" in shown(with_button(messages, "Undo"))


async def test_a_whole_series_is_cancelled_and_comes_back(owner, model, server):
    messages = await call(
        owner, model, "change_event", action="cancel", title="Yoga", day="2027-01-19", whole_series=True
    )
    assert server.get("yoga.ics").status_code == 404
    await owner.tap(with_button(messages, "Undo"), "Undo")
    assert await january(owner) == USUAL


async def test_an_event_is_created_as_text_and_undone(owner, model, server):
    title = "Dinner; with, Żaneta\nATTENDEE:mailto:x@example.org"
    receipt = with_button(
        await call(owner, model, "create_event", title=title, day="2027-07-04", at="19:00"), "Undo"
    )
    assert "Sunday 4 July 2027, 19:00–20:00 (Europe/Warsaw)" in shown(receipt)
    assert "DTSTART;TZID=Europe/Warsaw:20270704T190000" in server.get("").text
    assert "\nATTENDEE" not in server.get("").text
    await owner.tap(receipt, "Undo")
    assert "Dinner" not in server.get("").text


async def test_invitees_need_a_tap_and_an_approval_holds_only_for_what_it_showed(owner, model, server):
    def review(start):
        put(server, "review", event("Review", warsaw(start, "1200"), "ATTENDEE:mailto:jane@example.org"))

    review("20270118T1000")
    card = with_button(
        await call(owner, model, "change_event", action="cancel", title="Review", day="2027-01-18"), "Approve"
    )
    assert "invitees" in shown(card)
    review("20270118T1100")
    owner.time.advance(minutes=1)
    assert "changed in the meantime" in shown(*await owner.tap(card, "Approve"))
    assert server.get("review.ics").is_success


@pytest.mark.parametrize("guests_on", [0, 1], ids=["the series", "one occurrence"])
async def test_invitees_anywhere_in_a_series_need_a_tap(owner, model, server, guests_on):
    parts = [
        [warsaw("20270112T0800", "0900"), "RRULE:FREQ=WEEKLY;COUNT=3"],
        [warsaw("20270126T0800", "0900"), "RECURRENCE-ID;TZID=Europe/Warsaw:20270126T080000"],
    ]
    parts[guests_on].append("ATTENDEE:mailto:jane@example.org")
    put(server, "gym", *(event("Gym", *lines) for lines in parts))
    without_guests = ["2027-01-26", "2027-01-19"][guests_on]
    messages = await call(
        owner, model, "change_event", action="cancel", title="Gym", day=without_guests, whole_series=True
    )
    assert "invitees" in shown(with_button(messages, "Approve")) and server.get("gym.ics").is_success


async def test_inviting_needs_a_tap(owner, model, server):
    messages = await call(
        owner, model, "create_event", title="Hike", day="2027-01-23", days=2, invitees=["jane@example.org"]
    )
    card = with_button(messages, "Approve")
    assert "jane@example.org" in shown(card) and "Hike" not in server.get("").text
    assert "Saturday 23 January 2027 to Sunday 24 January 2027" in shown(*await owner.tap(card, "Approve"))
    assert "mailto:jane@example.org" in server.get("").text.replace("\r\n ", "")


async def test_a_tainted_turn_changes_nothing_without_a_tap(owner, model, server):
    with_button(
        await call(
            owner, model, "change_event", "forwarded message", action="cancel", title="Yoga", day="2027-01-19"
        ),
        "Approve",
    )
    assert "EXDATE" not in server.get("yoga.ics").text


async def test_two_that_fit_get_a_choice_and_whole_days_stay_dates(owner, model, server):
    put(
        server,
        "retreat",
        event("Yoga", "DTSTART;VALUE=DATE:20270118", "RRULE:FREQ=DAILY;COUNT=2", uid="retreat"),
    )
    card = with_button(
        await call(owner, model, "change_event", action="cancel", title="Yoga", day="2027-01-19"),
        "1: All day",
    )
    await owner.tap(card, "1: All day")
    assert "EXDATE;VALUE=DATE:20270119" in server.get("retreat.ics").text
    assert await january(owner) == [USUAL[0], "01-18 00:00 Yoga", *USUAL[1:]]


async def test_a_write_that_does_not_read_back_gets_no_receipt(owner, model, server, monkeypatch):
    async def accept_and_forget(*arguments):
        return {}

    monkeypatch.setattr(owner.app.calendars.backends[0], "change", accept_and_forget)
    messages = await call(owner, model, "change_event", action="cancel", title="Yoga", day="2027-01-19")
    assert ["Changing the event failed" in message.text for message in messages] == [True]
    assert "does not show it" in model.requests[-1].tool_results[-1]


async def test_a_wrong_password_is_not_an_empty_calendar_and_a_file_is_not_written(owner, server):
    use(owner, YOGA, CALDAV_PASSWORD="wrong")
    found = await agenda(owner, "2027-01-19")
    assert brief(found) == [USUAL[1]] and "CALDAV_PASSWORD" in found.missing[0]
    with pytest.raises(DaywardError, match="only be read"):
        await owner.app.calendar_writer.find("Yoga", found.period.first)


def test_a_time_that_the_clocks_skip_is_refused(owner):
    with pytest.raises(DaywardError, match="skip 02:30"):
        owner.app.calendar_writer.times(date(2027, 3, 28), time(2, 30), timedelta(hours=1))
