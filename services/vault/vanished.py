"""Noticing that an editor or git has erased a recent entry, and putting it back if the owner wants that."""

import json
import re
import secrets
import time
from collections import Counter
from contextlib import suppress
from datetime import date
from sqlite3 import Row

from services.core import Clock, Database, DaywardError, Trust, literal, shorten
from services.core.outbox import Button, Message, Outbox, Urgency
from services.core.wording import plural
from services.vault.conflicts import NOTICE_LIFETIME
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.git import VaultGit
from services.vault.journal import WATCHED_FOR
from services.vault.names import is_note
from services.vault.note import parse_note
from services.vault.similarity import MOVED_SHARE, lines_like
from services.vault.splice import copies
from services.vault.versions import NoteVersions, checksum
from services.vault.view import VaultView

PUT_BACK_ACTION = "put_back"
MAX_QUOTED = 10
QUOTE_CHARACTERS = 200

_WRITTEN = "NOT removed AND waiting IS NULL"
_WATCH = "id, path, watched_until"


class VanishedEntries:
    """Blocking."""

    def __init__(
        self, vault: Vault, notes: DailyNotes, git: VaultGit, db: Database, clock: Clock, outbox: Outbox
    ) -> None:
        self._vault, self._notes, self._git = vault, notes, git
        self._db, self._clock, self._outbox = db, clock, outbox
        self._versions = NoteVersions(db)

    def look(self) -> None:
        """Tell the owner of each once. They may have deleted it on purpose, so nothing is written."""
        with self._vault.lock():
            self._versions.drop_unwatched(self._notes.name)
            watched, missing = self._rows("watched_until IS NOT NULL AND intent IS NULL", columns=_WATCH), []
            ids = {row["id"] for row in watched}
            for path in dict.fromkeys(row["path"] for row in watched):
                try:
                    missing += [row for row in self._missing(path) if row["id"] in ids]
                except DaywardError:  # What cannot be read has not vanished.
                    watched = [row for row in watched if row["path"] != path]
        # In the middle of a rebase, the files are not what they will be.
        if missing and self._git.is_mid_operation():
            return
        gone = self._found_nowhere([row for row in missing if not self._was_edited_out(row)])
        now, notice = self._clock.now(), secrets.token_hex(8)
        told = {row["id"]: None for row in missing} | {row["id"]: notice for row in gone}
        with self._db.transaction():
            self._db.execute_many(
                "UPDATE vault_entries SET watched_until = NULL, vanished = ? WHERE id = ?",
                (
                    (told.get(row["id"]), row["id"])
                    for row in watched
                    if row["id"] in told or row["watched_until"] < now.timestamp()
                ),
            )
            if gone:
                button = Button(f"Put {plural(len(gone), 'it', 'them')} back", PUT_BACK_ACTION, notice)
                trust = Trust.of(*(row["trust"] for row in gone))
                until = now + NOTICE_LIFETIME
                self._outbox.put(Message(_notice(gone), ((button,),), trust, None, Urgency.NOTICE, until))

    def put_back(self, notice: str) -> str:
        with self._vault.lock():
            told = self._rows("vanished = ?", notice)
            paths = {row["path"] for row in told}
            gone = [row for path in paths for row in self._missing(path) if row in told]
            reverted = {key: body for path in paths for key, body in self._take_out_entries(path)[2].items()}
            erased = [row for row in gone if row["key"] not in reverted]
            self._db.execute_many(
                "UPDATE vault_entries SET vanished = NULL, waiting = ? WHERE id = ?",
                (("It has not been put back yet.", row["id"]) for row in erased),
            )
        for row in gone:
            if row not in erased:
                self._notes.replace(row["key"], row["text"], Trust(row["trust"]), reverted[row["key"]])
        self._db.execute("UPDATE vault_entries SET vanished = NULL WHERE vanished = ?", notice)
        if waiting := self._notes.flush():
            return f"📝 It goes back as soon as the vault can be written. {literal(waiting[0].waiting or '')}"
        if not gone:
            return "Nothing is missing any more."
        where = "at the end of" if erased == gone else "in"
        return f"📝 Put back {where} {literal(', '.join(sorted({row['path'] for row in gone})))}."

    def _missing(self, path: str) -> list[Row]:
        """Our entries that the note holds neither as they were written nor edited."""
        if self._is_intact(path):
            return []
        changed, rest, reverted = self._take_out_entries(path)
        if not changed:
            return []
        template = self._notes.blank_note()(date.fromisoformat(changed[0]["day"]))
        lines = set(rest.splitlines()) - set(template.splitlines())
        whole = Counter((self._vault.read_text(path) or "").splitlines())

        def is_edited(row: Row) -> bool:
            if not (alike := lines_like(row["text"], lines)):
                return False
            older = self._versions.lines(path, row["written_among"])
            return any(whole[line] > older[checksum(line)] for line in alike)

        gone = [row for row in changed if row["key"] in reverted]
        changed = [row for row in changed if row not in gone]
        missing = [row for row in changed if not is_edited(row)]
        # A time that is left over heads an entry that was reworded altogether.
        times = Counter(entry.time for entry in parse_note(rest).entries)
        times.subtract(row["label"] for row in changed if row not in missing)
        for row in missing:
            times[row["label"]] -= 1
            if times[row["label"]] < 0:
                gone.append(row)
        return gone

    def _is_intact(self, path: str) -> bool:
        """The usual case, in one pass: all entries stand in order, and none as before a correction."""
        text, position = self._text(path), 0
        for body, earlier in self._rows("path = ? ORDER BY id", path, columns="body, earlier_bodies"):
            if (position := text.find(body, position)) < 0:
                return False
            if earlier != "[]" and any(f"{each}\n" in text for each in json.loads(earlier)):
                return False
            position += len(body)
        return True

    def _text(self, path: str) -> str:
        return re.sub(r"\r\n?", "\n", self._vault.read_text(path) or "") + "\n"

    def _take_out_entries(self, path: str) -> tuple[list[Row], str, dict[str, str]]:
        """The entries that are not there word for word, and the note without those that are.

        Last, by key, the body of each that stands as it did before a correction.
        """
        rest = self._text(path)
        rows = self._rows("path = ? ORDER BY vanished IS NOT NULL, id", path)
        versions = [(row["body"], row) for row in rows]
        versions += [(body, row) for row in rows for body in json.loads(row["earlier_bodies"])]
        found: set[int] = set()
        reverted: dict[str, str] = {}
        # One entry may be the beginning of another. Of equal ones, a stale copy lacks the later.
        for body, row in sorted(versions, key=lambda version: -len(version[0])):
            is_current = body == row["body"]
            wanted = body if is_current else f"{body}\n"
            if row["id"] not in found and wanted in rest:
                rest = rest.replace(wanted, "", 1)
                found.add(row["id"])
                reverted |= {} if is_current else {row["key"]: body}
        changed = [row for row in rows if row["id"] not in found or row["key"] in reverted]
        return sorted(changed, key=lambda row: row["id"]), rest, reverted

    def _was_edited_out(self, row: Row) -> bool:
        """By a tool, which has a receipt and an Undo of its own."""
        steps = self._db.all("SELECT old, new FROM vault_steps WHERE path = ?", row["path"])
        return any(copies(old, row["body"]) > copies(new, row["body"]) for old, new in steps)

    def _found_nowhere(self, missing: list[Row]) -> list[Row]:
        """Those that were not moved to another note."""
        view = VaultView(self._vault, self._notes)
        since = time.time() - 2 * WATCHED_FOR.total_seconds()  # Files are stamped by the system's clock.
        for path in filter(is_note, view.everything) if missing else ():
            with suppress(DaywardError):
                if self._vault.status(path).st_ctime > since and not view.is_memory(path):
                    lines = set(self._take_out_entries(path)[1].splitlines())
                    missing = [
                        row
                        for row in missing
                        if row["path"] == path or not lines_like(row["text"], lines, MOVED_SHARE)
                    ]
        return missing

    def _rows(self, condition: str, *values: object, columns: str = "*") -> list[Row]:
        query = f"SELECT {columns} FROM vault_entries WHERE journal = ? AND {_WRITTEN} AND {condition}"
        return self._db.all(query, self._notes.name, *values)


def _notice(gone: list[Row]) -> str:
    what, they = ("An entry has", "it") if len(gone) == 1 else (f"{len(gone)} entries have", "them")
    parts = [f"⚠️ {what} vanished from your notes. An editor or git may have saved an older copy."]
    for row in gone[:MAX_QUOTED]:
        quote = literal(shorten(row["text"], QUOTE_CHARACTERS))
        parts.append(f"{literal(row['path'])} at {row['label']}\n> {quote}")
    parts += [f"… and {len(gone) - MAX_QUOTED} more."] * (len(gone) > MAX_QUOTED)
    return "\n\n".join([*parts, f"If you deleted {they} yourself, there is nothing to do."])
