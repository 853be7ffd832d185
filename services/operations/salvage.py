"""Brings into a backup's database what the present one knows better, before it takes its place."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from services.core import Database

HEADER_BYTES = 100
PAGE_COUNT = slice(28, 32)
MAX_SKIPPED_ROWS = 20_000
ID_GAP = 100_000
NAMED_BY_ID = ("inbox", "outbox", "actions", "attachments")
"""Entries, buttons and folders outlast these rows, so their ids must never be used again."""


def salvage(damaged: Path, db: Database) -> bool:
    """Copy every row that can be read. Only a table with holes keeps the backup's. True if none had any."""
    with tempfile.TemporaryDirectory(dir=db.path.parent.parent, suffix=".part") as scratch:
        copy = Path(scratch, damaged.name)
        for path in (damaged, Path(f"{damaged}-wal")):
            with suppress(FileNotFoundError):
                shutil.copy(path, scratch)
        _mend_header(copy, db)
        with closing(sqlite3.connect(copy)) as old, db.transaction():
            old.execute("PRAGMA writable_schema = ON")  # or one bad line of the schema hides every table
            tables = db.all("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
            whole = [_copy_table(old, db, name) for (name,) in tables]
            try:
                _reserve_ids(db, old.execute("SELECT * FROM sqlite_sequence").fetchall())
            except sqlite3.DatabaseError:
                used = dict(map(tuple, db.all("SELECT * FROM sqlite_sequence")))
                _reserve_ids(db, [(name, used.get(name, 0) + ID_GAP) for name in NAMED_BY_ID])
    return all(whole)


def carry_over(present: Path, db: Database) -> None:
    """Going back must neither repeat what has been done since, nor drop what still waits."""
    db.execute("ATTACH ? AS present", str(present))
    entry, message = (
        ", ".join(row["name"] for row in db.all(f"PRAGMA present.table_info({table})") if row["name"] != "id")
        for table in ("vault_entries", "inbox")
    )
    statements = (
        f"""INSERT INTO vault_entries ({entry}) SELECT {entry} FROM present.vault_entries WHERE 1 ORDER BY id
            ON CONFLICT DO UPDATE SET ({entry}) = (excluded.{entry.replace(", ", ", excluded.")})
            WHERE at = excluded.at""",
        "INSERT OR IGNORE INTO vault_uncommitted (path) SELECT path FROM present.vault_uncommitted",
        """DELETE FROM inbox WHERE state != 'done'
           AND (id, received_at) IN (SELECT id, received_at FROM present.inbox)""",
        f"""INSERT OR IGNORE INTO inbox (id, {message})
            SELECT iif(id IN (SELECT id FROM main.inbox), NULL, id), {message} FROM present.inbox
            WHERE state != 'done' OR key IS NOT NULL ORDER BY id""",
        """UPDATE inbox SET conversation = (SELECT max(id) FROM conversations)
           WHERE conversation NOT IN (SELECT id FROM conversations)""",
        """UPDATE outbox SET state = 'sent' WHERE state = 'waiting'
           AND (id, queued_at) IN (SELECT id, queued_at FROM present.outbox WHERE state = 'sent')""",
        """UPDATE reminders SET due_at = later.due_at, schedule = later.schedule, state = later.state
           FROM present.reminders AS later WHERE later.key = reminders.key AND later.text = reminders.text
           AND reminders.due_at < (SELECT max(queued_at) FROM present.outbox) AND later.state != 'deleted'""",
        "INSERT OR REPLACE INTO jobs SELECT * FROM present.jobs",
        "INSERT OR REPLACE INTO usage SELECT * FROM present.usage",
    )
    with db.transaction():
        _reserve_ids(db, list(map(tuple, db.all("SELECT * FROM present.sqlite_sequence"))))
        for statement in statements:
            db.execute(statement)
    db.execute("DETACH present")


def _reserve_ids(db: Database, used: list[tuple[str, int]]) -> None:
    for table, last in used:
        update = "UPDATE main.sqlite_sequence SET seq = max(seq, ?) WHERE name = ?"
        if not db.execute(update, last, table).rowcount:
            db.execute("INSERT INTO main.sqlite_sequence VALUES (?, ?)", table, last)


def _mend_header(copy: Path, db: Database) -> None:
    """With a sound header and no page count, SQLite reads whatever pages the file has."""
    db.close()  # opening the file beside SQLite would drop its locks
    with db.path.open("rb") as sound:
        header = bytearray(sound.read(HEADER_BYTES))
    header[PAGE_COUNT] = bytes(4)
    copy.touch()
    with copy.open("r+b") as file:
        file.write(header)


def _copy_table(old: sqlite3.Connection, db: Database, table: str) -> bool:
    try:
        columns = old.execute(f"PRAGMA table_info({table})").fetchall()
    except sqlite3.DatabaseError:
        return False
    known = {row["name"] for row in db.all(f"PRAGMA table_info({table})")}
    if not (names := [f'"{name}"' for _, name, *_ in columns if name in known]):
        return False
    select = f"SELECT {', '.join(names)} FROM {table} NOT INDEXED"
    try:
        rows, is_whole = old.execute(select).fetchall(), True
        db.execute(f"DELETE FROM {table}")
    except sqlite3.DatabaseError:
        key = [f'"{name}"' for _, name, *_, place in sorted(columns, key=lambda column: column[-1]) if place]
        has_no_rowid = db.value("SELECT wr FROM pragma_table_list WHERE name = ?", table)
        walk = (
            _rows_from_both_ends(old, table, names, key) if has_no_rowid else _rows_by_id(old, table, names)
        )
        rows, is_whole = list(walk), False
        if not key:
            # Without a key nothing is replaced, and the backup's rows would be there twice.
            same = " AND ".join(f"{name} IS ?" for name in names)
            db.execute_many(f"DELETE FROM {table} WHERE {same}", rows)
    insert = f"INSERT OR REPLACE INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    for row in rows:
        try:
            db.execute(insert, *row)
        except sqlite3.IntegrityError:
            is_whole = False
    return is_whole


def _rows_by_id(old: sqlite3.Connection, table: str, names: list[str]) -> Iterator[tuple[object, ...]]:
    """One at a time, stepping over those on a bad page."""
    select = f"SELECT rowid, {', '.join(names)} FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
    last, skipped = 0, 0
    while skipped < MAX_SKIPPED_ROWS:
        try:
            if not (row := old.execute(select, (last + 1,)).fetchone()):
                return
            last, skipped = row[0], 0
            yield row[1:]
        except sqlite3.DatabaseError:
            last, skipped = last + 1, skipped + 1


def _rows_from_both_ends(
    old: sqlite3.Connection, table: str, names: list[str], key: list[str]
) -> Iterator[tuple[object, ...]]:
    select = f"SELECT {', '.join([*key, *names])} FROM {table} NOT INDEXED"
    for sign, way in ((">", "ASC"), ("<", "DESC")):
        order = f"ORDER BY {', '.join(f'{name} {way}' for name in key)} LIMIT 1"
        onward = f"{select} WHERE ({', '.join(key)}) {sign} ({', '.join('?' * len(key))}) {order}"
        with suppress(sqlite3.DatabaseError):
            row = old.execute(f"{select} {order}").fetchone()
            while row:
                yield row[len(key) :]
                row = old.execute(onward, row[: len(key)]).fetchone()
