"""What every feature stands on. The names that nearly all of them need can be imported from here."""

from services.core.clock import Clock, instant
from services.core.database import Database
from services.core.errors import DaywardError, ForeignTextError, Unavailable, explain
from services.core.fingerprint import short_hash
from services.core.markdown import is_blank, literal, shorten
from services.core.period import Period
from services.core.trust import STUB, Trust
from services.core.wording import counted, describe_span, exact_date, long_date, short_date, weekday_name

__all__ = [
    "STUB",
    "Clock",
    "Database",
    "DaywardError",
    "ForeignTextError",
    "Period",
    "Trust",
    "Unavailable",
    "counted",
    "describe_span",
    "exact_date",
    "explain",
    "instant",
    "is_blank",
    "literal",
    "long_date",
    "short_date",
    "short_hash",
    "shorten",
    "weekday_name",
]
