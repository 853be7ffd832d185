"""Entries in one file a day, each written exactly once: the part that daily notes and the AI log share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from sqlite3 import Row

from services.core import Clock, Database, DaywardError, Trust, instant
from services.vault import splice
from services.vault.encoding import require_extendable
from services.vault.files import Vault
from services.vault.intents import Intents
from services.vault.markup import tidy_tags, tidy_text
from services.vault.versions import NoteVersions

WATCHED_FOR = timedelta(days=3)
"""For this long after an entry is written, the owner is told if it vanishes."""

_UNFINISHED = "(waiting IS NOT NULL OR intent IS NOT NULL)"


@dataclass(frozen=True)
class JournalEntry:
    key: str
    day: date
    path: str
    """Relative to the vault. While the entry waits, where it is expected to go."""
    label: str
    """Its local time, as in "09:30"; in the AI log, its whole heading."""
    text: str
    tags: tuple[str, ...]
    trust: Trust
    waiting: str | None = None
    """Why it is not in the vault yet."""
    removed: bool = False


class Journal(ABC):
    name: str

    def __init__(self, vault: Vault, db: Database, clock: Clock) -> None:
        self._vault = vault
        self._db = db
        self._clock = clock
        self._intents = Intents(vault, db)
        self._versions = NoteVersions(db)

    @abstractmethod
    def _path(self, day: date) -> str:
        """The day's file; may raise Unavailable."""

    @abstractmethod
    def _opening(self, now: datetime) -> str:
        """What a new file begins with."""

    @abstractmethod
    def _body(self, label: str, text: str, tags: Sequence[str], trust: Trust) -> str:
        """The entry's lines."""

    def _lead(self, content: bytes) -> str:
        """What goes between the file's end and a new entry."""
        return splice.lead_after(content)

    def opening_of(self, path: str) -> bytes | None:
        """What the file began with, if we made it and the template has not changed since."""
        for row in self._rows("path = ? AND created ORDER BY id DESC LIMIT 1", path):
            if (opening := self._opening_for(row)) and splice.digest(opening) == row["origin"]:
                return opening
        return None

    def has_waiting(self) -> bool:
        return bool(self._rows(f"{_UNFINISHED} LIMIT 1"))

    def flush(self) -> list[JournalEntry]:
        """Write the waiting entries in order, and return those that still wait."""
        with self._vault.lock():
            held_up: dict[str, str] = {}
            for row in self._unfinished():
                try:
                    if row["day"] not in held_up:
                        self._write(self._settled(row["key"]))
                except DaywardError as error:
                    held_up[row["day"]] = str(error)
                    with suppress(DaywardError):
                        self._settled(row["key"])
                if (cause := held_up.get(row["day"])) and row["waiting"] not in (None, cause):
                    with self._db.transaction(durable=True):
                        self._db.execute(
                            "UPDATE vault_entries SET waiting = ? WHERE id = ? AND waiting IS NOT NULL",
                            *(cause, row["id"]),
                        )
            return [_entry(row) for row in self._unfinished() if row["waiting"]]

    def entry(self, key: str) -> JournalEntry:
        return _entry(self._row(key))

    def remove(self, key: str) -> JournalEntry:
        with self._vault.lock():
            row = self._settled(key)
            if row["waiting"]:
                with self._db.transaction(durable=True):
                    self._intents.update(row, removed=True, waiting=None)
            elif not row["removed"]:
                content, start, end = self._find(row, row["body"])
                rest = splice.after_gap(content[end:])
                new = content[:start] + rest if rest else self._as_it_was(row, content[:start])
                self._intents.write(row, row["path"], content, new, removed=True)
            return _entry(self._settled(key))

    def replace(self, key: str, text: str, trust: Trust, standing: str | None = None) -> JournalEntry:
        """`standing` is the body that the file holds, if a stale copy has brought back an earlier one."""
        text = tidy_text(text)
        with self._vault.lock():
            row = self._settled(key)
            if row["removed"]:
                raise DaywardError("That entry has been removed. Send the text as a new note.")
            body = self._body(row["label"], text, json.loads(row["tags"]), trust)
            columns = {"text": text, "trust": trust, "body": body}
            standing = standing or row["body"]
            if row["waiting"] or body == standing:
                with self._db.transaction(durable=True):
                    self._intents.update(row, **columns)
            else:
                content, start, end = self._find(row, standing)
                require_extendable(content, row["path"])
                new = (
                    content[:start] + body.replace("\n", splice.line_ending(content)).encode() + content[end:]
                )
                strays = self._strays(row, row["path"], body, content[:start])
                earlier = {*json.loads(row["earlier_bodies"]), standing} - {body}
                columns |= {"earlier_bodies": json.dumps(sorted(earlier))}
                watch = self._watch(self._versions.keep(row["path"], content[:start] + content[end:]))
                self._intents.write(row, row["path"], content, new, **columns, **watch, strays=strays)
            return _entry(self._settled(key))

    def _add(
        self, key: str, at: datetime, path: str, label: str, text: str, tags: Sequence[str], trust: Trust
    ) -> JournalEntry:
        text, tags = tidy_text(text), tidy_tags(tags)
        # Stored before the lock is taken, so that the text is safe even if the vault hangs.
        self._db.execute(
            "INSERT OR IGNORE INTO vault_entries (journal, key, at, day, path, label, text, tags, trust,"
            " body, waiting) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'It has not been written yet.')",
            *(self.name, key, at.timestamp(), self._clock.local(at).date().isoformat(), path, label),
            *(text, json.dumps(tags), trust, self._body(label, text, tags, trust)),
        )
        self.flush()
        return self._entries("key = ?", key)[0]

    def _write(self, row: Row) -> None:
        if not row["waiting"]:
            return
        day = date.fromisoformat(row["day"])
        path = self._path(day)
        if path != row["path"]:
            self._intents.update(row, path=path)
        old = self._vault.read(path)
        head = self._opening_for(row) if old is None else old
        require_extendable(head, path)
        lead = self._lead(head)
        added = (lead + f"{row['body']}\n".replace("\n", splice.line_ending(head))).encode()
        origin = self._versions.keep(path, head, added)
        for_undo = {"lead": lead, "origin": origin, "created": old is None}
        strays = self._strays(row, path, row["body"], head)
        self._intents.write(row, path, old, head + added, **for_undo, **self._watch(origin), strays=strays)

    def _watch(self, version: str) -> dict[str, object]:
        """The columns for noticing that it vanished."""
        return {"watched_until": (self._clock.now() + WATCHED_FOR).timestamp(), "written_among": version}

    def _opening_for(self, row: Row) -> bytes:
        time = self._clock.local(instant(row["at"])).timetz()
        return self._opening(datetime.combine(date.fromisoformat(row["day"]), time)).encode()

    def _settled(self, key: str) -> Row:
        """The row, once no interrupted write to its file is left in doubt."""
        # The + keeps SQLite from going through all of the file's entries.
        for row in self._rows(f"{_UNFINISHED} AND intent IS NOT NULL AND +path = ?", self._row(key)["path"]):
            self._intents.settle(row)
        return self._row(key)

    def _row(self, key: str) -> Row:
        if not (found := self._rows("key = ?", key)):
            raise DaywardError("There is no such entry.")
        return found[0]

    def _find(self, row: Row, body: str) -> tuple[bytes, int, int]:
        content = self._vault.read(row["path"]) or b""
        places = splice.places(content, body)
        above, below = self._twins(row, row["path"], body)
        if len(places) <= max(above + row["strays"], 0) + below:
            raise DaywardError(f"That entry has been changed since, so it stays. Edit {row['path']}.")
        return content, *places[-below - 1]

    def _twins(self, row: Row, path: str, body: str) -> tuple[int, int]:
        """How often the same lines stand in our earlier, and in our later, entries of that file."""
        condition = "path = ? AND instr(body, ?) AND id != ? AND NOT removed AND waiting IS NULL"
        others = self._rows(condition, path, body, row["id"])
        later = [
            other["id"] > row["id"] for other in others for _ in splice.places(other["body"].encode(), body)
        ]
        return later.count(False), later.count(True)

    def _strays(self, row: Row, path: str, body: str, head: bytes) -> int:
        return len(splice.places(head, body)) - self._twins(row, path, body)[0]

    def _as_it_was(self, row: Row, head: bytes) -> bytes | None:
        """The file without its last entry. The gap may be that of an earlier entry, removed since."""
        for other in self._rows("path = ? AND id <= ? ORDER BY id DESC", row["path"], row["id"]):
            if splice.digest(original := head.removesuffix(other["lead"].encode())) == other["origin"]:
                return None if other["created"] else original
        return head.removesuffix(row["lead"].encode())

    def _unfinished(self) -> list[Row]:
        return self._rows(f"{_UNFINISHED} ORDER BY id")

    def _entries(self, condition: str, *values: object) -> list[JournalEntry]:
        return [_entry(row) for row in self._rows(condition, *values)]

    def _rows(self, condition: str, *values: object) -> list[Row]:
        return self._db.all(
            f"SELECT * FROM vault_entries WHERE journal = ? AND {condition}", self.name, *values
        )


def _entry(row: Row) -> JournalEntry:
    day, tags, trust = date.fromisoformat(row["day"]), tuple(json.loads(row["tags"])), Trust(row["trust"])
    return JournalEntry(
        row["key"],
        day,
        row["path"],
        row["label"],
        row["text"],
        tags,
        trust,
        row["waiting"],
        bool(row["removed"]),
    )
