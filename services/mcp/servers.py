"""All the servers in mcp.json, which may be edited at any time."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

from services.core import Clock, Database, DaywardError, counted
from services.core.outages import Outages
from services.core.tasks import spawn
from services.mcp.config import read_entries
from services.mcp.server import Server

TIMEOUT_SECONDS = 5
TELL_AFTER = timedelta(minutes=30)


class McpServers:
    def __init__(
        self, home: Path, db: Database, clock: Clock, outages: Outages, offer: Callable[[list[Server]], None]
    ) -> None:
        """`offer` is given all the servers whenever their tools may have changed."""
        self.path = home / "mcp.json"
        self.servers: dict[str, Server] = {}
        self._db, self._clock, self._outages, self._offer = db, clock, outages, offer
        self._refreshing: dict[Server, asyncio.Task[None]] = {}

    def load(self) -> DaywardError | None:
        """Follow the file, starting nothing. A wrong file turns every server off, and gives its fault."""
        entries, fault = {}, None
        try:
            entries = read_entries(self.path) if self.path.exists() else {}
            self._outages.clear("mcp.json")
        except DaywardError as error:
            self._outages.report("mcp.json", str(error), TELL_AFTER)
            fault = error
        if entries == {name: server.entry for name, server in self.servers.items()}:
            return fault
        for name, server in list(self.servers.items()):
            if entries.get(name) != server.entry:
                del self.servers[name]
                self._refreshing.pop(server, None)
                self._outages.clear(f"mcp:{name}")
                spawn(server.close())
        for name in [name for name in entries if name not in self.servers]:
            log = self.path.parent / "logs" / f"mcp-{quote(name, safe='')[:100]}.log"
            server = self.servers[name] = Server(name, entries[name], log, self._clock, self._changed)
            server.tools = self._db.get_state(f"mcp:{name}", [])
        self._offer(list(self.servers.values()))
        return fault

    def refresh(self) -> None:
        """Look after each server in the background, so that none waits for another."""
        self.load()
        for server in self.servers.values():
            if server not in self._refreshing or self._refreshing[server].done():
                self._refreshing[server] = spawn(server.refresh())

    async def learn_tools(self) -> None:
        """Start the servers whose tools are not known yet, and wait a little for those never tried."""
        self.load()
        unknown = [server for server in self.servers.values() if not server.tools]
        untried = [server for server in unknown if server not in self._refreshing]
        if unknown:
            self.refresh()
        if untried:
            await asyncio.wait([self._refreshing[server] for server in untried], timeout=TIMEOUT_SECONDS)

    async def test(self) -> list[Server]:
        """Try every server now."""
        if fault := self.load():
            raise fault
        servers = list(self.servers.values())
        await asyncio.shield(asyncio.gather(*(spawn(server.refresh(at_once=True)) for server in servers)))
        return servers

    async def check_file(self) -> str:
        if fault := self.load():
            raise fault
        holds_keys = any(server.entry.env or server.entry.headers for server in self.servers.values())
        if holds_keys and self.path.stat().st_mode & 0o077:
            raise DaywardError(f"Other users can read your servers' keys. Run: chmod 600 '{self.path}'")
        return f"{self.path} lists {counted(len(self.servers), 'server')}"

    def file_state(self) -> int | None:
        """Changes with the file's content and permissions."""
        return self.path.stat().st_ctime_ns if self.path.exists() else None

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self.servers.values()))

    def _changed(self, server: Server) -> None:
        if self.servers.get(server.name) is not server:
            return
        key = f"mcp:{server.name}"
        if server.problem:
            self._outages.report(key, server.problem, TELL_AFTER)
        else:
            self._outages.clear(key)
        # Kept, so that after a restart its tools can be found and approved before it has started.
        if server.tools != self._db.get_state(key, []):
            self._db.set_state(key, server.tools)
        self._offer(list(self.servers.values()))
