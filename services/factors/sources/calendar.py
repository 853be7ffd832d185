"""Meeting load, late events, travel, and the recurring titles that the owner has adopted."""

from services.calendar.patterns import CalendarPatterns
from services.calendar.service import has_calendars
from services.factors.source import FactorSource, Record
from services.life_context.section import Period


def read(period: Period, *, calendar_patterns: CalendarPatterns) -> list[Record]:
    return calendar_patterns.records(period)


CALENDAR = FactorSource(read=read, when=has_calendars)
