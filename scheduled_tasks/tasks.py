"""Keeps the list of tasks ready, and writes those that wait for the vault."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from services.core import DaywardError
from services.core.scheduler import Daemon
from services.core.tasks import Wakeup
from services.tasks.task_list import TaskList

SECONDS_BETWEEN_TRIES = 60


class TaskKeeper:
    def __init__(self, task_list: TaskList) -> None:
        self._list, self._wakeup = task_list, Wakeup()

    def vault_changed(self, notes: Collection[str]) -> None:
        self._list.finder.changed(notes)
        self._wakeup.notify()

    def daemon(self) -> Daemon:
        return Daemon("keep_tasks", lambda: self._wakeup.serve(self._step, SECONDS_BETWEEN_TRIES))

    async def _step(self) -> bool:
        finder = self._list.finder
        with suppress(DaywardError):  # /tasks names the cause.
            await asyncio.to_thread(self._list.note.catch_up)
            if finder.needs_look:
                await asyncio.to_thread(finder.look)
                await asyncio.to_thread(finder.save)
            elif finder.has_changes:
                await asyncio.to_thread(finder.known)
        return False
