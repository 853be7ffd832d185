"""A week of notes, to draw facts from."""

from services.core import Period, Unavailable
from services.memory.findings import OwnPassage, passages
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.note import without_foreign


def own_passages(vault: Vault, notes: DailyNotes, week: Period) -> list[OwnPassage]:
    """Nothing from the template, foreign entries or private notes. Blocking."""
    is_private, blank_note = vault.privacy_test(), notes.blank_note()
    said = []
    for note in notes.read_days(week.days()):
        if is_private(note.path):
            continue
        if note.unreadable:  # It must not be taken for an empty day.
            raise Unavailable(note.unreadable)
        link = f"[[{note.path.removesuffix('.md')}]]"
        template = set(passages(note.day, link, blank_note(note.day)))
        own_words = without_foreign(note.text, stub="").replace("\r\n", "\n").replace("\r", "\n")
        said += [own for own in passages(note.day, link, own_words) if own not in template]
    return said
