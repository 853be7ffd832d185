"""The hours around /timezone, in which the owner's clock skips some times or shows them twice."""

from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from services.calendar.event import CalendarEntry, Event
from services.calendar.writing import CalendarWriter
from services.core import Clock, Period
from services.intake.log import Intake


def arrive(owner, zone, wall):
    owner.time.set(datetime.fromisoformat(wall).replace(tzinfo=ZoneInfo(zone)))
    owner.app.clock.move_to(ZoneInfo(zone), owner.app.clock.now())
    return owner.app.clock


@pytest.mark.parametrize(
    ("zone", "arrival", "wall", "meant"),
    [
        ("America/Los_Angeles", "2027-01-16T15:00", "2027-01-16T19:00", "2027-01-16T19:00-08:00"),
        ("America/Los_Angeles", "2027-01-16T15:00", "2027-01-16T09:00", "2027-01-16T09:00+01:00"),
        ("Asia/Tokyo", "2027-01-17T09:00", "2027-01-17T00:30", "2027-01-17T00:30+01:00"),
        ("Asia/Tokyo", "2027-01-17T09:00", "2027-01-17T07:00", "2027-01-17T07:00+09:00"),
        ("Asia/Tokyo", "2027-01-17T09:00", "2027-01-17T12:00", "2027-01-17T12:00+09:00"),
    ],
)
def test_a_time_on_the_day_of_arrival_is_read_on_the_clock_that_showed_it(owner, zone, arrival, wall, meant):
    clock = arrive(owner, zone, arrival)
    assert clock.from_wall(datetime.fromisoformat(wall)) == datetime.fromisoformat(meant)


def test_dinner_on_the_evening_of_arrival_is_booked_in_the_new_zone(owner):
    writer = CalendarWriter(owner.app.calendars, arrive(owner, "America/Los_Angeles", "2027-01-16T15:00"))
    times = writer.times(date(2027, 1, 16), time(19), timedelta(hours=1))
    assert datetime.fromisoformat(times.start) == datetime(2027, 1, 17, 3, tzinfo=UTC)


def days_of(first, end, clock):
    event = Event.of("", CalendarEntry(first, end, "", ""), clock)
    return str(event.first_day), str(event.last_day)


def test_an_all_day_event_keeps_its_day_when_midnight_is_skipped(owner, db):
    clock = arrive(owner, "Asia/Tokyo", "2027-01-17T06:00")
    assert days_of("2027-01-16", "2027-01-17", clock) == ("2027-01-16", "2027-01-16")
    assert days_of("2027-01-17", "2027-01-18", clock) == ("2027-01-17", "2027-01-17")
    summer_time_begins = "2026-09-06"
    assert days_of("2026-09-05", summer_time_begins, Clock(db, "America/Santiago"))[1] == "2026-09-05"


def test_a_dose_belongs_to_the_day_that_its_receipt_named(owner):
    owner.time.set("2027-01-17T01:00+01:00")
    owner.app.intake.add(Intake("a", "drug", owner.app.clock.now(), "before"))
    clock = arrive(owner, "America/New_York", "2027-01-16T20:00")
    owner.app.intake.add(Intake("b", "drug", clock.now(), "after"))
    days = [Period(day, day) for day in (date(2027, 1, 16), date(2027, 1, 17))]
    assert [[each.name for each in owner.app.intake.within(day)] for day in days] == [["after"], ["before"]]


@pytest.mark.parametrize(
    ("zone", "arrival", "due"),
    [
        ("America/New_York", "2027-01-15T12:00", "2027-01-15T21:00-05:00"),
        ("Asia/Dubai", "2027-01-15T18:00", "2027-01-15T21:00+04:00"),
    ],
)
async def test_an_evening_job_waits_for_the_evening_of_the_new_zone(owner, zone, arrival, due):
    await owner.tick()
    arrive(owner, zone, arrival)
    await owner.tick()
    assert owner.app.scheduler.status("evening_checkin").next_run == datetime.fromisoformat(due)
    assert owner.app.scheduler.status("evening_checkin").last_run is None


async def hours_between_pills(owner, home, when, *zones):
    """The owner changes zone two hours after the first one."""
    arrive(owner, home, "2027-01-19T07:00")
    await owner.command(f"/remind {when}: pill")
    sent = []
    while len(sent) < 3:
        [pill] = owner.app.reminders.timed()
        owner.time.set(max(pill.due, owner.app.clock.now()))
        assert await owner.app.reminder_delivery.send_next()
        sent.append(owner.app.clock.now())
        owner.time.advance(hours=2)
        for zone in zones if len(sent) == 1 else ():
            await owner.command(f"/timezone {zone}")
            owner.app.reminders.timed()
    return [(later - earlier) / timedelta(hours=1) for earlier, later in pairwise(sent)]


AUCKLAND, LOS_ANGELES = "Pacific/Auckland", "America/Los_Angeles"


@pytest.mark.parametrize(
    ("home", "when", "zones", "hours"),
    [
        (AUCKLAND, "daily at 8:00", [LOS_ANGELES], [21, 24]),
        (LOS_ANGELES, "daily at 8:00", [AUCKLAND], [27, 24]),
        (AUCKLAND, "daily at 8:00 and 20:00", [LOS_ANGELES], [9, 12]),
        (AUCKLAND, "weekdays at 8:00", [LOS_ANGELES], [21, 24]),
        (AUCKLAND, "every Tuesday at 8:00", [LOS_ANGELES], [7 * 24 + 21, 7 * 24]),
        (AUCKLAND, "daily at 8:00", ["Warsaw", LOS_ANGELES], [21, 24]),
        ("Europe/Warsaw", "daily at 8:00", [AUCKLAND, LOS_ANGELES, "Warsaw"], [24, 24]),
    ],
)
async def test_over_the_date_line_a_daily_pill_is_not_missed_or_doubled(owner, home, when, zones, hours):
    assert await hours_between_pills(owner, home, when, *zones) == hours


async def test_a_routine_that_starts_later_keeps_its_first_date(owner):
    arrive(owner, AUCKLAND, "2027-01-19T07:00")
    await owner.command("/remind daily at 8:00 starting 1 March: pill")
    await owner.command(f"/timezone {LOS_ANGELES}")
    assert owner.app.reminders.timed()[0].due == datetime.fromisoformat("2027-03-01T08:00-08:00")


@pytest.mark.parametrize(("home", "zone", "last"), [(AUCKLAND, LOS_ANGELES, 20), (LOS_ANGELES, AUCKLAND, 22)])
async def test_a_course_keeps_its_number_of_doses_over_the_date_line(owner, home, zone, last):
    await hours_between_pills(owner, home, "daily at 8:00 for 3 days", zone)
    course = owner.app.reminders.get(1)
    assert course.state == "done" and course.schedule.wording.endswith(f"until {last} January 2027")
