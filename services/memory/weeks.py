"""A week of notes and logs, and the page that sums it up, in mnemosyne-core's format."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import PurePosixPath

from services.core import Database, Period, Trust, Unavailable
from services.memory.findings import OwnPassage, passages
from services.vault.daily_notes import DailyNotes, Note
from services.vault.excerpts import excerpts
from services.vault.files import SOURCES_LABEL, Vault
from services.vault.git import remember_for_commit
from services.vault.markup import FOREIGN_LABEL, entry_text, trust_of
from services.vault.note import without_foreign

NOTE_CHARACTERS, LOG_CHARACTERS = 24_000, 8_000


@dataclass(frozen=True)
class Week:
    monday: date
    notes: list[Note]
    logs: list[Note]
    passages: list[OwnPassage]
    """The owner's own words: nothing from the logs, the template or foreign entries."""
    material: str
    """Notes and logs, for the summary."""

    @property
    def name(self) -> str:
        return f"{self.monday:%G-W%V}"

    @property
    def trust(self) -> Trust:
        return Trust.of(*(trust_of(note.text) for note in self.notes + self.logs))


class Weeks:
    """Every method blocks."""

    def __init__(self, vault: Vault, notes: DailyNotes, db: Database) -> None:
        self._vault, self._notes, self._db = vault, notes, db
        self._folder = PurePosixPath(vault.settings.memory_folder)

    def read(self, monday: date, today: date) -> Week:
        """What a model may see of it. A file that cannot be read is never taken for an empty day."""
        days = Period(monday, min(monday + timedelta(days=6), today)).days()
        is_private, blank_note = self._vault.privacy_test(), self._notes.blank_note()
        notes = [note for note in self._notes.read_days(days) if not is_private(note.path)]
        if cause := next((note.unreadable for note in notes if note.unreadable), None):
            raise Unavailable(cause)
        paths = {day: str(self._folder / "logs" / f"{day}_ai_log.md") for day in days}
        logs = [
            Note(day, path, text)
            for day, path in paths.items()
            if not is_private(path) and (text := self._vault.read_text(path))
        ]
        said = []
        for note in notes:
            template = set(passages(note.day, _link(note), blank_note(note.day)))
            own_words = without_foreign(note.text, stub="").replace("\r\n", "\n").replace("\r", "\n")
            said += [own for own in passages(note.day, _link(note), own_words) if own not in template]
        parts = {
            "Daily notes": excerpts(notes, blank_note, NOTE_CHARACTERS)[0],
            "The assistant's log": excerpts(logs, lambda day: "", LOG_CHARACTERS)[0],
        }
        material = "\n\n".join(f"# {title}\n\n{text}" for title, text in parts.items() if text)
        return Week(monday, notes, logs, said, material)

    def has_page(self, week: Week) -> bool:
        return self._vault.read(self._path(week)) is not None

    def write_page(self, week: Week, summary: str, today: date) -> None:
        """A page that exists may hold the owner's edits, so it is never replaced."""
        sunday = week.monday + timedelta(days=6)
        label = f"{FOREIGN_LABEL}\n" if week.trust is Trust.FOREIGN else ""
        page = f"""---
consolidated_week: {week.name}
consolidation_date: '{today}'
consolidation_type: weekly
source_logs_start_date: '{week.monday}'
source_logs_end_date: '{sunday}'
tags:
- ai_summary
- weekly_reflection
---

# AI Weekly Reflection - Week {week.name}

{label}{entry_text(summary, (), week.trust)}

{SOURCES_LABEL} {", ".join(map(_link, week.notes + week.logs))}
"""
        with self._vault.lock():
            if not self.has_page(week):
                self._vault.swap(self._path(week), None, page.encode(errors="replace"))
                remember_for_commit(self._db, self._path(week))

    def _path(self, week: Week) -> str:
        return str(self._folder / f"{week.name}_memory.md")


def _link(note: Note) -> str:
    return f"[[{note.path.removesuffix('.md')}]]"
