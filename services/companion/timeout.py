"""The companion's way to step back from a conversation. It concerns chat and the heartbeat alone."""

from datetime import datetime
from typing import Literal, NamedTuple

from services.core import Clock, Database, instant, weekday_name

Mode = Literal["soft", "hard"]


class ActiveTimeout(NamedTuple):
    mode: Mode
    until: datetime
    """In the owner's time."""
    reason: str

    @property
    def banner(self) -> str:
        until = f"{weekday_name(self.until, short=True)} {self.until:%H:%M}"
        return f"⏸ I am taking a {self.mode} timeout until {until}. /timeout clear ends it."


class Timeout:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def start(self, mode: Mode, until: datetime, reason: str) -> ActiveTimeout:
        self._db.set_state("timeout", [mode, until.timestamp(), reason])
        return ActiveTimeout(mode, self._clock.local(until), reason)

    def clear(self) -> None:
        self._db.execute("DELETE FROM state WHERE key = 'timeout'")

    def current(self) -> ActiveTimeout | None:
        mode, until, reason = self._db.get_state("timeout", ["soft", 0, ""])
        is_running = until > self._clock.now().timestamp()
        return ActiveTimeout(mode, self._clock.local(instant(until)), reason) if is_running else None
