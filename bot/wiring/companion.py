"""Personas, the heartbeat, the journal and the lantern."""

from bot.wiring.core import Core


class CompanionWiring(Core):
    pass
