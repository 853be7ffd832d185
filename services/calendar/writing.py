"""Creating, moving and cancelling. Nothing counts as done until the calendar has been read back."""

import asyncio
from collections.abc import Awaitable
from datetime import date, datetime, time, timedelta
from typing import Any

from services.calendar.backends import Writable
from services.calendar.event import DAY, CalendarEntry, Event, EventDraft, Times
from services.calendar.service import FRESH_FOR, READ_SECONDS, Calendars
from services.core import Clock, DaywardError, Period, Trust, Unavailable, long_date

JUST_READ = timedelta(seconds=5)
UNCONFIRMED = (
    "The change was sent, but reading the calendar back does not show it. Please check your calendar."
)


class CalendarWriter:
    def __init__(self, calendars: Calendars, clock: Clock) -> None:
        self._calendars, self._clock = calendars, clock
        self._backends = {each.key: each for each in calendars.backends if isinstance(each, Writable)}

    def times(self, day: date, at: time | None, length: timedelta) -> Times:
        """From the owner's wall clock. Without a time it takes whole days."""
        Period(day, day)  # Refuses a year out of range.
        if at is None:
            return Times(str(day), str(day + max(1, round(length / DAY)) * DAY), self._clock.zone().key)
        wall = datetime.combine(day, at)
        start = wall if wall.tzinfo else self._clock.from_wall(wall)
        if not wall.tzinfo and self._clock.local(start).time() != at:
            raise DaywardError(f"The clocks skip {at:%H:%M} on {long_date(day)}. Choose another time.")
        return Times(start.isoformat(), (start + length).isoformat(), self._clock.zone(start).key)

    def preview(self, times: Times) -> Event:
        return Event.of("", CalendarEntry(times.start, times.end, "", ""), self._clock)

    async def find(self, words: str, day: date) -> list[Event]:
        """The events whose title and start fit best. Errors name no title, so that they taint nothing."""
        agenda = await self._calendars.agenda(Period(day, day), timedelta(0), patient=True)
        wanted = words.casefold().split()
        found = [
            event
            for event in agenda.events
            if all(word in event.title.casefold() or word == f"{event.start:%H:%M}" for word in wanted)
            if not event.entry.reminder
        ]
        found = [event for event in found if event.title.casefold().split() == wanted] or found
        if not wanted or not found:
            advice = agenda.trouble or "Look at the agenda for its title."
            raise DaywardError(f"No event on {long_date(day)} fits that. {advice}")
        if not (found := [event for event in found if event.source in self._backends]):
            raise DaywardError("That event is in an ICS file or subscription, which can only be read.")
        return found

    def trust_of(self, events: list[Event]) -> Trust:
        return Trust.OWNER if self._calendars.ownership.own_among(events) == set(events) else Trust.FOREIGN

    async def create(self, draft: EventDraft, times: Times) -> tuple[Event, Any]:
        """In the CalDAV account if there is one, else in Apple Calendar."""
        backend = next(iter(self._backends.values()))
        undo = await self._write(backend, backend.create(draft, times))
        return await self._read_back(backend, draft.title, times), [backend.key, undo]

    async def get(self, source: str, day: date, event_id: str) -> Event:
        """The very event that was planned on, as the calendar has it now."""
        for event in await self._read(self._backend(source), day):
            if event.id == event_id:
                return event
        raise DaywardError("The event has changed in the meantime, so I have left it as it is.")

    async def change(self, event: Event, times: Times | None, whole_series: bool) -> Any:
        """Move it or, without times, cancel it."""
        backend = self._backend(event.source)
        undo = await self._write(backend, backend.change(event.entry, times, whole_series))
        if times:
            await self._read_back(backend, event.title, times)
        if any(each.id == event.id for each in await self._read(backend, event.first_day, written=True)):
            raise DaywardError(UNCONFIRMED)
        return [backend.key, undo]

    async def restore(self, source: str, undo: Any) -> str:
        backend = self._backend(source)
        return await self._write(backend, backend.restore(undo))

    def _backend(self, source: str) -> Writable:
        if source not in self._backends:
            raise DaywardError("That calendar is no longer set up.")
        return self._backends[source]

    async def _write[R](self, backend: Writable, writing: Awaitable[R]) -> R:
        try:
            async with asyncio.timeout(READ_SECONDS):
                return await writing
        except (TimeoutError, Unavailable) as error:
            cause = str(error) or "It did not answer in time."
            raise Unavailable(f"{backend.name}: {cause} Check the calendar before trying again.") from None
        finally:
            await self._calendars.expire(backend)

    async def _read(self, backend: Writable, day: date, *, written: bool = False) -> list[Event]:
        period = Period(day, day)
        if cause := await self._calendars.update(backend, period, FRESH_FOR if written else JUST_READ):
            raise Unavailable(f"{UNCONFIRMED if written else f'{backend.name} is unavailable.'} {cause}")
        return (await asyncio.to_thread(self._calendars.copied, backend, period))[0]

    async def _read_back(self, backend: Writable, title: str, times: Times) -> Event:
        wanted = self.preview(times)
        for event in await self._read(backend, wanted.first_day, written=True):
            if event.title == title and event.has_times_of(wanted):
                return event
        raise DaywardError(UNCONFIRMED)
