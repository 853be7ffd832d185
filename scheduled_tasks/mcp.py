import asyncio
from dataclasses import dataclass

from services.core.scheduler import Daemon, Job
from services.mcp.servers import McpServers

SECONDS_BETWEEN_LOOKS = 60


@dataclass
class McpJobs:
    mcp: McpServers

    async def keep_servers(self) -> None:
        while True:
            self.mcp.refresh()
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    def jobs(self) -> list[Job | Daemon]:
        return [Daemon("mcp_servers", self.keep_servers)]
