"""Small pieces for the tasks that share the event loop."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

log = logging.getLogger(__name__)

_background: set[asyncio.Task[Any]] = set()


def spawn[R](work: Coroutine[Any, Any, R]) -> asyncio.Task[R]:
    """Start a task that nobody has to await: it is kept alive, and its failure is logged."""

    def finished(task: asyncio.Task[R]) -> None:
        _background.discard(task)
        if not task.cancelled() and task.exception():
            log.error("A background task failed", exc_info=task.exception())

    task = asyncio.create_task(work)
    _background.add(task)
    task.add_done_callback(finished)
    return task


class Wakeup:
    """Wakes the worker of a stored queue."""

    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def notify(self) -> None:
        self._rung.set()

    async def wait(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._rung.wait()
        self._rung.clear()

    async def serve(self, step: Callable[[], Awaitable[bool]], idle_seconds: float = 5) -> None:
        """Repeat the step for ever, resting whenever it finds no work or fails (a full disk, say)."""
        while True:
            try:
                worked = await step()
            except Exception:
                log.exception("A queue's worker failed and will try again")
                await asyncio.sleep(idle_seconds)
            else:
                await (asyncio.sleep(0) if worked else self.wait(idle_seconds))


class Interrupted(Exception):
    """The owner cancelled the work."""


class Foreground:
    """The work that the owner is waiting for, and may cancel."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    async def run[R](self, work: Coroutine[Any, Any, R]) -> R:
        task = asyncio.create_task(work)
        self._running.add(task)
        try:
            return await task
        except asyncio.CancelledError:
            if task in self._running:
                raise
            raise Interrupted from None
        finally:
            self._running.discard(task)

    def interrupt(self) -> bool:
        running, self._running = self._running, set()
        return sum(task.cancel() for task in running) > 0
