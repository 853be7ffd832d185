"""The one SQLite database that holds all state outside the vault."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from services.core.errors import DamagedDatabase, DaywardError, is_corruption, is_disk_full
from services.core.locks import file_lock

DATABASE = "dayward.db"
BACKUPS = "backups"
MIGRATIONS = Path(__file__).parent / "migrations"
LOG_BYTES_KEPT = 8_000_000
"""Without a limit, the write-ahead log stays as large as the largest import made it."""
BUSY_SECONDS = 30
_WRITES = ("INSERT", "UPDATE", "DELETE")


def fault_of(path: Path, *, every_page: bool = True) -> str | None:
    """Whether the database is missing, empty or damaged. A new connection has no sound pages cached."""
    if not path.exists():
        return "missing" if any((path.parent / BACKUPS).glob("*.zip")) else None
    if not path.stat().st_size:
        return "empty"
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as connection:
            check = "PRAGMA integrity_check(1)" if every_page else "SELECT 'ok' FROM sqlite_schema"
            return None if connection.execute(check).fetchone() in (None, ("ok",)) else "damaged"
    except sqlite3.Error as error:
        if is_corruption(error):
            return "damaged"
        raise


class Database:
    """Usable from any thread. Instants are stored as Unix seconds, dates as ISO text."""

    def __init__(self, path: Path, called: str = "") -> None:
        self.path, self._called = path, called or str(path)
        self._per_thread, self._writer = threading.local(), threading.RLock()
        self.when_stopped: Callable[[], object] | None = None
        """If set, the first statement that meets damage or a full disk calls it, and no write follows: what
        is stored stays as a kill would have left it, and no error handler records half of the story."""
        self.stopped = self.is_damaged = False
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with file_lock(path.with_name("migration.lock")):
            self._migrate()

    def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
        try:
            with self._turn_to_write() if sql.startswith(_WRITES) else nullcontext():
                return self._connection.execute(sql, values)
        except sqlite3.Error as error:
            self._stop_if_unusable(error)
            raise

    def execute_many(self, sql: str, rows: Iterable[Iterable[Any]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, map(tuple, rows))

    def all(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        try:
            return self.execute(sql, *values).fetchall()
        except sqlite3.Error as error:  # With RETURNING, the commit comes after the last row.
            self._stop_if_unusable(error)
            raise

    def one(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.all(sql, *values)), None)

    def value(self, sql: str, *values: Any) -> Any:
        row = self.one(sql, *values)
        return row[0] if row else None

    def define(self, name: str, function: Callable[..., Any]) -> None:
        """An SQL function, for this thread's connection."""
        self._connection.create_function(name, -1, function, deterministic=True)

    def close(self) -> None:
        """This thread's connection."""
        if connection := vars(self._per_thread).pop("connection", None):
            connection.close()

    def copy_to(self, target: Path) -> None:
        """Through this thread's connection, which can still read a file that has been deleted."""
        target.touch(mode=0o600)
        with closing(sqlite3.connect(target)) as copy:
            self._connection.backup(copy)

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
            with self._turn_to_write():
                connection.execute("BEGIN IMMEDIATE")
                with connection:
                    yield
        except sqlite3.Error as error:
            self._stop_if_unusable(error)
            raise
        finally:
            if durable:
                connection.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """Only for speed. Left to SQLite, a writer polls ever more rarely, and misses an import's pauses."""
        has_turn = self._writer.acquire(timeout=BUSY_SECONDS)
        try:
            yield
        finally:
            if has_turn:
                self._writer.release()

    @contextmanager
    def authorizer(self, callback: Callable[..., int]) -> Iterator[None]:
        """SQLite tells it what each of this thread's statements is about to do."""
        outer, self._per_thread.authorizer = getattr(self._per_thread, "authorizer", None), callback
        self._connection.set_authorizer(callback)
        try:
            yield
        finally:
            self._per_thread.authorizer = outer
            self._connection.set_authorizer(outer)

    def stop(self, *, is_damaged: bool) -> None:
        if self.when_stopped and not self.stopped:
            self.stopped, self.is_damaged = True, is_damaged
            self.when_stopped()

    def _stop_if_unusable(self, error: sqlite3.Error) -> None:
        if is_disk_full(error) or is_corruption(error):
            self.stop(is_damaged=is_corruption(error))

    @property
    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._per_thread, "connection", None)
        if connection is None:
            if self.when_stopped and not (self.path.exists() and self.path.stat().st_size):
                self.stop(is_damaged=True)
                raise DamagedDatabase(self._called, "gone")
            connection = sqlite3.connect(self.path, isolation_level=None, timeout=BUSY_SECONDS)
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
        if fault := fault_of(self.path, every_page=False):
            raise DamagedDatabase(self._called, fault)
        if not self.path.exists():
            # Under another name, so that a kill leaves no empty file, which would count as a loss.
            (draft := self.path.with_suffix(".part")).touch(mode=0o600)
            with closing(sqlite3.connect(draft)) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            draft.rename(self.path)
        scripts = {int(script.name.split("_")[0]): script for script in sorted(MIGRATIONS.glob("*.sql"))}
        version = self.value("PRAGMA user_version")
        if version > max(scripts):
            raise DaywardError(f"{self._called} was written by a newer Dayward. Upgrade Dayward to open it.")
        if 0 < version < max(scripts) and (fault := fault_of(self.path)):
            raise DamagedDatabase(self._called, fault)
        self.execute("PRAGMA journal_mode = WAL")
        for number, script in scripts.items():
            if number > version:
                statements = script.read_text(encoding="utf-8")
                self._connection.executescript(f"BEGIN; {statements}; PRAGMA user_version = {number}; COMMIT")
