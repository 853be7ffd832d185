"""Work knowledge and workflows."""

from bot.wiring.core import Core


class WorkWiring(Core):
    pass
