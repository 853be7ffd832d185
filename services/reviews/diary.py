"""The owner's own words in a period."""

from dataclasses import dataclass
from datetime import date

from services.core import Period
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.tables import entries_in


@dataclass(frozen=True)
class OwnNotes:
    texts: dict[date, str]
    """Without properties, comments, the template's lines, foreign entries and private notes."""
    sources: list[tuple[date, str]]
    """The path of each note. A day may have several."""
    private: int
    unreadable: list[str]
    """Why, for each note that is there but cannot be read."""

    def words(self) -> dict[date, int]:
        return {day: len(text.split()) for day, text in self.texts.items()}


def read_diary(vault: Vault, notes: DailyNotes, period: Period) -> OwnNotes:
    is_private, blank_note = vault.privacy_test(), notes.blank_note()
    found = notes.read_days(period.days())
    readable = [note for note in found if not is_private(note.path)]
    texts: dict[date, str] = {}
    sources = []
    for note in readable:
        own = [str(entry["text"]) for entry in entries_in(note, blank_note(note.day)) if entry["own"]]
        if text := "\n".join(own):
            texts[note.day] = f"{texts.get(note.day, '')}\n{text}".lstrip()
            sources.append((note.day, note.path))
    unreadable = [note.unreadable for note in readable if note.unreadable]
    return OwnNotes(texts, sources, len(found) - len(readable), unreadable)
