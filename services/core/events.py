"""The local event log: model calls, tool calls, approvals and job runs."""

import json
from typing import Any

from config import Settings
from services.core.clock import Clock
from services.core.database import Database

KEPT_EVENTS = 20_000
MAX_DETAIL_CHARACTERS = 1_000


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

    def prune(self) -> int:
        return self._db.execute(
            "DELETE FROM events WHERE id <= (SELECT max(id) FROM events) - ?", KEPT_EVENTS
        ).rowcount
