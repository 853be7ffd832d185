import asyncio
from functools import partial

from assistant.tools.mcp import offer_tools
from bot.checks import Check
from bot.command import Command, Invocation, Purpose
from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.feature import Feature
from services.core import literal
from services.core.scheduler import Daemon
from services.mcp.servers import McpServers

REFRESH_SECONDS = 60


class McpFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.db, offer = core.db, partial(offer_tools, core.skills)
        self.mcp = mcp = McpServers(core.settings.dayward_home, core.db, core.clock, core.outages, offer)
        super().__init__(
            purpose=Purpose.AUTOMATION,
            commands=[Command("mcp", "Test each MCP server", self.try_servers)],
            jobs=[Daemon("mcp_servers", self.keep_servers)],
            dashboard=self.dashboard_part,
            checks=[Check("MCP servers", mcp.check, 60, doctor_only=True, when=lambda _: mcp.path.exists())],
            recovery=[self.load_servers],
        )

    def dashboard_part(self) -> DashboardPart:
        from bot.features.mcp.pages import mcp_pages

        return mcp_pages(self.mcp, self.db)

    async def load_servers(self) -> None:
        self.mcp.load()  # A tap on one of their cards may be waiting.

    async def keep_servers(self) -> None:
        while True:
            self.mcp.refresh()
            await asyncio.sleep(REFRESH_SECONDS)

    async def try_servers(self, _: Invocation) -> str:
        lines = [
            f"⚠️ {literal(server.problem)}"
            if server.problem
            else f"✅ **{literal(server.name)}**: {server.summary}"
            for server in await self.mcp.test()
        ]
        return "\n".join(lines) or f"No MCP server is set up. List yours in {literal(str(self.mcp.path))}."


setup = McpFeature
