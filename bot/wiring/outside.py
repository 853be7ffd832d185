"""The web and MCP servers."""

from bot.wiring.core import Core


class OutsideWiring(Core):
    pass
