import re
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events

from services.calendar import ics as parser
from services.calendar.event import Event
from services.calendar.reading import calendar_text
from services.core import DaywardError
from tests.calendars.support import event, ics, warsaw

GOOD = event("Good", warsaw("20270118T0900", "1000"))


@pytest.fixture
def read(clock):
    def read(*parts, year=2027):
        entries, remarks = parser.expand([("", calendar_text(ics(*parts).encode()))], [year])
        events = [Event.of("", entry, clock) for entry in sorted(entries)]
        return [f"{each.start:%m-%d %H:%M} {each.title}" for each in events], " ".join(remarks)

    return read


def test_declined_and_called_off_meetings_are_left_out(read):
    def meeting(title, day, *lines, uid=None):
        return event(title, warsaw(f"202701{day}T0900", "1000"), *lines, uid=uid)

    no, yes = (f"ATTENDEE;PARTSTAT={answer}:MAILTO:Me@example.org" for answer in ("DECLINED", "ACCEPTED"))
    weekly, moved = "RRULE:FREQ=WEEKLY;COUNT=2", "RECURRENCE-ID;TZID=Europe/Warsaw:202701{}T090000"
    found, remarks = read(
        "X-WR-CALNAME:me@example.org",
        meeting("Declined by me", 11, no),
        meeting("By path", 11, "ATTENDEE;EMAIL=me@example.org;PARTSTAT=declined:/123/principal/"),
        meeting("Canceled: Review", 11),
        meeting("Abgesagt: Runde", 11, weekly),
        meeting("Cancelled flights talk", 11, yes, "ATTENDEE;PARTSTAT=DECLINED:mailto:sam@example.org"),
        meeting("Mostly not", 12, no, weekly),
        meeting("Mostly not", 19, yes, moved.format(19)),
        meeting("Mostly", 13, yes, weekly),
        meeting("Mostly", 20, no, moved.format(20)),
        meeting("Sync", 14, weekly),
        meeting("Canceled: Sync", 21, moved.format(21), uid="Sync"),
    )
    kept = ["11 09:00 Cancelled flights talk", "13 09:00 Mostly", "14 09:00 Sync", "19 09:00 Mostly not"]
    assert (found, remarks) == ([f"01-{each}" for each in kept], "")


def test_every_public_file_reads_as_the_library_reads_it_whole(test_data, clock):
    def moment(value):
        if not isinstance(value, datetime):
            return clock.start_of(value).timestamp()
        return (value if value.tzinfo else value.replace(tzinfo=ZoneInfo("Europe/Warsaw"))).timestamp()

    files = sorted((test_data / "calendars").glob("*.ics"))
    assert files
    for path in files:
        # Their zones go by known names, and iCloud's own definitions make the library fail.
        calendar = icalendar.Calendar.from_ical(
            re.sub(rb"(?s)BEGIN:VTIMEZONE.*?END:VTIMEZONE", b"", path.read_bytes())
        )
        expected = {
            (moment(each.start), " ".join(each.get("SUMMARY", "(no title)").split()))
            for each in recurring_ical_events.of(calendar).between(date(2007, 12, 30), date(2028, 1, 3))
            if each.get("STATUS") != "CANCELLED"
        }
        entries, remarks = parser.expand([("", calendar_text(path.read_bytes()))], range(2008, 2028))
        found = {(Event.of("", entry, clock).start.timestamp(), entry.title) for entry in entries}
        assert expected and (path.name, found, remarks) == (path.name, expected, [])


def test_skipped_moved_and_cancelled_occurrences(read):
    def changed(day, *lines):
        return event("Yoga", f"RECURRENCE-ID;TZID=Europe/Warsaw:{day}T180000", *lines)

    skip = "EXDATE:20270112T170000Z"
    assert read(
        changed("20270119", warsaw("20270121T0700", "0800")),
        event("Yoga", warsaw("20270105T1800", "1900"), "RRULE:FREQ=WEEKLY;COUNT=5", skip),
        changed("20270126", warsaw("20270126T1800", "1900"), "STATUS:CANCELLED"),
        event("Off", warsaw("20270105T1000", "1100"), "RRULE:FREQ=DAILY", "STATUS:cancelled"),
    ) == (["01-05 18:00 Yoga", "01-21 07:00 Yoga", "02-02 18:00 Yoga"], "")


@pytest.mark.parametrize(
    "zone", ["America/New_York", "Eastern Standard Time", "/vendor.example/America/New_York"]
)
@pytest.mark.filterwarnings("ignore:Timezone")
def test_a_series_follows_its_own_zones_clock_change(read, zone):
    found, remarks = read(event("Call", f"DTSTART;TZID={zone}:20270310T090000", "RRULE:FREQ=WEEKLY;COUNT=2"))
    assert (found, remarks) == (["03-10 15:00 Call", "03-17 14:00 Call"], "")


def test_a_zone_of_the_files_own_may_come_last(read):
    zone = "BEGIN:VTIMEZONE\nTZID:Custom 1\nBEGIN:STANDARD\nDTSTART:16010101T000000\n"
    zone += "TZOFFSETFROM:+0530\nTZOFFSETTO:+0530\nEND:STANDARD\nEND:VTIMEZONE"
    assert read(event("Call", 'DTSTART;TZID="Custom 1":20270118T143000'), zone) == (["01-18 10:00 Call"], "")


def test_calendars_joined_in_one_file_keep_their_own_zones_and_names(clock):
    text = ics("X-WR-CALNAME:Home", event("Walk", "DTSTART:20270118T090000"))
    text += ics("X-WR-CALNAME:Work", "X-WR-TIMEZONE:Asia/Tokyo", event("Call", "DTSTART:20270118T090000"))
    entries, _ = parser.expand([("", calendar_text(text.encode()))], [2027])
    assert [(it.calendar, Event.of("", it, clock).start.hour) for it in entries] == [("Home", 9), ("Work", 1)]


def test_a_broken_zone_is_replaced_by_its_name_or_remarked_on(read):
    broken = "BEGIN:VTIMEZONE\nTZID:{}\nBEGIN:STANDARD\nTZOFFSETTO:soon\nEND:STANDARD\nEND:VTIMEZONE"
    found, remarks = read(
        *(broken.format(name) for name in ("Asia/Tokyo", "Nowhere")),
        event("Known", "DTSTART;TZID=Asia/Tokyo:20270118T180000"),
        event("Unknown", "DTSTART;TZID=Nowhere:20270119T180000"),
    )
    assert found == ["01-18 10:00 Known", "01-19 18:00 Unknown"]
    assert "Nowhere” is unknown" in remarks and "Tokyo" not in remarks


@pytest.mark.parametrize("until", ["20270120", "20270120T180000", "20270120T170000Z"])
def test_the_last_day_of_a_series_is_included(read, until):
    found, _ = read(event("Run", warsaw("20270119T1800", "1900"), f"RRULE:FREQ=DAILY;UNTIL={until}"))
    assert found == ["01-19 18:00 Run", "01-20 18:00 Run"]


@pytest.mark.parametrize(
    "fault",
    [
        "DTSTART:2027-13-45",
        "DTEND:20270118T100000Z",
        "DTSTART:20270118T100000Z\nRRULE:FREQ=SOMETIMES",
        "DTSTART:20270118T100000Z\nRRULE:FREQ=DAILY\nEXDATE:never",
        "DTSTART:20270118T100000Z\nDTSTART:20270119T100000Z",
    ],
)
def test_a_bad_event_is_named_and_costs_no_other(read, fault):
    found, remarks = read(event("Bad", fault), GOOD)
    assert found == ["01-18 09:00 Good"] and "“Bad” is left out" in remarks


@pytest.mark.parametrize("rule", ["FREQ=SECONDLY", "FREQ=MINUTELY;INTERVAL=30", "FREQ=SECONDLY;BYSETPOS=2"])
def test_a_runaway_rule_is_stopped_at_the_stated_limit(read, monkeypatch, rule):
    monkeypatch.setattr(parser, "SECONDS_A_YEAR", 0.5)
    found, remarks = read(event("Tick", "DTSTART:20270101T000000Z", f"RRULE:{rule}"), GOOD)
    assert found == ["01-18 09:00 Good"] and "limit of 10,000" in remarks


def test_events_that_share_a_uid_stay_apart_unless_one_is_newer(read):
    days = [event(f"Bins {day}", f"DTSTART;VALUE=DATE:202701{day}", uid="same") for day in (18, 25)]
    assert len(read(*days)[0]) == 2
    newer = event("Bins", "DTSTART;VALUE=DATE:20270126", "SEQUENCE:1", uid="same")
    assert read(newer, *days)[0] == ["01-26 00:00 Bins"]


def test_whole_days_are_dates_with_an_exclusive_end(clock):
    outlook = (
        "DTSTART;TZID=Tokyo Standard Time:20270118T000000\nDURATION:P1D\nX-MICROSOFT-CDO-ALLDAYEVENT:TRUE"
    )
    text = ics(event("A", "DTSTART;VALUE=DATE:20270118", "DTEND;VALUE=DATE:20270118"), event("B", outlook))
    for entry in parser.expand([("", calendar_text(text.encode()))], [2027])[0]:
        shown = Event.of("", entry, clock)
        assert shown.as_json() == {
            "title": entry.title,
            "start": "2027-01-18",
            "end": "2027-01-19",
            "all_day": True,
        }
        assert shown.length == timedelta(days=1)


def test_spaces_at_the_ends_of_lines_do_no_harm(read):
    assert read(event("Off", "DTSTART;VALUE=DATE:20270118  ") + " ") == (["01-18 00:00 Off"], "")


def test_a_letter_folded_in_two_is_whole_again():
    data = ics(event("Żubr", "DTSTART:20270118T100000Z")).encode().replace(b"\xc5", b"\xc5\r\n ")
    assert "SUMMARY:Żubr" in calendar_text(b"\xef\xbb\xbf" + data)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "not an iCal"),
        ("<html>Sign in", "not an iCal"),
        (ics(GOOD)[:-30], "cut short"),
        (ics(event("Bad")), "None of"),
    ],
)
def test_what_is_no_calendar_is_an_error_and_never_empty(text, advice):
    with pytest.raises(DaywardError, match=advice):
        parser.expand([("", calendar_text(text.encode()))], [2027])
