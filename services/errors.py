"""Failures whose message is written for the owner."""


class DaywardError(Exception):
    """Bad input or a refused request. The message says what is wrong and how to mend it."""


class Unavailable(DaywardError):
    """Something outside this process does not answer right now; trying later may work."""
