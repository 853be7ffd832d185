"""Keeps one server connected. Whatever goes wrong with it ends here, as a line in our own words."""

import asyncio
import importlib
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from services.core import Clock, DaywardError, Unavailable, counted
from services.core.backoff import backoff
from services.core.disk import trim_log
from services.core.tasks import spawn
from services.mcp.config import ServerConfig

if TYPE_CHECKING:
    from services.mcp.connection import Connection

START_SECONDS = 30
LIST_SECONDS = 10
CALL_SECONDS = 30
FIRST_WAIT, MAX_WAIT = timedelta(minutes=1), timedelta(hours=1)
LOG_BYTES = 1_000_000


class Server:
    def __init__(
        self, name: str, entry: ServerConfig, log: Path, clock: Clock, changed: Callable[["Server"], None]
    ) -> None:
        self.name, self.entry = name, entry
        self.tools: list[dict[str, Any]] = []
        """The name, description and schema of each, as last listed."""
        self.problem: str | None = None
        self._log, self._clock, self._changed = log, clock, changed
        self._connection: Connection | None = None
        self._holder: asyncio.Task[None] | None = None
        self._release = asyncio.Event()
        # A server that is busy with a call must not be taken for one that hangs.
        self._one_at_a_time = asyncio.Lock()
        self._starts, self._next_start = 0, clock.now()

    @property
    def summary(self) -> str:
        free = sum(self.entry.is_read_only(tool["name"]) for tool in self.tools)
        return f"{counted(len(self.tools), 'tool')}, {free or 'none'} read-only"

    async def refresh(self, *, at_once: bool = False) -> None:
        """List its tools, starting it if need be. Only `at_once` cuts the wait after a failed start."""
        async with self._one_at_a_time:
            await self._refresh(at_once)

    async def check(self) -> str:
        await asyncio.shield(spawn(self.refresh(at_once=True)))
        if self.problem:
            raise Unavailable(self.problem)
        return self.summary

    async def call(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """The answer, and whether it is a failure. A call is never sent twice."""
        # The waits are for processes that keep falling over. A server over HTTP may be back at any moment.
        await asyncio.shield(spawn(self.refresh(at_once=bool(self.entry.url))))
        async with self._one_at_a_time:
            if not self._connection:
                raise Unavailable(f"{self.problem} Nothing was done. /mcp tries it again.")
            try:
                async with asyncio.timeout(CALL_SECONDS):
                    text, failed = await self._connection.call(tool, arguments)
            except Exception as error:
                raise Unavailable(f"{self._describe(error)} The call may or may not have happened.") from None
        return self.entry.redact(text), failed

    async def close(self) -> None:
        async with self._one_at_a_time:
            await self._disconnect()

    async def _refresh(self, at_once: bool) -> None:
        if self._connection:
            try:
                async with asyncio.timeout(LIST_SECONDS):
                    self.tools = await self._connection.tools()
                self._starts, self._next_start = 0, self._clock.now()
            except Exception as error:
                self.problem = self._describe(error)
                await self._disconnect()
        if not self._connection and (at_once or self._clock.now() >= self._next_start):
            await self._disconnect()
            started, self._release = asyncio.Event(), asyncio.Event()
            self._holder = spawn(self._hold(started))
            await started.wait()
            # Also after a good start, so that a server that keeps falling over is started ever more rarely.
            self._next_start = self._clock.now() + backoff(self._starts, FIRST_WAIT, MAX_WAIT)
            self._starts += 1
        trim_log(self._log, LOG_BYTES)
        self._changed(self)

    async def _hold(self, started: asyncio.Event) -> None:
        """The library cancels the task that opened a connection when it breaks, so it gets its own."""
        try:
            library = await asyncio.to_thread(importlib.import_module, "services.mcp.connection")
            async with (
                asyncio.timeout(START_SECONDS) as limit,
                library.connect(self.entry, self._log) as opened,
            ):
                self.tools = await opened.tools()
                limit.reschedule(None)
                self._connection, self.problem = opened, None
                started.set()
                await self._release.wait()
        except Exception as error:
            self.problem = self._describe(error)
        finally:
            self._connection = None
            started.set()

    async def _disconnect(self) -> None:
        self._release.set()
        if self._holder:
            await asyncio.wait([self._holder])

    def _describe(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, DaywardError):
            cause = str(error)
        elif isinstance(error, TimeoutError):
            cause = "did not answer in time."
        elif self.entry.url:
            cause = f'cannot be reached ({type(error).__name__}). Check that it runs, and its "url".'
        else:
            cause = f"has stopped or does not speak MCP. Its messages are in logs/{self._log.name}."
        return f"The MCP server {self.name} {cause}"
