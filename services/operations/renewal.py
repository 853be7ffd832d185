"""A bot that has grown large starts afresh once it is idle.

What it keeps of decades of notes lies scattered among its other objects, so dropping that would hand little
back to the system. A new process hands back all of it, and a restart loses nothing.
"""

import asyncio
import logging
import sys
import sysconfig
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from config import Settings, SettingsError, load_settings
from services.core import Clock, Database
from services.core.inbox import InboxState
from services.core.locks import is_locked
from services.operations.restart import Restarter
from services.operations.update import CHECKOUT

log = logging.getLogger(__name__)

MAX_IDLE_BYTES = 240 * 2**20
MIN_LIFE_UNUSED = timedelta(hours=1)
"""Lest a bot that is large from its start restart over and over."""
_PACKAGES = ("assistant", "bot", "scheduled_tasks", "services")
_INSTALLED = Path(sys.executable), Path(sysconfig.get_path("purelib"))


class Renewal:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        clock: Clock,
        is_at_work: Callable[[], bool],
        restarter: Restarter,
    ) -> None:
        self._settings, self._db, self._clock = settings, db, clock
        self._is_at_work, self._restarter = is_at_work, restarter
        self._started_at = self._used_at = clock.now().timestamp()
        self._loaded_at = time.time()  # Files are stamped by the system's clock.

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
        return (
            self._is_idle()
            and _is_large_and_alone()
            and not is_locked(self._settings.lock_path("doctor"))
            and self._settings_are_unchanged()
            and self._code_is_unchanged()
        )

    def _is_idle(self) -> bool:
        now = self._clock.now().timestamp()
        received_at = self._db.value("SELECT received_at FROM inbox ORDER BY id DESC LIMIT 1")
        unfinished = "SELECT 1 FROM inbox WHERE channel != 'terminal' AND state NOT IN (?, ?)"
        if self._db.one(unfinished, InboxState.DONE, InboxState.HELD):
            self.note_use()
        used_at = max(self._used_at, received_at or 0)
        if used_at == self._started_at and now - used_at < MIN_LIFE_UNUSED.total_seconds():
            return False
        return now - used_at >= self._settings.idle_seconds and not self._is_at_work()

    def _settings_are_unchanged(self) -> bool:
        """It is for the owner to say when saved settings take effect, and they may be faulty."""
        with suppress(SettingsError):
            return load_settings() == self._settings
        return False

    def _code_is_unchanged(self) -> bool:
        """Code that was pulled may need packages or upgrade steps, and would migrate the data.

        With another Python or other packages, as after `brew upgrade`, the bot may not start at all.
        """
        patterns = [f"{package}/**/*.{suffix}" for package in _PACKAGES for suffix in ("py", "sql")]
        files = [CHECKOUT / "config.py", *(file for it in patterns for file in CHECKOUT.glob(it))]
        with suppress(OSError):
            return max(file.stat().st_ctime for file in (*files, *_INSTALLED)) < self._loaded_at
        return False


def _is_large_and_alone() -> bool:
    """A child is at work, or is a server that would be slow to start again."""
    import psutil

    process = psutil.Process()
    return process.memory_info().rss > MAX_IDLE_BYTES and not process.children()
