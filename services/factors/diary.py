"""The daily notes that factors may come from, each taken apart once."""

from collections import defaultdict
from datetime import date

from services.core import Database, Period
from services.factors.page import Page, read_page
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault, nfc
from services.vault.note import parse_note


class Diary:
    def __init__(self, vault: Vault, notes: DailyNotes, db: Database) -> None:
        self._vault, self._notes, self._db = vault, notes, db
        self._parsed: dict[date, tuple[int, Page]] = {}

    def pages(self, period: Period) -> list[Page]:
        """Oldest first, without private notes. Unavailable if the vault is. Blocking."""
        found, is_private = self._notes.read_days(period.days()), self._vault.privacy_test()
        blank_note, tagged = self._notes.blank_note(), self._entries_tagged_by_model(period)
        template, pages = blank_note(date(2001, 1, 1)), []
        for note in found:
            if is_private(note.path):
                continue
            if note.unreadable:
                pages.append(Page(note.day, damaged=True))
                continue
            text = _plain_newlines(note.text)
            # A model's tags name topics: it tags "no wine today" with #wine.
            for with_tags, without in tagged.get(note.day, ()):
                text = text.replace(with_tags, without)
            stamp = hash((text, template))
            if self._parsed.get(note.day, (None,))[0] != stamp:
                self._parsed[note.day] = (
                    stamp,
                    read_page(note.day, nfc(text), nfc(_plain_newlines(blank_note(note.day)))),
                )
            pages.append(self._parsed[note.day][1])
        return pages

    def is_private(self, day: date) -> bool:
        return self._vault.is_private(self._notes.path_finder()(day))

    def template_has_properties(self) -> bool:
        return bool(parse_note(self._notes.blank_note()(date(2001, 1, 1))).properties)

    def _entries_tagged_by_model(self, period: Period) -> dict[date, list[tuple[str, str]]]:
        entries = defaultdict(list)
        for day, body, label, text in self._db.all(
            "SELECT day, body, label, text FROM vault_entries WHERE journal = ? AND day BETWEEN ? AND ?"
            " AND trust = 'owner' AND tags != '[]' AND NOT removed ORDER BY length(body) DESC",
            *(self._notes.name, str(period.first), str(period.last)),
        ):
            entries[date.fromisoformat(day)].append((body, f"{label}\n{text}"))
        return entries


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
