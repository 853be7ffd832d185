"""Failures whose message is written for the owner."""

import logging


class DaywardError(Exception):
    """Bad input or a refused request. The message says what is wrong and how to mend it."""


class Unavailable(DaywardError):
    """Something outside this process does not answer right now; trying later may work."""


class NotAnExport(DaywardError):
    """No format reads the file, as opposed to an export with a fault in it."""


def explain(error: Exception) -> str:
    """One line for the owner. A fault of ours is logged, and its text is not passed on."""
    if isinstance(error, DaywardError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}); the log has the details."
