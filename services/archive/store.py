"""Conversations held elsewhere. They have a file of their own, so that their bulk slows nothing else."""

import hashlib
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path

from services.core import Clock, Database, DaywardError, Period, Unavailable
from services.importing.format import ImportRun
from services.search.terms import whole_words

MAX_SUMMARIES = 5000
"""Each has vectors in memory, so only this many of the newest conversations get one."""
_CONVERSATIONS_PER_REPORT = 1000
_CHARACTERS_PER_COMMIT = 2_000_000


@dataclass(frozen=True)
class ArchivedMessage:
    by_owner: bool
    text: str
    at: datetime | None = None
    """Without a zone, it is the owner's time."""


@dataclass(frozen=True)
class ArchivedChat:
    key: str
    """The same in every export."""
    source: str
    title: str
    messages: list[ArchivedMessage]


class _ArchiveDatabase(Database):
    def _migrate(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > 3:
            raise DaywardError(f"{self.path} was written by a newer Dayward. Upgrade Dayward to open it.")
        if not version:
            self.path.chmod(0o600)
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            self._connection.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {schema} PRAGMA user_version = 1; COMMIT"
            )
        if version < 2:
            self._connection.executescript(
                "BEGIN; ALTER TABLE messages ADD COLUMN import INTEGER NOT NULL DEFAULT 0;"
                " CREATE INDEX messages_by_import ON messages (import); PRAGMA user_version = 2; COMMIT"
            )
        if version < 3:  # the later imports that brought a message again
            self._connection.executescript(
                "BEGIN; CREATE TABLE repeats (message INTEGER, import INTEGER, PRIMARY KEY (message, import))"
                " WITHOUT ROWID; PRAGMA user_version = 3; COMMIT"
            )


def speaker(message: sqlite3.Row) -> str:
    return "Owner" if message["by_owner"] else "Assistant"


def within(period: Period | None) -> str:
    return f"day BETWEEN '{period.first}' AND '{period.last}'" if period else "1"


class Archive:
    """Every method blocks. All that it holds is foreign text, as owners paste other people's into chats."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self._path, self._clock = path, clock

    @cached_property
    def db(self) -> Database:
        return _ArchiveDatabase(self._path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise Unavailable(f"The imported history in {self._path} cannot be used: {error}.") from None

    def all(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Until something is imported, there is no file."""
        with self._explained():
            return self.db.all(sql, *values) if self._path.exists() else []

    def add(self, conversations: Iterable[ArchivedChat], run: ImportRun) -> str:
        """Store the messages that are not there yet, and say how many those were."""
        counts: Counter[str] = Counter()
        repeated = array("q")
        with self._explained():
            for batch in _commits(conversations):
                with self.db.transaction():
                    for conversation in batch:
                        new = self._add(conversation, run.number, repeated)
                        run.changed_elsewhere |= bool(new)
                        counts.update(conversations=1, messages=len(conversation.messages), new=new)
                        if counts["conversations"] % _CONVERSATIONS_PER_REPORT == 0:
                            run.progress(f"Read {counts['conversations']:,} conversations.")
            if counts["new"]:  # else the import is not recorded
                with self.db.transaction():
                    rows = ((message, run.number) for message in repeated)
                    self.db.execute_many("INSERT OR IGNORE INTO repeats VALUES (?, ?)", rows)
        return (
            f"Conversations: {counts['conversations']:,}. Messages: {counts['messages']:,}"
            f" ({counts['new']:,} new). They can be searched now."
        )

    def _add(self, conversation: ArchivedChat, import_number: int, repeated: "array[int]") -> int:
        title = " ".join(conversation.title.split())[:200] or "Untitled"
        query = """INSERT INTO conversations (key, source, title) VALUES (?, ?, ?)
                   ON CONFLICT DO UPDATE SET key = key RETURNING id, size"""
        [(ref, size)] = self.db.all(query, conversation.key, conversation.source, title)
        known: defaultdict[bytes, list[int]] = defaultdict(list)
        for message, digest in self.db.all(
            "SELECT id, digest FROM messages WHERE conversation = ? ORDER BY number DESC", ref
        ):
            known[digest].append(message)
        number, days = size, [""]
        for said in conversation.messages:
            digest = hashlib.sha256(f"{said.by_owner} {said.text}".encode()).digest()[:12]
            if known[digest]:
                repeated.append(known[digest].pop())  # A second "yes" is a message of its own.
                continue
            number, day = number + 1, said.at and str(self._day(said.at))
            days.append(day or "")
            row = self.db.execute(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                *(ref, number, digest, said.by_owner, day, said.text, import_number),
            ).lastrowid
            self._add_words(row, number, title, said.text)
        self.db.execute(
            "UPDATE conversations SET size = ?, day = nullif(max(coalesce(day, ''), ?), '') WHERE id = ?",
            *(number, max(days), ref),
        )
        return int(number - size)

    def _add_words(self, row: int | None, number: int, title: str, text: str) -> None:
        words = whole_words(f"{title} {text}" if number == 1 else text)
        self.db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", row, words)

    def holds_unrecorded(self) -> bool:
        return self._holds(0)

    def _holds(self, import_number: int) -> bool:
        return bool(self.all("SELECT 1 FROM messages WHERE import = ? LIMIT 1", import_number))

    def undo_import(self, number: int) -> str:
        if not self._holds(number):
            return ""
        with self._explained(), self.db.transaction():
            self.db.execute("DELETE FROM repeats WHERE import = ?", number)
            # What a later export had too now belongs to that one.
            self.db.execute(
                """UPDATE messages SET import = (SELECT min(import) FROM repeats WHERE message = id)
                   WHERE import = ? AND id IN (SELECT message FROM repeats)""",
                number,
            )
            self.db.execute(
                """UPDATE conversations SET summary = NULL, summarised = 0 WHERE EXISTS (
                   SELECT 1 FROM messages
                   WHERE conversation = conversations.id AND import = ? AND number <= summarised)""",
                number,
            )
            self.db.execute("DELETE FROM messages WHERE import = ?", number)
            self.db.execute("DELETE FROM conversations WHERE id NOT IN (SELECT conversation FROM messages)")
            self.db.execute(
                """UPDATE conversations SET (size, day) =
                   (SELECT max(number), max(day) FROM messages WHERE conversation = conversations.id)"""
            )
            # A table without content forgets a row only if it is given the very words that it was given then.
            self.db.execute("INSERT INTO words (words) VALUES ('delete-all')")
            for row in self.db.execute(
                "SELECT messages.id, number, title, text FROM messages"
                " JOIN conversations ON conversations.id = conversation"
            ):
                self._add_words(*row)
        return ""

    def _day(self, at: datetime) -> date:
        return (self._clock.local(at) if at.tzinfo else at).date()

    def conversation(self, ref: int) -> sqlite3.Row:
        if found := self.all("SELECT * FROM conversations WHERE id = ?", ref):
            return found[0]
        raise DaywardError(f"There is no imported conversation {ref}.")

    def newest(self, period: Period | None, count: int, skip: int = 0) -> list[sqlite3.Row]:
        return self.all(
            f"SELECT * FROM conversations WHERE {within(period)} ORDER BY day DESC, id DESC LIMIT ? OFFSET ?",
            *(count, skip),
        )

    def messages(self, ref: int, first: int, last: int) -> list[sqlite3.Row]:
        query = "SELECT * FROM messages WHERE conversation = ? AND number BETWEEN ? AND ? ORDER BY number"
        return self.all(query, ref, first, last)

    def keep_summary(self, ref: int, size: int, summary: str) -> None:
        self.all("UPDATE conversations SET summary = ?, summarised = ? WHERE id = ?", summary, size, ref)


def _commits(conversations: Iterable[ArchivedChat]) -> Iterator[list[ArchivedChat]]:
    batch, size = [], 0
    for conversation in conversations:
        if conversation.messages:
            batch.append(conversation)
            size += sum(200 + len(said.text) for said in conversation.messages)
        if size > _CHARACTERS_PER_COMMIT:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
