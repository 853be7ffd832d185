"""A bot that has grown large starts afresh once it is idle.

What it keeps of decades of notes lies scattered among its other objects, so dropping that would hand little
back to the system. A new process hands back all of it, and a restart loses nothing.
"""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from config import Settings, SettingsError, load_settings
from services.core import Clock, Database
from services.core.inbox import InboxState
from services.core.scheduler import Scheduler
from services.operations.restart import Restarter

log = logging.getLogger(__name__)

MAX_IDLE_BYTES = 240 * 2**20
MIN_LIFE_UNUSED = timedelta(hours=1)
"""Lest a bot that is large from its start restart over and over."""


class Renewal:
    def __init__(
        self, settings: Settings, db: Database, clock: Clock, scheduler: Scheduler, restarter: Restarter
    ) -> None:
        self._settings, self._db, self._clock = settings, db, clock
        self._scheduler, self._restarter = scheduler, restarter
        self._started_at = self._used_at = clock.now().timestamp()

    def note_use(self) -> None:
        """For use that leaves nothing in the inbox."""
        self._used_at = self._clock.now().timestamp()

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(self._settings.idle_seconds / 5)
            if self.is_due():
                log.info("Restarting to free memory")
                return self._restarter.request_silently()

    def is_due(self) -> bool:
        return self._is_idle() and _is_large_and_alone() and self._settings_are_unchanged()

    def _is_idle(self) -> bool:
        now = self._clock.now().timestamp()
        received_at = self._db.value("SELECT received_at FROM inbox ORDER BY id DESC LIMIT 1")
        unfinished = "SELECT 1 FROM inbox WHERE channel != 'terminal' AND state NOT IN (?, ?)"
        if self._db.one(unfinished, InboxState.DONE, InboxState.HELD):
            self.note_use()
        used_at = max(self._used_at, received_at or 0)
        if used_at == self._started_at and now - used_at < MIN_LIFE_UNUSED.total_seconds():
            return False
        return now - used_at >= self._settings.idle_seconds and not self._scheduler.under_way()[0]

    def _settings_are_unchanged(self) -> bool:
        """It is for the owner to say when saved settings take effect, and they may be faulty."""
        with suppress(SettingsError):
            return load_settings() == self._settings
        return False


def _is_large_and_alone() -> bool:
    """A child is at work, or is a server that would be slow to start again."""
    import psutil

    process = psutil.Process()
    return process.memory_info().rss > MAX_IDLE_BYTES and not process.children()
