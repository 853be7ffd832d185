"""The web and MCP servers."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from assistant.tools.mcp import offer_tools
from bot.checks import Check
from bot.wiring.core import Core
from services.mcp.servers import McpServers
from services.web.search import WebSearch

if TYPE_CHECKING:
    from services.web.pages import Pages


class OutsideWiring(Core):
    @cached_property
    def pages(self) -> "Pages":
        from services.web.pages import Pages

        return Pages()

    @cached_property
    def search_engines(self) -> WebSearch:
        return WebSearch()

    @cached_property
    def mcp(self) -> McpServers:
        offer = partial(offer_tools, self.gate)
        return McpServers(self.settings.dayward_home, self.db, self.clock, self.outages, offer)

    async def recover(self) -> None:
        self.mcp.load()  # a tap on one of their cards may be waiting
        await super().recover()

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        if self.mcp.path.exists():
            yield Check("MCP servers", self.mcp.check, 60)
