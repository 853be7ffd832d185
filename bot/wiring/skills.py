"""Skills, dev ticks and the local model server."""

from bot.wiring.core import Core


class SkillsWiring(Core):
    pass
