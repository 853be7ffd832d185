"""The calendars as a part of the life context."""

import asyncio
from datetime import date
from functools import partial

from services.calendar.service import Agenda, Calendars, has_calendars
from services.calendar.wording import by_day, for_model
from services.clock import Clock
from services.life_context.section import Period, Section, Source


async def load(period: Period, *, calendars: Calendars, clock: Clock) -> Section:
    agenda = await calendars.agenda(period)
    if not agenda.available:
        return Section(unavailable=agenda.trouble)
    return await asyncio.to_thread(_section, agenda, clock.today())


def _section(agenda: Agenda, today: date) -> Section:
    days = by_day(agenda)
    listed = [
        {
            "date": str(day),
            "events": [event.as_json() | {"reminder": event.entry.reminder} for event in events],
        }
        for day, events in days.items()
    ]
    return Section(
        data={"days": listed, "remarks": " ".join(agenda.remarks)},
        render=partial(for_model, agenda, days, today),
        trust=agenda.trust,
        stale=agenda.trouble or None,
    )


CALENDAR = Source(name="calendar", title="Calendar", load=load, when=has_calendars)
