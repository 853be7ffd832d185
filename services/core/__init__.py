"""What every feature stands on. The names that nearly all of them need can be imported from here."""

from services.core.clock import Clock, instant
from services.core.database import Database
from services.core.errors import DaywardError, QuotesOthers, Unavailable, explain
from services.core.markdown import is_blank, literal, shorten
from services.core.period import Period
from services.core.trust import STUB, Trust

__all__ = [
    "STUB",
    "Clock",
    "Database",
    "DaywardError",
    "Period",
    "QuotesOthers",
    "Trust",
    "Unavailable",
    "explain",
    "instant",
    "is_blank",
    "literal",
    "shorten",
]
