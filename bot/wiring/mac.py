"""The Mac's own apps."""

from bot.wiring.core import Core


class MacWiring(Core):
    pass
