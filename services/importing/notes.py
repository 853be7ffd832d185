"""Adds a diary's entries to the daily notes, once, and takes them out again."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Row

from services.core import Database, DaywardError, Trust, Unavailable, counted, is_blank
from services.importing.format import ImportRun
from services.importing.ledger import Ledger
from services.vault import splice
from services.vault.daily_notes import DailyNotes
from services.vault.encoding import require_extendable
from services.vault.files import Vault
from services.vault.git import VaultGit, remember_for_commit
from services.vault.markup import entry_text, open_fence, tidy_tags, tidy_text
from services.vault.note import parse_note

NOTE_TABLES = ("imported_entries",)
MAX_SYNCED_NOTES = 50
"""More new notes than this go to the disk together. Notes that existed are always synced one by one."""


@dataclass(frozen=True)
class DiaryEntry:
    at: datetime
    """The time on the writer's own clock, which decides the note and the label."""
    text: str
    tags: Sequence[str] = ()


class ImportedNotes:
    """A format that uses it lists it in `stores`, and NOTE_TABLES in `tables`."""

    def __init__(self, vault: Vault, notes: DailyNotes, git: VaultGit, db: Database) -> None:
        self._vault, self._notes, self._git, self._db = vault, notes, git, db

    def add(self, entries: Iterable[DiaryEntry], run: ImportRun) -> str:
        """Write the new ones once the owner has agreed, and return a line for the report."""
        entries = [entry for entry in entries if not is_blank(entry.text)]
        if not (new := self._new(entries)):
            self._remember(entries)
            return "No diary entry is new."
        count = counted(sum(map(len, new.values())), "diary entry", "diary entries", grouped=True)
        notes = counted(len(new), "daily note", grouped=True)
        if not run.confirm("notes", f"This adds {count} to your vault, and changes {notes}. Go ahead?"):
            return f"{count} not added to the daily notes."
        run.changed_elsewhere = True
        blank_note, is_few = self._notes.blank_note(), len(new) <= MAX_SYNCED_NOTES
        for path, bodies in new.items():
            with self._vault.lock():
                old = self._vault.read(path)
                head = blank_note(next(iter(bodies.values())).at.date()).encode() if old is None else old
                require_extendable(head, path)
                # After a kill, some stand there already.
                missing = {body: _digest(it) for body, it in bodies.items() if not splice.places(head, body)}
                if missing:
                    self._write(run.number, path, old, head, missing, is_few)
        if not is_few:
            os.sync()
        # Only now, so that a sync in between does not commit half. After a kill, the next import gets here.
        with self._db.transaction():
            self._remember(entries)
            for path in new:
                remember_for_commit(self._db, path)
        self._commit()
        return f"Added {count} to {notes}."

    def undo_import(self, number: int) -> str:
        edited = []
        written, ledger = (
            self._db.all("SELECT * FROM import_notes WHERE import = ?", number),
            Ledger(self._db),
        )
        for row in written:
            _, path, old, new, bodies = row
            heirs = {
                body: ledger.heir("imported_entries", json.dumps([digest]), number)
                for body, digest in json.loads(bodies).items()
            }
            is_shared = any(heirs.values())
            with self._vault.lock():
                content = restored = self._vault.read(path)
                if splice.digest(content) == new and not is_shared:
                    restored = old
                elif content != old:
                    restored, is_whole = _without(content, [body for body in heirs if not heirs[body]])
                    edited += [] if is_whole else [path]
                if restored != content:
                    self._vault.swap(path, content, restored, durable=restored is not None)
                    self._vault.remove_empty_folders(path)
                    remember_for_commit(self._db, path)
                with self._db.transaction():
                    if restored != content or is_shared:
                        self._hand_over(row, content, restored, heirs)
                    self._db.execute("DELETE FROM import_notes WHERE import = ? AND path = ?", number, path)
        if written:
            self._commit()
        if not edited:
            return ""
        return f"Entries that you have changed or moved since stay, in {counted(len(edited), 'note')}."

    def holds_unrecorded(self) -> bool:
        return False

    def _remember(self, entries: list[DiaryEntry]) -> None:
        """The known ones too, from which the ledger learns that this import repeats them."""
        digests = ([_digest(entry)] for entry in entries)
        with self._db.transaction():
            self._db.execute_many("INSERT OR IGNORE INTO imported_entries VALUES (?)", digests)

    def _commit(self) -> None:
        with suppress(Unavailable):  # The next sync tries again, and tells the owner.
            self._git.commit()

    def _new(self, entries: Iterable[DiaryEntry]) -> dict[str, dict[str, DiaryEntry]]:
        """By note, the bodies that no import has brought yet, with their entries."""
        known = {digest for (digest,) in self._db.all("SELECT digest FROM imported_entries")}
        if problem := self._notes.settings_problem():
            raise DaywardError(problem)
        path_of = self._notes.path_finder()
        new: defaultdict[str, dict[str, DiaryEntry]] = defaultdict(dict)
        for entry in sorted(entries, key=lambda entry: entry.at.replace(tzinfo=None)):
            if (digest := _digest(entry)) not in known:
                known.add(digest)
                text = entry_text(tidy_text(entry.text), tidy_tags(entry.tags), Trust.OWNER)
                new[path_of(entry.at.date())][f"{entry.at:%H:%M}\n{text}"] = entry
        return new

    def _write(
        self, number: int, path: str, old: bytes | None, content: bytes, bodies: dict[str, str], durable: bool
    ) -> None:
        """`bodies` has each entry's digest."""
        content = _with(content, list(bodies))
        with self._db.transaction():
            earlier = self._db.value(
                "SELECT bodies FROM import_notes WHERE import = ? AND path = ?", number, path
            )
            self._db.execute(
                "INSERT INTO import_notes VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET new = '?', bodies = excluded.bodies",
                *(number, path, old, splice.digest(content)),
                json.dumps(json.loads(earlier or "{}") | bodies),
            )
        if old is not None and content.startswith(old):
            self._vault.append(path, content[len(old) :])
        else:
            self._vault.swap(path, old, content, durable=durable or old is not None)

    def _hand_over(
        self, row: Row, was: bytes | None, now: bytes | None, heirs: dict[str, int | None]
    ) -> None:
        """When later imports are undone in turn, they take out what they inherit, and bring nothing back."""
        path, digests = row["path"], json.loads(row["bodies"])
        for heir in set(filter(None, heirs.values())):
            self._db.execute(
                "INSERT OR IGNORE INTO import_notes VALUES (?, ?, ?, ?, '{}')",
                *(heir, path, was, splice.digest(was)),
            )
        for later, their_old, their_new, theirs in self._db.all(
            "SELECT import, old, new, bodies FROM import_notes WHERE path = ? AND import > ?",
            *(path, row["import"]),
        ):
            gone = [body for body, heir in heirs.items() if heir in (None, later)]
            is_all_ours = len(gone) == len(heirs) and splice.digest(their_old) == row["new"]
            self._db.execute(
                "UPDATE import_notes SET old = ?, new = ?, bodies = ? WHERE import = ? AND path = ?",
                row["old"] if is_all_ours else _without(their_old, gone)[0],
                splice.digest(now) if their_new == splice.digest(was) else "?",
                json.dumps(json.loads(theirs) | {body: digests[body] for body in gone if heirs[body]}),
                *(later, path),
            )


def _digest(entry: DiaryEntry) -> str:
    """The same after new tags, or after a spreadsheet has changed its line breaks."""
    words = " ".join(tidy_text(entry.text).split())
    return splice.digest(f"{entry.at:%F %H:%M} {words}".encode())[:32]


def _with(content: bytes, bodies: list[str]) -> bytes:
    """The note with each of these sorted entries above the first that has a later time, or at its end."""
    text, ending = splice.as_text(content), splice.line_ending(content)
    timed = [(entry.start, entry.time) for entry in parse_note(text).entries if entry.time]
    joined, done = b"", 0
    for body in bodies:
        lines = f"{body}\n".replace("\n", ending)
        later = (start for start, time in timed if time > body[:5] and not open_fence(text[:start]))
        start = max(next(later, len(text)), text.startswith("\ufeff"))
        joined, done = joined + splice.as_bytes(text[done:start]), start
        joined += (lines + ending if start < len(text) else splice.lead_after(joined) + lines).encode()
    return joined + splice.as_bytes(text[done:])


def _without(content: bytes | None, bodies: list[str]) -> tuple[bytes | None, bool]:
    """The note without those of the entries that stand in it unchanged, and whether all did."""
    is_whole = True
    for body in bodies:
        if content and (places := splice.places(content, body)):
            start, end = places[-1]
            head, rest = content[:start], splice.after_gap(content[end:])
            content = head + rest if rest else head.removesuffix(splice.line_ending(content).encode())
        else:
            is_whole = False
    return content, is_whole
