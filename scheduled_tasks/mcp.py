import asyncio

from services.core.scheduler import Daemon
from services.mcp.servers import McpServers

SECONDS_BETWEEN_LOOKS = 60


async def keep_servers(*, mcp: McpServers) -> None:
    while True:
        mcp.refresh()
        await asyncio.sleep(SECONDS_BETWEEN_LOOKS)


MCP_SERVERS = Daemon(name="mcp_servers", run=keep_servers)
