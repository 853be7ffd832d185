"""The local event log: model calls, tool calls, approvals and job runs."""

import json
import logging
from typing import Any

from config import Settings
from services.core.clock import Clock
from services.core.database import Database

log = logging.getLogger(__name__)

KEPT_EVENTS = 20_000
MAX_DETAIL_CHARACTERS = 1_000
LOGGED = ("name", "id", "turn", "model", "tokens", "seconds", "state", "outcome", "failed")
"""The details that also go to the log file, which may leave the machine: none holds anyone's words."""


class EventLog:
    def __init__(self, settings: Settings, db: Database, clock: Clock) -> None:
        self._settings, self._db, self._clock = settings, db, clock

    def record(self, kind: str, **detail: Any) -> None:
        safe = {
            name: self._settings.redact(value)[:MAX_DETAIL_CHARACTERS] if isinstance(value, str) else value
            for name, value in detail.items()
        }
        query = "INSERT INTO events (at, kind, detail) VALUES (?, ?, ?)"
        self._db.execute(query, self._clock.now().timestamp(), kind, json.dumps(safe))
        log.info("%s: %s", kind, " ".join(f"{name}={safe[name]}" for name in LOGGED if name in safe))

    def prune(self) -> int:
        return self._db.execute(
            "DELETE FROM events WHERE id <= (SELECT max(id) FROM events) - ?", KEPT_EVENTS
        ).rowcount
