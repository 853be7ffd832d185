"""The agenda, whose calendars they are, and adopting a recurring title as a factor."""

import asyncio
from datetime import timedelta
from functools import partial
from itertools import batched

from assistant.tools.calendar import CalendarTools
from bot.checks import Check
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from bot.welcome_step import WelcomeLine, WelcomeStep
from scheduled_tasks.calendar import calendar_refresh_job
from services.apple.osascript import Osascript, find_osascript
from services.calendar.adapters import calendar_context, calendar_factors
from services.calendar.backends import configured
from services.calendar.copies import Copies
from services.calendar.eventkit import apple_backends
from services.calendar.ownership import Ownership
from services.calendar.patterns import MIN_DAYS, CalendarPatterns
from services.calendar.service import READ_SECONDS, Calendars, has_calendars
from services.calendar.tables import events_table
from services.calendar.wording import for_owner
from services.calendar.writing import CalendarWriter
from services.core import Clock, DaywardError, Period, Trust, literal, short_hash
from services.core.briefing import Paragraph
from services.core.days import Look, read_period
from services.core.factor_source import spoken
from services.core.outbox import Button, Message
from services.core.scheduler import Occurrence

MAX_DAYS, MAX_TITLES = 31, 20
HOW_TO_ADD = (
    "Copy your calendar's ICS or webcal address. Google calls it the secret address in iCal format;"
    " iCloud and Outlook give one when you publish a calendar.\n\n"
    "Send `/set_env CALENDARS ADDRESS`, then /restart."
)
OWN, SHARED = "its events count as your own words, except invitations", "I read its titles only when asked"


def _period(text: str, clock: Clock) -> Period:
    period = read_period(
        {"": "2 days", "week": "7 days"}.get(text.strip().casefold(), text), clock.today(), Look.AHEAD
    )
    if (period.last - period.first).days > MAX_DAYS:
        raise DaywardError(f"The first and the last day can be up to {MAX_DAYS} days apart.")
    return period


class CalendarFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.clock = core.clock
        settings, copies, osascript = core.settings, Copies(core.db), find_osascript()
        apple = apple_backends(Osascript(osascript), copies) if settings.apple_calendar and osascript else []
        backends = [*configured(settings, core.db), *apple]
        self.calendars = Calendars(
            backends, copies, Ownership(core.db), core.clock, settings.calendar_exclude
        )
        self.calendar_writer = CalendarWriter(self.calendars, core.clock)
        self.calendar_patterns = CalendarPatterns(self.calendars, core.db)
        commands: list[Command | Tap] = [
            Command(
                "agenda",
                "Today and tomorrow, or any day",
                self.show,
                when=has_calendars,
                takes_text=True,
                in_menu=True,
            ),
            Command(
                "calendars",
                "Say which calendars are only yours",
                self.ask_whose,
                when=has_calendars,
                purpose=Purpose.SOURCES,
            ),
            Tap("how_to_add_calendar", lambda _: HOW_TO_ADD),
            Tap("own_calendar", self.mark_own, when=has_calendars),
            Tap("shared_calendar", self.mark_shared, when=has_calendars),
            Command(
                "calendar_factors",
                "Test a recurring event against your health",
                self.titles,
                when=has_calendars,
                purpose=Purpose.FINDINGS,
            ),
            Tap("adopt_title", self.adopt, when=has_calendars),
            Tap("drop_title", self.drop, when=has_calendars),
        ]
        super().__init__(
            purpose=Purpose.PLANNING,
            welcome=[WelcomeStep("Calendar", self.welcome_line)],
            skills=[CalendarTools(self.calendar_writer).skill()],
            commands=commands,
            jobs=[calendar_refresh_job(self.calendars, core.outbox)],
            context=[source := calendar_context(self.calendars, core.clock)],
            day=[source],
            tables=[events_table(self.calendars)],
            factor_sources=[calendar_factors(self.calendar_patterns)],
            briefing=[self.agenda_today] if backends else [],
            checks=[
                Check(
                    it.kind,
                    partial(self.calendars.check, it),
                    READ_SECONDS,
                    label=it.name,
                    address=it.server,
                )
                for it in backends
            ],
        )

    def welcome_line(self) -> WelcomeLine:
        if self.calendars.backends:
            return WelcomeLine("connected. /agenda shows it.", is_done=True)
        return WelcomeLine(
            "to test busy days and late events.",
            buttons=[Button("Add a calendar", "how_to_add_calendar")],
        )

    async def show(self, call: Invocation) -> Message:
        agenda = await self.calendars.agenda(_period(call.text, self.clock), timedelta(0))
        return Message(for_owner(agenda), trust=agenda.trust)

    async def ask_whose(self, _: Invocation) -> Message | str:
        agenda = await self.calendars.agenda(Period(self.clock.today(), self.clock.today()))
        if names := await asyncio.to_thread(self.calendars.names):
            return self.calendars.ownership.question(names)
        return literal(agenda.trouble) or "Your calendars hold no events yet."

    async def mark_own(self, call: Invocation) -> Message:
        return await self._answer(call.text, True)

    async def mark_shared(self, call: Invocation) -> Message:
        return await self._answer(call.text, False)

    async def titles(self, _: Invocation) -> Message | str:
        recurring = await asyncio.to_thread(self.calendar_patterns.recurring)
        adopted = self.calendar_patterns.adopted()
        offered = [name for name in recurring if name not in adopted][:MAX_TITLES]
        if not offered and not adopted:
            return f"No title in my copy of your calendars has come up on {MIN_DAYS} past days yet."
        lines = [
            f"- {literal(spoken(name))}: {recurring.get(name, 0)} days" + ", adopted" * (name in adopted)
            for name in [*sorted(adopted), *offered]
        ]
        buttons = [Button(f"Drop {spoken(name)}", "drop_title", short_hash(name)) for name in sorted(adopted)]
        buttons += [Button(spoken(name), "adopt_title", short_hash(name)) for name in offered]
        intro = (
            "**Recurring titles**\nTap one to test it against your health figures."
            " It then counts as your own words, so adopt only titles that you know."
        )
        return Message("\n".join([intro, *lines]), tuple(batched(buttons, 2, strict=False)), Trust.FOREIGN)

    async def adopt(self, call: Invocation) -> Message:
        for name in await asyncio.to_thread(self.calendar_patterns.recurring):
            if short_hash(name) == call.text:
                self.calendar_patterns.adopt(name)
                text = f"**{literal(spoken(name))}** is a factor now. /factors can rename or merge it."
                return Message(text, ((Button("Undo", "drop_title", call.text),),))
        raise DaywardError("That title is no longer in your calendars.")

    def drop(self, call: Invocation) -> str:
        for name in self.calendar_patterns.adopted():
            if short_hash(name) == call.text:
                self.calendar_patterns.drop(name)
        return "That title is no longer a factor."

    async def _answer(self, calendar_id: str, own: bool) -> Message:
        self.calendars.ownership.answer(calendar_id, own)
        name = (await asyncio.to_thread(self.calendars.names)).get(calendar_id, "That calendar")
        return Message(f"📅 {literal(name)}: {OWN if own else SHARED}.", trust=Trust.FOREIGN)

    async def agenda_today(self, _: Occurrence) -> Paragraph:
        agenda = await self.calendars.agenda(Period.ending(self.clock.today(), 1))
        stub = for_owner(agenda.with_stubs(), "Today") if agenda.trust is Trust.FOREIGN else None
        return Paragraph(for_owner(agenda, "Today"), stub)


setup = CalendarFeature
