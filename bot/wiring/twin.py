"""The work twin."""

from bot.wiring.core import Core


class TwinWiring(Core):
    pass
