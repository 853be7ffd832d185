"""Records what an import does to the database's rows, and takes it back.

Temporary triggers do the recording. They see only the importing thread's connection, so a format stores
through its feature's ordinary methods while the bot writes beside it.
"""

import json
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from sqlite3 import Row

from services.core import Database

_ROWS_AT_ONCE = 500
_dump = json.JSONEncoder(default=lambda blob: [blob.hex()], separators=(",", ":")).encode


def _checksum(*values: object) -> int:
    return zlib.crc32(repr(values).encode())


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self._db.all("SELECT name FROM pragma_table_info(?)", table)]

    @contextmanager
    def recording(self, number: int, tables: Iterable[str]) -> Iterator[None]:
        """Each table needs a primary key of texts or integers, which no update changes."""
        db = self._db
        db.define("dump_row", lambda *pairs: _dump(dict(batched(pairs, 2, strict=True))))
        db.define("checksum", _checksum)
        db.execute("PRAGMA recursive_triggers = ON")  # or REPLACE would delete unseen
        db.execute("CREATE TEMP TABLE offered (in_table TEXT, key TEXT)")
        try:
            for table in tables:
                self._watch(number, table)
            yield
            # Undoing an earlier import must spare the rows that this one would have brought too.
            if self.has_changes(number):
                db.execute(
                    "UPDATE import_changes"
                    " SET repeated_by = json_insert(coalesce(repeated_by, '[]'), '$[#]', ?)"
                    " WHERE (in_table, key) IN (SELECT * FROM offered) AND import < ?",
                    *(number, number),
                )
        finally:
            for (name,) in db.all("SELECT name FROM sqlite_temp_schema WHERE type = 'trigger'"):
                db.execute(f"DROP TRIGGER {name}")
            db.execute("DROP TABLE offered")
            db.execute("PRAGMA recursive_triggers = OFF")

    def has_changes(self, number: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM import_changes WHERE import = ? LIMIT 1", number))

    def undo(self, number: int, columns: dict[str, list[str]]) -> int:
        """Count the rows that stay because something other than an import has changed them since."""
        stayed, keys = 0, {table: self._key(table) for table in self._tables(number)}
        changes = self._db.all("SELECT * FROM import_changes WHERE import = ?", number)
        for batch in batched(changes, _ROWS_AT_ONCE, strict=False):
            with self._db.transaction():
                for change in batch:
                    table, place = change["in_table"], tuple(change[:3])
                    if not self._hand_over(change):
                        stayed += not self._restore(change, keys[table], columns.get(table, ["*"]))
                    self._db.execute(
                        "DELETE FROM import_changes WHERE (in_table, key, import) = (?, ?, ?)", *place
                    )
            time.sleep(0.002)  # SQLite's writers do not queue
        return stayed

    def heir(self, table: str, key: str, number: int) -> int | None:
        """The first later import that has this row too. `key` is the primary key as a JSON array."""
        later: int | None = self._db.value(
            """SELECT min(id) FROM (
                   SELECT import AS id FROM import_changes WHERE in_table = ? AND key = ?
                   UNION ALL SELECT imports.id FROM import_changes, json_each(repeated_by) AS repeat
                   JOIN imports ON imports.id = repeat.value
                   WHERE in_table = ? AND import_changes.key = ? AND import = ? AND NOT undone
               ) WHERE id > ?""",
            *(table, key, table, key, number, number),
        )
        return later

    def _tables(self, number: int) -> list[str]:
        found = self._db.all("SELECT DISTINCT in_table FROM import_changes WHERE import = ?", number)
        return [table for (table,) in found]

    def _key(self, table: str) -> list[str]:
        found = self._db.all("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table)
        return [name for (name,) in found]

    def _watch(self, number: int, table: str) -> None:
        def key(row: str) -> str:
            return f"'{table}', json_array({', '.join(f'{row}.{name}' for name in self._key(table))})"

        names = self.columns(table)
        old = "dump_row({})".format(", ".join(f"'{name}', old.\"{name}\"" for name in names))
        new = "checksum({})".format(", ".join(f'new."{name}"' for name in names))
        for event, row, before, after in (
            ("INSERT", "new", "NULL", new),
            ("UPDATE", "new", old, new),
            ("DELETE", "old", old, "checksum()"),
        ):
            self._db.execute(
                f"""CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN
                        INSERT INTO import_changes VALUES ({key(row)}, {number}, {before}, {after}, NULL)
                        ON CONFLICT DO UPDATE SET new = excluded.new;
                    END"""
            )
        self._db.execute(
            f"""CREATE TEMP TRIGGER {table}_offered BEFORE INSERT ON {table}
                BEGIN INSERT INTO offered VALUES ({key("new")}); END"""
        )

    def _hand_over(self, change: Row) -> bool:
        """A later import that has the row too keeps it, and will one day restore what this one replaced."""
        table, key, number, old, new, repeated_by = change
        if later := self.heir(table, key, number):
            self._db.execute(
                "INSERT INTO import_changes VALUES (?, ?, ?, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET old = excluded.old",
                *(table, key, later, old, new, repeated_by),
            )
        return bool(later)

    def _restore(self, change: Row, key_names: list[str], columns: list[str]) -> bool:
        table, key = change["in_table"], json.loads(change["key"])
        where = f"{table} WHERE {' AND '.join(f'{name} = ?' for name in key_names)}"
        now = self._db.one(f"SELECT {', '.join(columns)} FROM {where}", *key)
        if change["new"] not in (None, _checksum(*now or ())):
            return not now
        if change["old"] is None:
            self._db.execute(f"DELETE FROM {where}", *key)
        else:
            old = json.loads(change["old"])
            self._db.execute(
                f"REPLACE INTO {table} ({', '.join(old)}) VALUES ({', '.join('?' * len(old))})",
                *(bytes.fromhex(value[0]) if isinstance(value, list) else value for value in old.values()),
            )
        return True
