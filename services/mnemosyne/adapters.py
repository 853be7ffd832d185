"""mnemosyne-core's bot.db: the food and medication logs, and the conversation."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import batched
from pathlib import Path

from services.core import Clock, Database, DaywardError, instant, short_hash
from services.core.corpus import Corpus, Document, LazyDocument
from services.importing.format import Format, ImportRun
from services.importing.upload import Member
from services.intake.log import Intake, IntakeLog, parse_dose
from services.search.index import Index

TABLES = {
    "food_log": ("name", "protein", "carbs", "fats", "comment"),
    "drug_log": ("name", "dosage"),
    "message_log": ("content", "response"),
}
ROWS_AT_ONCE = 500

type Row = tuple[str, datetime, list[str]]
"""A key that is the same at each import, the time, and the other cells."""


def recognises(member: Member) -> bool:
    head = member.head
    return head.startswith(b"SQLite format 3\0") and any(table.encode() in head for table in TABLES)


def _read(path: Path) -> tuple[list[Intake], list[Intake], list[Row]]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as source:
        source.text_factory = lambda data: data.decode(errors="replace")
        meals = [_meal(key, at, *cells) for key, at, cells in _rows(source, "food_log")]
        doses = [_dose(key, at, *cells) for key, at, cells in _rows(source, "drug_log")]
        return meals, doses, list(_rows(source, "message_log"))


def _meal(key: str, at: datetime, name: str, *cells: str) -> Intake:
    protein, carbs, fats = (amount.capitalize() or None for amount in cells[:3])
    return Intake(key, "food", at, name, None, protein, carbs, fats, cells[3])


def _dose(key: str, at: datetime, name: str, dosage: str) -> Intake:
    try:
        return Intake(key, "drug", at, name, parse_dose(dosage))
    except DaywardError:
        return Intake(key, "drug", at, name, 0 if dosage == "0" else None, comment=dosage)


def _rows(source: sqlite3.Connection, table: str) -> Iterator[Row]:
    if not source.execute(
        "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", (table,)
    ).fetchone():
        return
    columns = ", ".join(f"trim(coalesce({column}, ''))" for column in ("datetime", *TABLES[table]))
    seen: Counter[str] = Counter()
    for number, time, *cells in source.execute(f"SELECT rowid, {columns} FROM {table} ORDER BY rowid"):
        try:
            at = datetime.fromisoformat(time)
        except ValueError:
            raise DaywardError(f"row {number} of {table} has '{time[:40]}' for its time") from None
        # By content, as a second bot.db would use the same row numbers. Two equal rows are two entries.
        digest = short_hash(repr([table, time, cells]))
        seen[digest] += 1
        yield f"mnemosyne:{digest}:{seen[digest]}", at if at.tzinfo else at.replace(tzinfo=UTC), cells


def _store_messages(messages: list[Row], db: Database) -> int:
    new = 0
    for batch in batched(messages, ROWS_AT_ONCE, strict=False):
        with db.transaction():
            for key, at, texts in batch:
                insert = "INSERT OR IGNORE INTO earlier_messages VALUES (?, ?, ?, ?)"
                new += db.execute(insert, key, at.timestamp(), *texts).rowcount
    return new


def mnemosyne_format(intake: IntakeLog, db: Database, index: Index) -> Format:
    def read(members: list[Member], run: ImportRun) -> str:
        reports = []
        for member in members:
            try:
                with member.on_disk() as path:
                    meals, doses, messages = _read(path)
            except (sqlite3.Error, DaywardError) as error:
                advice = "Stop mnemosyne-core, mend or copy the file again, and import it. Nothing was stored"
                raise DaywardError(f"{member.name}: {str(error).rstrip('.')}. {advice}.") from None
            counts = {
                title: (len(entries), sum(map(intake.store, batched(entries, ROWS_AT_ONCE, strict=False))))
                for title, entries in (("Meals", meals), ("Doses", doses))
            }
            counts["Messages"] = len(messages), _store_messages(messages, db)
            index.changed("mnemosyne_chat")
            found = " ".join(f"{title}: {total:,} ({new:,} new)." for title, (total, new) in counts.items())
            reports.append(f"Read mnemosyne-core's {member.name}. {found}")
        return "\n".join(reports)

    return Format(
        title="mnemosyne-core's bot.db",
        recognises=recognises,
        run=read,
        tables=("intake", "earlier_messages"),
        after_undo=lambda: index.changed("mnemosyne_chat"),
    )


def mnemosyne_corpus(db: Database, clock: Clock) -> Corpus:
    """The conversation imported from mnemosyne-core. Forwards are not marked in it, so it is all foreign."""

    def documents(keys: Collection[str] | None) -> Iterator[LazyDocument]:
        def read(key: str) -> Document:
            [(at, content, response)] = db.all(
                "SELECT at, content, response FROM earlier_messages WHERE key = ?", key
            )
            return Document(key, f"{content}\n\n{response}".strip(), day=clock.local(instant(at)).date())

        return (
            LazyDocument(key, "row", partial(read, key))
            for (key,) in db.all("SELECT key FROM earlier_messages")
        )

    return Corpus(kind="mnemosyne_chat", documents=documents)
