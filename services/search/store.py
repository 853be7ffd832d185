"""The index's own SQLite file: passages, their terms and their vectors. All of it can be made again."""

import hashlib
import json
import shutil
import sqlite3
import tempfile
from collections.abc import Collection
from datetime import UTC, datetime, time
from itertools import chain, repeat, takewhile
from operator import eq
from pathlib import Path

from services.core import Database, short_hash
from services.core.corpus import Document
from services.core.locks import file_lock
from services.search.passages import Passage, passages
from services.search.scope import Scope, places
from services.search.terms import terms
from services.vault.moment import format_moment

FORMAT = 5
"""Raise this when the schema, the passages or the terms change, and the index is built anew."""
_COMMON = 500
_PAGES_AT_ONCE = 500
_FROM_HERE = "id >= ?1 AND id < ((?1 >> 20) + 1) << 20"
"""This passage and the later ones of its document."""


def digest_of(document: Document) -> str:
    return short_hash(repr(document), 32)


def is_damage(error: BaseException) -> bool:
    """As opposed to a full disk or a busy file, which building anew would not mend."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_ERROR:
        return any(sign in str(error) for sign in ("no such table", "vtable", "file format"))
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)


class Store(Database):
    """One build of the index, in a folder of its own. Any process may read and write it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._frequencies: dict[str, int] = {}
        super().__init__(folder / "index.db")

    def _migrate(self) -> None:
        """An old index is replaced, not migrated."""

    @classmethod
    def begin(cls, link: Path, replacing: Path | None) -> None:
        """Point the link at an empty build, unless another process already has. Readers follow the link."""
        with file_lock(link.with_suffix(".lock")):
            if link.is_dir() and link.resolve() != replacing:
                return
            old, store = link.resolve(), cls(Path(tempfile.mkdtemp(prefix=f"{link.name}.", dir=link.parent)))
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            store._connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {schema} COMMIT")
            (store.folder / "link").symlink_to(store.folder.name)
            shutil.rmtree(old, ignore_errors=True)
            (store.folder / "link").replace(link)

    def put(self, kind: str, document: Document, stamp: str) -> None:
        day = document.day
        dated = [format_moment(datetime.combine(day, time.min, UTC), "D MMMM YYYY")] if day else []
        # Not its tags: one entry's tag says nothing of the others, and each is found where it is written.
        labels = " ".join([*document.names, *dated])[:1000]
        # A note without text is still found by its name.
        parts = passages(document.text, document.trust) or [Passage("", "", document.trust)]
        rows = [(part.trust, f"{labels} {part.headings}", part.text) for part in parts]
        with self.transaction():
            number = self.value(
                """INSERT INTO documents VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE
                   SET (stamp, digest, path, day, places, audience) = (?3, ?4, ?5, ?6, ?7, ?8)
                   RETURNING id""",
                *(kind, document.key, stamp, digest_of(document)),
                *(document.path, day and day.isoformat(), places(document), document.audience),
            )
            # A note mostly grows at its end, so the passages before the first change stay.
            first = number << 20
            old = self.all(f"SELECT trust, labels, text FROM passages WHERE {_FROM_HERE} ORDER BY id", first)
            kept = sum(takewhile(bool, map(eq, map(tuple, old), rows)))
            self._remove_passages(first + kept)
            added = list(enumerate(rows[kept:], first + kept))
            for passage_id, row in added:
                self._add(passage_id, *row)
            # In one run, as FTS5 writes out what it has gathered whenever a statement with a trigger begins.
            self.execute_many(
                "INSERT INTO words (rowid, terms) VALUES (?, ?)",
                [(passage_id, terms(f"{labels} {text}")) for passage_id, (_, labels, text) in added],
            )

    def _add(self, passage_id: int, trust: str, labels: str, text: str) -> None:
        vector_id = 0
        if text:
            digest = hashlib.sha256(text.encode()).digest()[:16]
            self.execute("INSERT OR IGNORE INTO vectors (digest) VALUES (?)", digest)
            vector_id = self.value("SELECT id FROM vectors WHERE digest = ?", digest)
        self.execute(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?)", passage_id, vector_id, trust, labels, text
        )

    def remove(self, kind: str, key: str) -> None:
        with self.transaction():
            number = self.value("DELETE FROM documents WHERE kind = ? AND key = ? RETURNING id", kind, key)
            if number is not None:
                self._remove_passages(number << 20)

    def _remove_passages(self, first: int) -> None:
        gone = self.all(f"DELETE FROM passages WHERE {_FROM_HERE} RETURNING id, labels || ' ' || text", first)
        self.execute_many(
            "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)",
            [(passage_id, terms(text)) for passage_id, text in gone],
        )

    def frequencies(self, wanted: Collection[str]) -> dict[str, int]:
        """How many passages hold each term. Large counts are slow to take, and kept until `tidy`."""
        counts = {term: self._frequencies.get(term, 0) for term in wanted}
        counted = self.all(
            "SELECT term, doc FROM json_each(?) AS wanted CROSS JOIN vocabulary ON term = wanted.value",
            json.dumps([term for term in wanted if not counts[term]], ensure_ascii=False),
        )
        self._frequencies |= {term: count for term, count in counted if count >= _COMMON}
        return counts | dict(map(tuple, counted))

    def size(self) -> int:
        """The number of passages."""
        return int(self.value("SELECT passages FROM totals"))

    def unembedded(self) -> int:
        return int(self.value("SELECT count(*) FROM vectors WHERE uses > 0 AND vector IS NULL"))

    def holds(self, scope: Scope, *, unembedded: bool = False) -> bool:
        condition, values = scope.condition()
        waiting = """vectors INDEXED BY unembedded CROSS JOIN passages ON vector_id = vectors.id
                     AND uses > 0 AND vector IS NULL
                     CROSS JOIN documents ON documents.id = passages.id >> 20"""
        rows = waiting if unembedded else "documents"
        return bool(self.one(f"SELECT 1 FROM {rows} WHERE {condition} LIMIT 1", *values))

    def is_sound(self) -> bool:
        self.execute("INSERT INTO words (words) VALUES ('integrity-check')")
        return bool(self.value("PRAGMA quick_check(1)") == "ok")

    def tidy(self) -> None:
        self.execute("DELETE FROM vectors WHERE uses = 0 AND NOT listed")
        # 'optimize' in steps, as FTS5's manual has it: syncing it all at once would hold up the inbox's sync.
        for pages in chain([-_PAGES_AT_ONCE], repeat(_PAGES_AT_ONCE)):
            before = self._connection.total_changes
            self.execute("INSERT INTO words (words, rank) VALUES ('merge', ?)", pages)
            if self._connection.total_changes - before < 2:
                break
        self._frequencies.clear()
