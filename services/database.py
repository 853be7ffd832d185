"""The one SQLite database that holds all state outside the vault."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from services.errors import DaywardError, is_disk_full
from services.locks import file_lock

DATABASE = "dayward.db"
MIGRATIONS = Path(__file__).parent / "migrations"
LOG_BYTES_KEPT = 8_000_000
"""Without a limit, the write-ahead log stays as large as the largest import made it."""


class Database:
    """Usable from any thread. Instants are stored as Unix seconds, dates as ISO text."""

    def __init__(self, path: Path, called: str = "") -> None:
        self.path, self._called = path, called or str(path)
        self._per_thread = threading.local()
        self.when_full: Callable[[], object] | None = None
        """If set, the first write that finds no room calls it, and is the last: what is stored stays as a
        kill would have left it, and no error handler records half of the story."""
        self.stopped = False
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with file_lock(path.with_name("migration.lock")):
            self._migrate()

    def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, values)
        except sqlite3.Error as error:
            self._stop_if_full(error)
            raise

    def execute_many(self, sql: str, rows: Iterable[Iterable[Any]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, map(tuple, rows))

    def all(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        try:
            return self.execute(sql, *values).fetchall()
        except sqlite3.Error as error:  # With RETURNING, the commit comes after the last row.
            self._stop_if_full(error)
            raise

    def one(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.all(sql, *values)), None)

    def value(self, sql: str, *values: Any) -> Any:
        row = self.one(sql, *values)
        return row[0] if row else None

    def close(self) -> None:
        """This thread's connection."""
        vars(self._per_thread).pop("connection").close()

    def get_state(self, key: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM state WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    def set_state(self, key: str, value: Any) -> None:
        self.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", key, json.dumps(value))

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """All or nothing; an inner transaction joins the outer one. Never await inside one.

        Every commit survives a killed process. A durable one also survives a power cut.
        """
        connection = self._connection
        if connection.in_transaction:
            yield
            return
        if durable:
            connection.execute("PRAGMA synchronous = FULL")
        try:
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield
        except sqlite3.Error as error:
            self._stop_if_full(error)
            raise
        finally:
            if durable:
                connection.execute("PRAGMA synchronous = NORMAL")

    def _stop_if_full(self, error: sqlite3.Error) -> None:
        if self.when_full and not self.stopped and is_disk_full(error):
            self.stopped = True
            self.when_full()

    @property
    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._per_thread, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, isolation_level=None, timeout=30)
            connection.row_factory = sqlite3.Row
            # Rows move between pages, and a message that held a secret must leave no copy where it stood.
            connection.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"
                f"PRAGMA journal_size_limit = {LOG_BYTES_KEPT}"
            )
            self._per_thread.connection = connection
        if self.stopped:
            connection.execute("PRAGMA query_only = ON")
        return connection

    def _migrate(self) -> None:
        if not self.path.exists():
            self.path.touch(mode=0o600)
        scripts = {int(script.name.split("_")[0]): script for script in sorted(MIGRATIONS.glob("*.sql"))}
        version = self.value("PRAGMA user_version")
        if version > max(scripts):
            raise DaywardError(f"{self._called} was written by a newer Dayward. Upgrade Dayward to open it.")
        self.execute("PRAGMA journal_mode = WAL")
        for number, script in scripts.items():
            if number > version:
                statements = script.read_text(encoding="utf-8")
                self._connection.executescript(f"BEGIN; {statements}; PRAGMA user_version = {number}; COMMIT")
