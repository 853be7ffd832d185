"""From iCalendar text to occurrences. A bad event or zone costs only itself, and is reported."""

import re
import signal
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, time
from functools import cache, cached_property
from typing import Any

import icalendar
from icalendar.timezone import tzp
from recurring_ical_events import EventAdapter, Series
from x_wr_timezone import UTCChangingWalker  # type: ignore[import-untyped]

from services.calendar.copies import span
from services.calendar.event import DAY, CalendarEntry, is_called_off, one_line
from services.core import DaywardError

MAX_PER_YEAR = 10_000
SECONDS_A_YEAR = 2
MAX_REMARKS = 5
_LIMIT = f"{MAX_PER_YEAR:,} occurrences, or {SECONDS_A_YEAR} seconds of work, for a year"
TIMING = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")


class _PastLimit(Exception):
    pass


class _Part(EventAdapter):
    """A VEVENT: a single event, a series, or a changed occurrence of one."""

    def __init__(self, event: Any, calendar: str, owner: set[str]) -> None:
        super().__init__(event)
        self.event, self._calendar = event, calendar
        self.cancelled = str(event.get("STATUS", "")).strip().upper() == "CANCELLED"
        self.cancelled |= is_called_off(_text(event, "SUMMARY"))
        self.declined = any(
            _has_declined(guest) and owner & _addresses(guest) for guest in listed(event, "ATTENDEE")
        )
        self.invitees = "ATTENDEE" in event
        organisers = {str(each).casefold().removeprefix("mailto:") for each in listed(event, "ORGANIZER")}
        self._invited = not organisers <= owner if organisers else self.invitees
        self.recurs = any(name in event for name in ("RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"))

    @cached_property
    def _details(self) -> CalendarEntry:
        return CalendarEntry(
            *("", "", _text(self.event, "SUMMARY") or "(no title)", str(self.uid)),
            location=_text(self.event, "LOCATION"),
            calendar=self._calendar,
            invitees=self.invitees,
            busy=_text(self.event, "TRANSP").upper() != "TRANSPARENT",
            invited=self._invited,
        )

    def entry(self, start: date, end: date) -> CalendarEntry:
        slot = start if self.recurs else None
        if self.is_modification():
            slot = (
                start - self.move_recurrences_by if self.this_and_future else self.event["RECURRENCE-ID"].dt
            )
        # Outlook writes a whole day as midnight to midnight in the organiser's zone.
        if not isinstance(start, datetime) or self.event.get("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE":
            start = _day(start)
            end = max(_day(end), start + DAY)
        return self._details._replace(
            start=start.isoformat(), end=end.isoformat(), slot=slot.isoformat() if slot else ""
        )


def _has_declined(guest: Any) -> bool:
    return str(guest.params.get("PARTSTAT", "")).upper() == "DECLINED"


def _addresses(guest: Any) -> set[str]:
    """iCloud names a guest by a path, with the address beside it."""
    return {str(it).casefold().removeprefix("mailto:") for it in (guest, guest.params.get("EMAIL", ""))}


class _Series(Series):
    def occurrence(self, adapter: Any, start: Any = None, end: Any = None) -> Any:
        found: Any = super().occurrence(adapter, start, end)
        found.part = adapter
        return found


def expand(
    texts: Collection[tuple[str, str]], years: Collection[int], user: str = ""
) -> tuple[list[CalendarEntry], list[str]]:
    """The occurrences in some (calendar name, unfolded text) pairs, and remarks on what was left out.

    The owner's address is the account's `user`, or the calendar's name.
    """
    entries: list[CalendarEntry] = []
    remarks: list[str] = []
    readable = False
    for name, text in texts:
        for parts in _series(_parts(name, text, user, remarks)):
            try:
                entries += list(_occurrences(parts, years))
                readable = True
            except _PastLimit:
                remarks.append(
                    f"{_name(parts[0].event)} is left out: its rule is past the limit of {_LIMIT}."
                )
            except Exception:  # The libraries raise all kinds on a malformed event.
                remarks.append(_unreadable(parts[0].event))
    if remarks and not readable:
        raise DaywardError(
            f"None of its events can be read: each is malformed, or past the limit of {_LIMIT}."
        )
    remarks = list(dict.fromkeys(remarks))
    more = len(remarks) - MAX_REMARKS
    return entries, remarks[:MAX_REMARKS] + [f"There are {more} more such faults."] * (more > 0)


def _parts(name: str, text: str, user: str, remarks: list[str]) -> list[_Part]:
    for block in _blocks("VTIMEZONE", text):
        _register_zone(block)
    if "\ufffd" in text:
        remarks.append("Some letters are not UTF-8, and show as \ufffd. Export the calendar again as UTF-8.")
    calendars = re.split(r"(?im)^BEGIN:VCALENDAR$", text)  # Joined files keep their own zones and names.
    return [part for calendar in calendars for part in _parts_of_calendar(name, calendar, user, remarks)]


def _parts_of_calendar(name: str, text: str, user: str, remarks: list[str]) -> list[_Part]:
    zone = tzp.timezone(found) if (found := _header("X-WR-TIMEZONE", text)) else None
    name = name or one_line(_header("X-WR-CALNAME", text))
    parts = []
    for block in _blocks("VEVENT", text):
        event: Any = {"SUMMARY": _header("SUMMARY", block)}
        try:
            event = icalendar.Event.from_ical(block)
            if any(fault in TIMING for fault, _ in event.errors):
                raise ValueError
            start = event["DTSTART"]
            if isinstance(start.dt, datetime) and not start.dt.tzinfo and "TZID" in start.params:
                unknown, instead = one_line(start.params["TZID"]), zone or "your own zone"
                remarks.append(f"The time zone “{unknown}” is unknown, so its times are read in {instead}.")
            event = UTCChangingWalker(zone).walk_event(event) if zone else event
            _include_last_day(event)
            parts.append(_Part(event, name, {name.casefold(), user.casefold()} - {""}))
        except Exception:
            remarks.append(_unreadable(event))
    return parts


@cache
def _register_zone(block: str) -> None:
    with suppress(Exception):  # A broken one is remarked on where an event needs it.
        icalendar.Timezone.from_ical(block)  # Parsing registers it.


def _series(parts: list[_Part]) -> list[list[_Part]]:
    groups: defaultdict[str, list[_Part]] = defaultdict(list)
    for part in parts:
        groups[str(part.uid)].append(part)
    series = []
    for group in groups.values():
        # Some feeds give many events one UID. Versions of one event would differ in these.
        versions = {(part.sequence, str(part.event.get("LAST-MODIFIED"))) for part in group}
        apart = len(versions) == 1 and not any(part.is_modification() for part in group)
        series += [[part] for part in group] if apart else [group]
    return series


def _occurrences(parts: list[_Part], years: Collection[int]) -> Iterator[CalendarEntry]:
    whole = max(
        (part for part in parts if not part.is_modification()), key=lambda p: p.sequence, default=None
    )
    if whole and whole.cancelled:
        return
    if whole and not any(part.recurs for part in parts):
        first, end = span(years)
        if not whole.declined and _day(whole.start) < end and _day(whole.end) >= first:
            yield whole.entry(whole.start, whole.end)
        return
    # A series is written as one, so a change to any of it may reach the guests of another occurrence.
    invitees = any(part.invitees for part in parts)
    for part in parts:
        part.invitees = invitees
    series = _Series(parts)
    for year in years:
        with _time_limit():
            found: list[Any] = list(series.between(*span([year])))
        if len(found) > MAX_PER_YEAR:
            raise _PastLimit
        # One occurrence of a declined series may have been accepted.
        attended = (each for each in found if not (each.part.cancelled or each.part.declined))
        yield from (each.part.entry(each.start, each.end) for each in attended)


@contextmanager
def _time_limit() -> Iterator[None]:
    """A rule can run for hours inside dateutil without yielding, so only a signal can stop it."""

    def stop(*_: object) -> None:
        raise _PastLimit

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_A_YEAR)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _include_last_day(event: Any) -> None:
    """A timed series whose UNTIL is a date, or has no zone, ends by its own clock and not by UTC's."""
    start = event["DTSTART"].dt
    for rule in listed(event, "RRULE") if isinstance(start, datetime) else ():
        for until in rule.get("UNTIL", ()):
            until = until if isinstance(until, datetime) else datetime.combine(until, time(23, 59, 59))
            if start.tzinfo and not until.tzinfo:
                until = until.replace(tzinfo=start.tzinfo).astimezone(UTC)
            rule["UNTIL"] = [until]


def listed(event: Any, name: str) -> list[Any]:
    """A property that may appear any number of times."""
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def _blocks(kind: str, text: str) -> list[str]:
    """The components of this kind. One without its END line stops where the next begins."""
    pieces = re.split(rf"(?im)^BEGIN:{kind}$", text)[1:]
    ending = re.compile(rf"(?im)^END:(?:{kind}|VCALENDAR)$")
    return [f"BEGIN:{kind}{ending.split(piece, 1)[0]}END:{kind}\n" for piece in pieces]


def _header(name: str, text: str) -> str:
    return found[1].strip() if (found := re.search(rf"(?im)^{name}(?:;[^:\n]*)?:(.*)", text)) else ""


def _text(event: Any, name: str) -> str:
    return one_line(next(iter(listed(event, name)), ""))


def _name(event: Any) -> str:
    return f"“{_text(event, 'SUMMARY')[:60]}”" if _text(event, "SUMMARY") else "An event"


def _unreadable(event: Any) -> str:
    return f"{_name(event)} is left out: its dates or its rule cannot be read."


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
