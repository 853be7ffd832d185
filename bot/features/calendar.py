"""The agenda, whose calendars they are, and adopting a recurring title as a factor."""

import asyncio
from datetime import date, timedelta
from itertools import batched

from bot.command import Command, Tap
from bot.questions import parse_day
from services.calendar.event import digest
from services.calendar.patterns import FEWEST_DAYS, CalendarPatterns
from services.calendar.service import Calendars, has_calendars
from services.calendar.wording import for_owner
from services.core import Clock, DaywardError, Period, Trust, literal
from services.core.factor_source import spoken
from services.core.outbox import Button, Message

MOST_DAYS, MOST_TITLES = 31, 20
USAGE = (
    "Write /agenda with today, tomorrow, week, a weekday, or one or two dates (YYYY-MM-DD)"
    f" up to {MOST_DAYS} days apart."
)


def _period(text: str, clock: Clock) -> Period:
    today, words = clock.today(), text.casefold().split()
    week = [today + timedelta(days=offset) for offset in range(7)]
    named: dict[str, date] = {f"{day:%A}".casefold(): day for day in week} | {"tomorrow": week[1]}
    if words in ([], ["week"]):
        return Period(today, week[-1] if words else week[1])
    try:
        days = [named.get(word) or parse_day(word, clock) for word in words]
    except DaywardError:
        raise DaywardError(USAGE) from None
    if len(days) > 2 or (days[-1] - days[0]).days > MOST_DAYS:
        raise DaywardError(USAGE)
    return Period(days[0], days[-1])


async def show(text: str, *, calendars: Calendars, clock: Clock) -> Message:
    agenda = await calendars.agenda(_period(text, clock), timedelta(0))
    return Message(for_owner(agenda), trust=agenda.trust)


async def ask_whose(_: str, *, calendars: Calendars, clock: Clock) -> Message | str:
    agenda = await calendars.agenda(Period(clock.today(), clock.today()))
    if names := await asyncio.to_thread(calendars.names):
        return calendars.ownership.question(names)
    return literal(agenda.trouble) or "Your calendars hold no events yet."


async def _answer(calendar_id: str, own: bool, calendars: Calendars) -> Message:
    calendars.ownership.answer(calendar_id, own)
    name = (await asyncio.to_thread(calendars.names)).get(calendar_id, "That calendar")
    verdict = (
        "its events count as your own words, except invitations"
        if own
        else "I read its titles only when asked"
    )
    return Message(f"📅 {literal(name)}: {verdict}.", trust=Trust.FOREIGN)


async def mark_own(calendar_id: str, *, calendars: Calendars) -> Message:
    return await _answer(calendar_id, True, calendars)


async def mark_shared(calendar_id: str, *, calendars: Calendars) -> Message:
    return await _answer(calendar_id, False, calendars)


async def titles(_: str, *, calendar_patterns: CalendarPatterns) -> Message | str:
    recurring, adopted = await asyncio.to_thread(calendar_patterns.recurring), calendar_patterns.adopted()
    offered = [name for name in recurring if name not in adopted][:MOST_TITLES]
    if not offered and not adopted:
        return f"No title in my copy of your calendars has come up on {FEWEST_DAYS} past days yet."
    lines = [
        f"- {literal(spoken(name))}: {recurring.get(name, 0)} days" + ", adopted" * (name in adopted)
        for name in [*sorted(adopted), *offered]
    ]
    buttons = [Button(f"Drop {spoken(name)}", "drop_title", digest(name)) for name in sorted(adopted)]
    buttons += [Button(spoken(name), "adopt_title", digest(name)) for name in offered]
    intro = (
        "**Recurring titles**\nTap one to test it against your health figures."
        " It then counts as your own words, so adopt only titles that you know."
    )
    return Message("\n".join([intro, *lines]), tuple(batched(buttons, 2, strict=False)), Trust.FOREIGN)


async def adopt(handle: str, *, calendar_patterns: CalendarPatterns) -> Message:
    for name in await asyncio.to_thread(calendar_patterns.recurring):
        if digest(name) == handle:
            calendar_patterns.adopt(name)
            text = f"**{literal(spoken(name))}** is a factor now. /factors can rename or merge it."
            return Message(text, ((Button("Undo", "drop_title", handle),),))
    raise DaywardError("That title is no longer in your calendars.")


def drop(handle: str, *, calendar_patterns: CalendarPatterns) -> str:
    for name in calendar_patterns.adopted():
        if digest(name) == handle:
            calendar_patterns.drop(name)
    return "That title is no longer a factor."


AGENDA = Command(name="agenda", description="Today and tomorrow, or any day", run=show, when=has_calendars)
CALENDARS = Command(
    name="calendars", description="Say which calendars are only yours", run=ask_whose, when=has_calendars
)
OWN = Tap(action="own_calendar", run=mark_own, when=has_calendars)
SHARED = Tap(action="shared_calendar", run=mark_shared, when=has_calendars)
TITLES = Command(
    name="calendar_factors",
    description="Test a recurring event against your health",
    run=titles,
    when=has_calendars,
)
ADOPT = Tap(action="adopt_title", run=adopt, when=has_calendars)
DROP = Tap(action="drop_title", run=drop, when=has_calendars)
