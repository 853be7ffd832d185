"""Tells whether a table of the database has changed, whichever process wrote to it."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from services.core.database import Database

_IGNORED = ("state", "table_versions", "json_", "sqlite_")
"""`state` changes with every message."""
_read: ContextVar[set[str]] = ContextVar("tables_read")


class TableVersions:
    """A table gets its triggers when it is first asked about, so that no other pays for them."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._watched: set[str] = set()

    def of(self, tables: Collection[str]) -> dict[str, int]:
        """Asking counts as reading them, so a result that rests on a kept one rests on its tables too."""
        _read.get(set()).update(tables)
        for table in set(tables) - self._watched:
            with self._db.transaction():
                self._db.execute("INSERT OR IGNORE INTO table_versions VALUES (?, random())", table)
                for change in ("insert", "update", "delete"):
                    self._db.execute(
                        f"CREATE TRIGGER IF NOT EXISTS {table}_{change}_version AFTER {change} ON {table}"
                        f" BEGIN UPDATE table_versions SET version = random() WHERE name = '{table}'; END"
                    )
            self._watched.add(table)
        return {name: version for name, version in self._all().items() if name in tables}

    @contextmanager
    def of_tables_read(self) -> Iterator[dict[str, int]]:
        """Afterwards it holds the version that each table which this thread read had at the start."""
        before, commits = self._all(), self._db.value("PRAGMA data_version")
        read: set[str] = set()
        versions: dict[str, int] = {}

        def note(action: int, table: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ and table and not table.startswith(_IGNORED):
                read.add(table)
            return sqlite3.SQLITE_OK

        token = _read.set(read)
        try:
            with self._db.authorizer(note):
                yield versions
        finally:
            _read.reset(token)
        versions |= self.of(read)
        if self._db.value("PRAGMA data_version") != commits:  # Someone wrote meanwhile.
            versions |= {table: before.get(table, 0) for table in read}

    def _all(self) -> dict[str, int]:
        return {row["name"]: row["version"] for row in self._db.all("SELECT * FROM table_versions")}
