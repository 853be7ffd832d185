"""The stored copies of tickets, merge requests, failed pipelines and wiki pages."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from config import Settings
from services.core import Clock, Database, describe_span, instant, literal
from services.core.corpus import Corpus, Document, LazyDocument
from services.core.wording import first_bullets
from services.work import code
from services.work.configured import SERVICES, has_code, services_in

DUTIES = {"ticket": "Open tickets", "review": "Waiting for your review"}
STALE_AFTER = timedelta(hours=2)


class WorkEvent(NamedTuple):
    type: str
    at: datetime
    mark: str = ""
    """An item gives an event of one type again only when this changes."""


@dataclass(frozen=True, kw_only=True)
class WorkItem:
    key: str
    stamp: str
    """As the service's listing shows it."""
    title: str
    url: str
    status: str
    text: str
    updated: datetime
    audience: str
    duty: str = ""
    """One of DUTIES, if it waits for the owner."""
    events: list[WorkEvent] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    """For workflows, beside its key, title, address and status."""


class WorkItems:
    def __init__(self, settings: Settings, db: Database, clock: Clock) -> None:
        self._settings, self._db, self._clock = settings, db, clock

    def briefing_lines(self, most: int = 5) -> list[str]:
        """Markdown that holds other people's words."""
        kinds, lines = services_in(self._settings), []
        for duty, heading in DUTIES.items() if kinds else ():
            stored = self._db.all(
                "SELECT * FROM work_items WHERE duty != '' AND duty = ? ORDER BY updated_at DESC", duty
            )
            if rows := [row for row in stored if row["kind"] in kinds]:
                lines.append(f"**{heading}: {len(rows)}**{self._age({row['kind'] for row in rows})}")
                items = [
                    f"- {literal(row['key'])} {literal(row['title'])} ({literal(row['status'])})"
                    for row in rows
                ]
                lines += first_bullets(items, most)
        return lines

    def progress(self, kind: str) -> dict[str, Any]:
        """What the sync of this service remembers between its runs."""
        return dict(self._db.get_state(f"work:{kind}", {}))

    def note_progress(self, kind: str, **values: Any) -> None:
        self._db.set_state(f"work:{kind}", self.progress(kind) | values)

    def get(self, kind: str, key: str) -> sqlite3.Row | None:
        return self._db.one("SELECT * FROM work_items WHERE kind = ? AND key = ?", kind, key)

    def key_at(self, url: str) -> str | None:
        key: str | None = self._db.value("SELECT key FROM work_items WHERE url = ?", url)
        return key

    def summaries(self, kind: str) -> dict[str, sqlite3.Row]:
        """Without their text, and those fetched longest ago first."""
        rows = self._db.all(
            "SELECT key, stamp, duty, fetched_at FROM work_items WHERE kind = ? ORDER BY fetched_at", kind
        )
        return {row["key"]: row for row in rows}

    def put(self, kind: str, item: WorkItem) -> list[WorkEvent] | None:
        """The events that it did not have before, or None if nothing in it has changed."""
        before, marks = self.get(kind, item.key), {event.type: event.mark for event in item.events}
        digest = hashlib.sha256(repr((item.stamp, item.text, item.audience, item.duty)).encode()).hexdigest()
        self._db.execute(
            "INSERT OR REPLACE INTO work_items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(kind, item.key, item.stamp, item.title, item.url, item.status, item.audience, item.duty),
            *(item.updated.timestamp(), self._clock.now().timestamp(), json.dumps(marks), digest, item.text),
        )
        if before and before["digest"] == digest:
            return None
        known = json.loads(before["events"]) if before else {}
        return [event for event in item.events if known.get(event.type) != event.mark]

    def remove(self, kind: str, key: str) -> bool:
        return self._db.execute("DELETE FROM work_items WHERE kind = ? AND key = ?", kind, key).rowcount > 0

    def documents(self, kind: str, keys: Collection[str] | None) -> Iterator[LazyDocument]:
        def read(key: str) -> Document | None:
            if not (row := self.get(kind, key)):
                return None
            day = self._clock.local(instant(row["updated_at"])).date()
            return Document(key, row["text"], day=day, names=(key, row["title"]), audience=row["audience"])

        for key, digest in self._db.all("SELECT key, digest FROM work_items WHERE kind = ?", kind):
            if keys is None or key in keys:
                yield LazyDocument(key, digest, partial(read, key))

    def _age(self, kinds: set[str]) -> str:
        synced = min(self.progress(kind).get("synced_at") or 0 for kind in kinds)
        if not synced:
            return " (so far; the first sync has not finished)"
        age = self._clock.now() - instant(synced)
        return f" (as of {describe_span(age)} ago)" if age > STALE_AFTER else ""


def work_corpora(items: WorkItems, settings: Settings) -> list[Corpus]:
    stored = (
        Corpus(kind=kind, documents=partial(items.documents, kind), when=SERVICES[kind]) for kind in SERVICES
    )
    return [*stored, Corpus(kind="code", documents=lambda keys: code.files(settings), when=has_code)]
