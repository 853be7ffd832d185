"""Meeting load, late events, travel, and the recurring titles that the owner has adopted."""

from services.calendar.patterns import CalendarPatterns
from services.calendar.service import has_calendars
from services.core import Period
from services.core.factor_source import FactorSource, Record


def calendar_factors(calendar_patterns: CalendarPatterns) -> FactorSource:
    def read(period: Period) -> list[Record]:
        return calendar_patterns.records(period)

    return FactorSource(read=read, when=has_calendars)
