"""The calendars as a part of the life context, and as factors."""

import asyncio
from collections.abc import Iterator
from datetime import date
from functools import partial

from services.calendar.patterns import CalendarPatterns
from services.calendar.service import Agenda, Calendars, has_calendars
from services.calendar.wording import by_day, for_model, for_owner, hours
from services.core import Clock, Period, Trust
from services.core.day_facts import DayFact, DayItem, DayRemark
from services.core.factor_source import FactorSource
from services.core.section import ContextSource, Section


def _day_facts(agenda: Agenda) -> Iterator[DayFact]:
    day = agenda.period.first
    for event in agenda.events:
        start = None if event.all_day or event.first_day < day else event.start
        detail = " · ".join(filter(None, [hours(event, day), event.entry.location]))
        kind = "reminder" if event.entry.reminder else "event"
        yield DayItem(kind, start, event.title, detail, own=event in agenda.own)
    yield from map(DayRemark, agenda.remarks)


def _section(agenda: Agenda, today: date, open_foreign: bool) -> Section:
    days = by_day(agenda)
    listed = []
    for day, events in days.items():
        shown = [event.as_json() | {"reminder": event.entry.reminder} for event in events]
        listed.append({"date": str(day), "events": shown})
    stubbed = agenda.trust is Trust.FOREIGN and not open_foreign
    readable = agenda.with_stubs() if stubbed else agenda
    return Section(
        data={"days": listed, "remarks": " ".join(agenda.remarks)},
        render=partial(for_model, readable, by_day(readable), today),
        trust=readable.trust,
        for_owner=partial(for_owner, agenda) if stubbed else None,
        on_day=partial(_day_facts, agenda),
        stale=agenda.trouble or None,
    )


def calendar_context(calendars: Calendars, clock: Clock) -> ContextSource:
    async def load(period: Period, open_foreign: bool) -> Section:
        agenda = await calendars.agenda(period)
        if not agenda.available:
            return Section(unavailable=agenda.trouble)
        return await asyncio.to_thread(_section, agenda, clock.today(), open_foreign)

    return ContextSource(name="calendar", title="Calendar", load=load, when=has_calendars)


def calendar_factors(calendar_patterns: CalendarPatterns) -> FactorSource:
    """Meeting load, late events, travel, and the recurring titles that the owner has adopted."""
    return FactorSource(read=calendar_patterns.records, when=has_calendars)
