"""The owner's calendars."""

from bot.wiring.core import Core


class CalendarsWiring(Core):
    pass
