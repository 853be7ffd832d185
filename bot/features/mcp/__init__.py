from dataclasses import dataclass
from functools import partial

from assistant.tools.mcp import offer_tools
from bot.checks import Check
from bot.command import Command, Invocation, Tap
from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.feature import Feature
from scheduled_tasks.mcp import McpJobs
from services.core import literal
from services.mcp.servers import McpServers


@dataclass
class McpCommands:
    mcp: McpServers

    async def try_servers(self, _: Invocation) -> str:
        lines = [
            f"⚠️ {literal(server.problem)}"
            if server.problem
            else f"✅ **{literal(server.name)}**: {server.summary}"
            for server in await self.mcp.test()
        ]
        return "\n".join(lines) or f"No MCP server is set up. List yours in {literal(str(self.mcp.path))}."

    def commands(self) -> list[Command | Tap]:
        return [Command("mcp", "Test each MCP server", self.try_servers)]


@dataclass(frozen=True, kw_only=True)
class McpFeature(Feature):
    mcp: McpServers


def setup(core: Core) -> McpFeature:
    offer = partial(offer_tools, core.skills)
    mcp = McpServers(core.settings.dayward_home, core.db, core.clock, core.outages, offer)

    async def load_servers() -> None:
        mcp.load()  # A tap on one of their cards may be waiting.

    def dashboard() -> DashboardPart:
        from bot.features.mcp.pages import mcp_pages

        return mcp_pages(mcp, core.db)

    return McpFeature(
        mcp=mcp,
        commands=McpCommands(mcp).commands(),
        jobs=McpJobs(mcp).jobs(),
        dashboard=dashboard,
        checks=[Check("MCP servers", mcp.check, 60, doctor_only=True, when=lambda _: mcp.path.exists())],
        recovery=[load_servers],
    )
