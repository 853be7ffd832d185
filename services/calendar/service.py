"""One agenda from every calendar. One that cannot be read is a dated copy or unavailable, never empty."""

import asyncio
import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from config import Settings, listed
from services.apple.osascript import find_osascript
from services.calendar.backends import Backend
from services.calendar.copies import MARGIN, Copies, CopyRequest
from services.calendar.event import Event
from services.calendar.ownership import Ownership
from services.core import STUB, Clock, Period, Trust, Unavailable, counted, describe_span, explain, instant
from services.core.tasks import spawn

FRESH_FOR = timedelta(minutes=5)
PAST_FRESH_FOR = timedelta(days=1)
HISTORY_DAYS, DAYS_AHEAD = 5 * 365, 60
READ_SECONDS = 120
# How long an answer waits for a read, which then carries on behind it.
WAIT_SECONDS, WAIT_WITH_COPY_SECONDS = 15, 5


def has_writable_calendar(settings: Settings) -> bool:
    return bool(settings.caldav_url or (settings.apple_calendar and find_osascript()))


def has_calendars(settings: Settings) -> bool:
    return bool(settings.calendars) or has_writable_calendar(settings)


@dataclass
class Agenda:
    period: Period
    events: list[Event] = field(default_factory=list)
    own: set[Event] = field(default_factory=set)
    """The events that are the owner's own words."""
    remarks: list[str] = field(default_factory=list)
    """On events that were left out, or may be wrong."""
    faults: list[str] = field(default_factory=list)
    """In place of the remarks, in our words alone."""
    dated: list[str] = field(default_factory=list)
    """For each calendar that is shown from an older copy: its age and the cause."""
    missing: list[str] = field(default_factory=list)
    """For each calendar that is not shown at all: the cause."""

    @property
    def available(self) -> bool:
        """With a calendar missing, an empty agenda would pass for a free day."""
        return bool(self.events or not self.missing)

    @property
    def trust(self) -> Trust:
        return Trust.FOREIGN if self.remarks or not self.own.issuperset(self.events) else Trust.OWNER

    def with_stubs(self) -> "Agenda":
        """Of others' events, only the times. The remarks go too, as they quote titles."""
        events = [
            event
            if event in self.own
            else replace(event, entry=event.entry._replace(title=STUB, location="", calendar=""))
            for event in self.events
        ]
        faults = ["Some events have faults, and may be missing or wrong."] * bool(self.remarks)
        return replace(self, events=events, own=set(events), remarks=[], faults=faults)

    @property
    def trouble(self) -> str:
        return " ".join(self.missing + self.dated)


class Calendars:
    def __init__(
        self, backends: list[Backend], copies: Copies, ownership: Ownership, clock: Clock, exclude: str | None
    ) -> None:
        self.backends, self._copies, self.ownership, self._clock = backends, copies, ownership, clock
        self._excluded = re.compile("|".join(map(_pattern, listed(exclude))) or "(?!)", re.IGNORECASE).match
        self._reading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._has_refreshed = False

    async def agenda(
        self, period: Period, max_age: timedelta = FRESH_FOR, *, patient: bool = False
    ) -> Agenda:
        """With `patient`, wait for slow calendars up to their time limit."""
        causes = await asyncio.gather(*(self._wait(each, period, max_age, patient) for each in self.backends))
        return await asyncio.to_thread(self._joined, period, dict(zip(self.backends, causes, strict=True)))

    def has_unread(self) -> bool:
        """Whether a calendar has just been set up: it has no copy, and no refresh has tried it."""
        return not (self._has_refreshed or all(self._copies.years(each.key) for each in self.backends))

    async def refresh(self) -> None:
        """Bring the coming weeks up to date and, once a day, the years that the statistics use."""
        today, self._has_refreshed = self._clock.today(), True
        self._copies.keep_only([backend.key for backend in self.backends])
        ahead = Period(today, today + timedelta(days=DAYS_AHEAD))

        async def one(backend: Backend) -> str:
            cause = await self.update(backend, Period(self.past.first, ahead.last), PAST_FRESH_FOR)
            cause = cause or await self.update(backend, ahead, FRESH_FOR)
            return f"{backend.name}: {cause}" if cause else ""

        if causes := " ".join(filter(None, await asyncio.gather(*map(one, self.backends)))):
            raise Unavailable(causes)

    async def catch_up(self) -> str:
        """Bring the copies of the past years and the next up to date. Returns what may be missing."""
        today = self._clock.today()

        async def one(backend: Backend) -> str:
            cause = await self._wait(backend, self._copied_years, PAST_FRESH_FOR, patient=False)
            cause = cause or await self._wait(backend, Period(today, today), FRESH_FOR, patient=False)
            return f"Events of {backend.name} may be missing or old. {cause}" if cause else ""

        return " ".join(filter(None, await asyncio.gather(*map(one, self.backends))))

    def from_copies(self) -> Agenda:
        """All that `catch_up` covers. Blocking."""
        return self._joined(self._copied_years, dict.fromkeys(self.backends))

    @property
    def _copied_years(self) -> Period:
        return Period(date(self.past.first.year, 1, 1), date(self.past.last.year + 1, 12, 31))

    async def check(self, backend: Backend) -> str:
        """Read it now, however fresh its copy: this process may lack a permission that another had."""
        today = self._clock.today()
        week = Period(today, today + timedelta(days=6))
        async with self._reading[backend.key]:
            await backend.ask_for_access()
            stamp, now = await asyncio.to_thread(backend.stamp), self._clock.now().timestamp()
            await backend.copy(CopyRequest(backend.key, sorted(_years(week)), now, stamp))
        agenda = await asyncio.to_thread(self._joined, week, {backend: None})
        faults = " Some events have faults: `dayward agenda` names them." * bool(agenda.remarks)
        return f"{counted(len(agenda.events), 'event')} in the next seven days.{faults}"

    async def update(self, backend: Backend, period: Period, max_age: timedelta) -> str | None:
        """Read the years whose copy is missing or too old. Returns the cause if that fails."""
        try:
            async with asyncio.timeout(READ_SECONDS), self._reading[backend.key]:
                stamp, now = await asyncio.to_thread(backend.stamp), self._clock.now()
                since = now - (PAST_FRESH_FOR if stamp else max_age)
                current = self._copies.current_years(backend.key, stamp, since.timestamp())
                if years := _years(period) - current:
                    await backend.copy(CopyRequest(backend.key, sorted(years), now.timestamp(), stamp))
        except TimeoutError:
            return f"It was not read within {READ_SECONDS} seconds."
        except Exception as error:
            return explain(error)
        return None

    async def expire(self, backend: Backend) -> None:
        """Mark the copy as old after a write. A read under way may have missed that, so it ends first."""
        async with self._reading[backend.key]:
            self._copies.expire(backend.key)

    def names(self) -> dict[str, str]:
        """By id, the calendars whose copies hold an event within a year of today. Blocking."""
        today, year = self._clock.today(), timedelta(days=365)
        return {
            event.calendar_id: f"{event.entry.calendar}, in {backend.name}".removeprefix(", in ")
            for backend in self.backends
            for event in self.copied(backend, Period(today - year, today + year))[0]
        }

    @property
    def past(self) -> Period:
        return Period.ending(self._clock.today(), HISTORY_DAYS)

    def history(self) -> tuple[list[Event], set[date]]:
        """Past events from the copies alone, and the days that every copied calendar covers. Blocking."""
        events, covered = [], []
        for backend in self.backends:
            found, read_at, _ = self.copied(backend, self.past)
            events += [event for event in found if not event.entry.reminder]
            if read_at:
                until = {month: self._clock.local(instant(at)).date() for month, at in read_at.items()}
                covered.append(
                    {day for day in self.past.days() if day <= until.get(day.replace(day=1), date.min)}
                )
        return _merged(events, self._excluded), set.intersection(*covered) if covered else set()

    def copied(self, backend: Backend, period: Period) -> tuple[list[Event], dict[date, float], list[str]]:
        """Its events, excluded ones too; when each month was read; and the remarks. Blocking."""
        events, read_at, remarks = {}, {}, []
        after, before = str(period.first - MARGIN), str(period.last + 2 * MARGIN)
        for month in self._copies.months(backend.key, period.first, period.last):
            read_at[month.first] = month.read_at
            remarks += month.remarks
            # Months may be of different ages, so each speaks for its own days alone.
            month_end = (month.first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
            first, last = max(period.first, month.first), min(period.last, month_end)
            for entry in month.entries:
                if entry.start < before and entry.end >= after:
                    event = Event.of(backend.key, entry, self._clock)
                    if event.first_day <= last and event.last_day >= first:
                        events[entry] = event
        return list(events.values()), read_at, list(dict.fromkeys(remarks))

    async def _wait(self, backend: Backend, period: Period, max_age: timedelta, patient: bool) -> str | None:
        has_copy = _years(period) <= self._copies.years(backend.key)
        seconds = WAIT_WITH_COPY_SECONDS if has_copy else WAIT_SECONDS
        reading = spawn(self.update(backend, period, max_age))
        await asyncio.wait([reading], timeout=None if patient else seconds)
        return reading.result() if reading.done() else f"It did not answer within {seconds} seconds."

    def _joined(self, period: Period, causes: dict[Backend, str | None]) -> Agenda:
        agenda = Agenda(period)
        for backend, cause in causes.items():
            events, read_at, remarks = self.copied(backend, period)
            if cause and {month.year for month in read_at} != _years(period):
                agenda.missing.append(f"{backend.name} is unavailable. {cause}")
                continue
            if cause and read_at:
                made = self._clock.local(instant(min(read_at.values())))
                age = describe_span(self._clock.now() - made)
                agenda.dated.append(
                    f"{backend.name} is shown from a copy of {made:%Y-%m-%d %H:%M} ({age} ago). {cause}"
                )
            agenda.events += events
            agenda.remarks += [f"{backend.name}: {remark}" for remark in remarks]
        agenda.events = _merged(agenda.events, self._excluded)
        agenda.own = self.ownership.own_among(agenda.events)
        return agenda


def _merged(events: list[Event], excluded: Callable[[str], object]) -> list[Event]:
    """In order. What two sources hold shows once, from the later one, which may be writable."""

    def key(event: Event) -> tuple[str, float, float]:
        return event.title, event.start.timestamp(), event.end.timestamp()

    holder = {key(event): event.source for event in events}
    kept = [event for event in events if holder[key(event)] == event.source and not excluded(event.title)]
    return sorted(kept, key=lambda event: (event.start.timestamp(), not event.all_day, event.title))


def _pattern(pattern: str) -> str:
    """Square brackets are common in titles, so only * and ? are special."""
    return fnmatch.translate(pattern.replace("[", "[[]"))


def _years(period: Period) -> set[int]:
    return set(range(period.first.year, period.last.year + 1))
