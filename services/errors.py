"""The import path that the owner's skills use."""

from services.core import DaywardError as DaywardError
from services.core import ForeignTextError

QuotesOthers = ForeignTextError
