"""One day's notes, for the owner."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from services.core.day_facts import DayFact, DayItem, DayLink, DayRemark
from services.vault.daily_notes import DailyNotes, Note
from services.vault.files import Vault
from services.vault.links import obsidian_link
from services.vault.tables import entries_in


def note_facts(shown: list[Note], private: int, notes: DailyNotes, vault: Vault) -> Iterator[DayFact]:
    for note in shown:
        name = PurePosixPath(note.path).stem if len(shown) > 1 else "the note"
        yield DayLink(f"Open {name} in Obsidian", obsidian_link(vault.root.name, note.path))
        for entry in entries_in(note, notes.blank_note()(note.day)):
            yield DayItem(
                "diary", str(entry["time"] or ""), markdown=str(entry["text"]), own=bool(entry["own"])
            )
    if private:
        yield DayRemark("A note of this day is in a private folder, so it is not shown.")
