"""One day's notes, for the owner."""

from collections.abc import Iterator
from datetime import datetime, time
from pathlib import PurePosixPath

from services.core import Clock
from services.core.day_facts import DayFact, DayItem, DayLink, DayRemark
from services.vault.daily_notes import DailyNotes, Note
from services.vault.files import Vault
from services.vault.links import obsidian_link
from services.vault.tables import entries_in


def note_facts(
    shown: list[Note], private: int, notes: DailyNotes, vault: Vault, clock: Clock
) -> Iterator[DayFact]:
    for note in shown:
        name = PurePosixPath(note.path).stem if len(shown) > 1 else "the note"
        yield DayLink(f"Open {name} in Obsidian", obsidian_link(vault.root.name, note.path))
        previous = None
        for entry in entries_in(note, notes.blank_note()(note.day)):
            at = None
            if entry["time"]:
                wall = datetime.combine(note.day, time.fromisoformat(str(entry["time"])))
                # Of a time that came twice, only its place in the note tells which.
                at = previous = clock.first_showing(wall, previous)
            yield DayItem("diary", at, markdown=str(entry["text"]), own=bool(entry["own"]))
    if private:
        yield DayRemark("A note of this day is in a private folder, so it is not shown.")
