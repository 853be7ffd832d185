"""Operating the bot from the phone."""

from bot.wiring.core import Core


class OperationsWiring(Core):
    pass
