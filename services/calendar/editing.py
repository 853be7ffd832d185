"""Changes to the iCalendar text of one event. Alarms, notes and other occurrences stay as they are."""

from copy import deepcopy
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import icalendar

from services.calendar.event import CalendarEntry, EventDraft, Times, parse_time
from services.calendar.ics import TIMING, listed
from services.core import DaywardError, short_hash

_MEANING = ("SUMMARY", "LOCATION", "DESCRIPTION", "STATUS", *TIMING)


def new_event(draft: EventDraft, times: Times, organiser: str) -> icalendar.Calendar:
    event = icalendar.Event.new(uid=draft.uid, summary=draft.title, location=draft.location or None)
    _set_times(event, times)
    if draft.invitees:
        event.add("ORGANIZER", organiser)
    for address in draft.invitees:
        event.add("ATTENDEE", f"mailto:{address}", {"RSVP": "TRUE", "PARTSTAT": "NEEDS-ACTION"})
    calendar = icalendar.Calendar.new(prodid="-//Dayward//EN", subcomponents=[event])
    calendar.pop("UID", None)
    calendar.add_missing_timezones()
    return calendar


def changed(text: str, entry: CalendarEntry, times: Times | None, whole_series: bool) -> icalendar.Calendar:
    """Move the event, or move or cancel one occurrence."""
    calendar: Any = icalendar.Calendar.from_ical(text)
    whole = next((event for event in calendar.events if "RECURRENCE-ID" not in event), None)
    if times and not entry.slot:
        _set_times(whole, times)
    elif times and whole_series:
        _shift_series(calendar, whole, entry, times)
    else:
        _change_occurrence(calendar, whole, parse_time(entry.slot), times)
    _raise_sequence(calendar, calendar)
    calendar.add_missing_timezones()
    return calendar  # type: ignore[no-any-return]


def as_newer_version(before: str, present: str | None) -> icalendar.Calendar:
    """The earlier text as a newer version, since other devices ignore an older one."""
    calendar = icalendar.Calendar.from_ical(before)
    _raise_sequence(calendar, icalendar.Calendar.from_ical(present or before))
    return calendar


def content_digest(text: str | None) -> str | None:
    """A digest that ignores what servers rewrite."""
    if not text:
        return None
    events = [
        [sorted(repr(value.to_ical()) for value in listed(event, name)) for name in _MEANING]
        + [sorted(map(str, listed(event, "ATTENDEE")))]
        for event in icalendar.Calendar.from_ical(text).events
    ]
    return short_hash(repr(sorted(events)))


def _change_occurrence(calendar: Any, whole: Any, slot: date, times: Times | None) -> None:
    own = next(
        (each for each in calendar.events if each is not whole and each["RECURRENCE-ID"].dt == slot), None
    )
    if own is not None and "RANGE" in own["RECURRENCE-ID"].params:
        raise DaywardError("Later occurrences depend on this one. Please change it in your calendar app.")
    if whole is not None and isinstance(slot, datetime) and slot.tzinfo:
        slot = slot.astimezone(whole.start.tzinfo)
    if times is None and whole is None:  # An invitation to one occurrence of someone else's series.
        own["STATUS"] = "CANCELLED"  # type: ignore[index]
    elif times is None:
        calendar.subcomponents = [each for each in calendar.subcomponents if each is not own]
        whole.add("EXDATE", [slot], {} if isinstance(slot, datetime) else {"VALUE": "DATE"})
    else:
        if own is None:
            calendar.add_component(own := deepcopy(whole))
            for name in ("RRULE", "RDATE", "EXDATE"):
                own.pop(name, None)
            own.add("RECURRENCE-ID", slot)
        _set_times(own, times)


def _shift_series(calendar: Any, whole: Any, entry: CalendarEntry, times: Times) -> None:
    """To another time of day. Exceptions move along, or they would stop matching."""
    old, new, end = (datetime.fromisoformat(text) for text in (entry.slot, times.start, times.end))
    if whole is None or "T" not in entry.slot or "T" not in times.start:
        raise DaywardError("Only a series with a time of day can be moved as a whole.")
    zone = whole.start.tzinfo or ZoneInfo(times.zone)
    old, length, new = old.astimezone(zone) if old.tzinfo else old, end - new, new.astimezone(zone)
    rules = listed(whole, "RRULE")
    if old.date() != new.date() or "RDATE" in whole or any("BYHOUR" in rule for rule in rules):
        raise DaywardError("A whole series can only move to another time on its usual days.")
    shift: timedelta = new.replace(tzinfo=None) - old.replace(tzinfo=None)

    def shifted(moment: date) -> date:
        return moment + shift if isinstance(moment, datetime) else moment

    for rule in rules:
        if "UNTIL" in rule:
            rule["UNTIL"] = list(map(shifted, rule["UNTIL"]))
    skipped = whole.exdates
    whole.pop("EXDATE", None)
    for moment in skipped:
        whole.add("EXDATE", [shifted(moment)])
    for event in calendar.events:
        if event is not whole:
            event["RECURRENCE-ID"].dt = shifted(event["RECURRENCE-ID"].dt)
            if event["RECURRENCE-ID"].dt == parse_time(entry.slot) + shift:
                _set_times(event, times)
    whole.DTSTART = whole.start + shift
    whole.DTEND = whole.start + length


def _set_times(event: Any, times: Times) -> None:
    for name in ("DTSTART", "DTEND", "DURATION", "X-MICROSOFT-CDO-ALLDAYEVENT"):
        event.pop(name, None)
    for name, text in (("DTSTART", times.start), ("DTEND", times.end)):
        moment = parse_time(text)
        if isinstance(moment, datetime):
            local = moment.astimezone(ZoneInfo(times.zone))
            moment = moment.astimezone(UTC) if local.fold else local  # A TZID cannot name the repeated hour.
        event.add(name, moment)


def _raise_sequence(calendar: Any, above: Any) -> None:
    sequence = max(event.sequence for event in above.events) + 1
    for event in calendar.events:
        event.sequence = sequence
