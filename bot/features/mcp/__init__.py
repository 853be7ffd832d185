import asyncio
from functools import partial

from assistant.tools.mcp import offer_tools
from bot.checks import Check
from bot.command import Command, Invocation, Purpose
from bot.core import Core
from bot.feature import Feature
from services.core import literal
from services.core.scheduler import Daemon
from services.mcp.server import Server
from services.mcp.servers import McpServers

REFRESH_SECONDS = 60


def _check_of(server: Server) -> Check:
    entry = server.entry
    return Check(
        "MCP server",
        server.check,
        60,
        label=f"MCP server ({server.name})",
        address=entry.url,
        state=lambda: (entry, server.problem),
    )


class McpFeature(Feature):
    def __init__(self, core: Core) -> None:
        offer = partial(offer_tools, core.skills)
        self.mcp = mcp = McpServers(core.settings.dayward_home, core.db, core.clock, core.outages, offer)
        super().__init__(
            purpose=Purpose.AUTOMATION,
            commands=[Command("mcp", "Test each MCP server", self.try_servers)],
            jobs=[Daemon("mcp_servers", self.keep_servers)],
            checks=[
                Check("mcp.json", mcp.check_file, state=mcp.file_state, when=lambda _: mcp.path.exists())
            ],
            read_checks=self.server_checks,
            recovery=[self.load_servers],
        )

    def server_checks(self) -> list[Check]:
        self.mcp.load()
        return [_check_of(server) for server in self.mcp.servers.values()]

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
