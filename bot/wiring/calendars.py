"""The owner's calendars."""

from collections.abc import Iterator
from functools import cached_property

from bot.checks import Check
from bot.wiring.mac import MacWiring
from services.apple.eventkit import apple_backends
from services.calendar.backends import configured
from services.calendar.copies import Copies
from services.calendar.ownership import Ownership
from services.calendar.patterns import CalendarPatterns
from services.calendar.service import Calendars, has_calendars
from services.calendar.writing import CalendarWriter


class CalendarsWiring(MacWiring):
    @cached_property
    def calendars(self) -> Calendars:
        copies, backends = Copies(self.db), configured(self.settings, self.db)
        if self.settings.apple_calendar and self.osascript:
            backends += apple_backends(self.osascript, copies)
        return Calendars(backends, copies, Ownership(self.db), self.clock, self.settings.calendar_exclude)

    @cached_property
    def calendar_writer(self) -> CalendarWriter:
        return CalendarWriter(self.calendars, self.clock)

    @cached_property
    def calendar_patterns(self) -> CalendarPatterns:
        return CalendarPatterns(self.calendars, self.db)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        if has_calendars(self.settings) and "Calendars" not in self.probes.checks:
            yield Check("Calendars", self.calendars.check)
