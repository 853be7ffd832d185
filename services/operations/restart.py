"""Restarting the bot in place. The request is stored, so any process can make it. A start clears it."""

import asyncio
import logging
import os
import sys
from contextlib import suppress
from typing import NoReturn

from services.core import Database
from services.core.outbox import Message, Outbox, Urgency
from services.core.tasks import Wakeup

LOOK_SECONDS = 1
FAREWELL_SECONDS = 10
WIND_DOWN_SECONDS = 5


class Restarter:
    def __init__(self, db: Database, outbox: Outbox) -> None:
        self._db, self._outbox, self._wakeup = db, outbox, Wakeup()

    def request(self, when_back: str, urgency: Urgency = Urgency.ALWAYS) -> None:
        self._db.set_state("restart", [when_back, urgency])

    def request_silently(self) -> None:
        if not self._db.get_state("restart"):
            self.request("")
        self._wakeup.notify()  # At once, before new work can begin.

    def announce_return(self) -> None:
        with self._db.transaction():
            if wish := self._db.get_state("restart"):
                if wish[0]:
                    self._outbox.put(Message(wish[0], urgency=Urgency(wish[1])))
                self._db.set_state("restart", None)

    async def until_due(self) -> None:
        """Return once a restart is asked for and the answer has gone out. What cannot go stays stored."""
        while not self._db.get_state("restart"):
            await self._wakeup.wait(LOOK_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(FAREWELL_SECONDS):
                while self._outbox.next_due():
                    await asyncio.sleep(0.1)


async def replace_process() -> NoReturn:
    """The process keeps its id, so launchd sees no exit. Its files close, which frees every lock."""
    import psutil

    # Listed first, because a grandchild cannot be found once its parent has ended.
    children = set(psutil.Process().children(recursive=True))
    if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=WIND_DOWN_SECONDS)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        children.update(psutil.Process().children(recursive=True))
        for child in children:
            with suppress(psutil.Error):
                end(child)
        psutil.wait_procs(children, WIND_DOWN_SECONDS)
    logging.shutdown()
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
