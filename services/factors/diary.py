"""The daily notes that factors may come from, each taken apart once."""

import json
import threading
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import date

from services.core import Clock, Database, Period
from services.factors.page import Page, read_page
from services.factors.service import MIN_DATE
from services.vault.daily_notes import DailyNotes, Note
from services.vault.files import Vault
from services.vault.names import nfc
from services.vault.note import parse_note

type Tagged = dict[date, list[tuple[str, str]]]


@dataclass
class _Seen:
    """What the kept pages were read from."""

    settings: object = None
    period: Period | None = None
    stamps: dict[str, tuple[Hashable, date | None]] = field(default_factory=dict)


class Diary:
    """Its methods block. Unavailable if the vault is."""

    def __init__(self, vault: Vault, notes: DailyNotes, db: Database, clock: Clock) -> None:
        self._vault, self._notes, self._db, self._clock = vault, notes, db, clock
        self._lock, self._seen, self._version = threading.Lock(), _Seen(), 0
        self._by_day: dict[date, list[tuple[int | None, Page]]] = {}
        """With a hash of the text, if it could be read."""
        self._unreadable: set[date] = set()
        self._pages: list[Page] = []

    def pages(self, period: Period) -> list[Page]:
        """Oldest first, without private notes."""
        self._catch_up(period)
        return self.pages_at_last_look(period)

    def look(self) -> int:
        """Read every note that has changed. The number rises whenever a page is different."""
        return self._catch_up(Period(MIN_DATE, self._clock.today()))

    def pages_at_last_look(self, period: Period) -> list[Page]:
        return [page for page in self._pages if period.first <= page.day <= period.last]

    def _catch_up(self, period: Period) -> int:
        with self._lock:
            old, notes, is_private = self._seen, self._notes, self._vault.privacy_test()
            stamps, layout = notes.stamps(), notes.layout()
            folders = (
                {path.rpartition("/")[0] for path in stamps} if self._vault.settings.private_folders else ()
            )
            settings = notes.settings_stamp(), {it for it in folders if is_private(f"{it}/x".lstrip("/"))}
            if old.period:
                period = Period(min(period.first, old.period.first), max(period.last, old.period.last))
            if old.period and old.settings == settings:
                changed = stamps.items() ^ old.stamps.items() if stamps != old.stamps else ()
                days = self._unreadable | {
                    day for path, (_, filed) in changed for day in (filed, layout.day_of(path)) if day
                }
                if period != old.period:
                    days |= set(period.days()).difference(old.period.days())
            else:
                days = set(period.days())
            if days := {day for day in days if period.first <= day <= period.last}:
                self._read(days)
            self._seen = _Seen(settings, period, stamps)
            return self._version

    def _read(self, days: set[date]) -> None:
        found, is_private = self._notes.read_days(sorted(days)), self._vault.privacy_test()
        blank_note, tagged = self._notes.blank_note(), self._entries_tagged_by_model({it.day for it in found})
        template = blank_note(date(2001, 1, 1))

        def parsed(note: Note) -> tuple[int | None, Page]:
            if note.unreadable:
                return None, Page(note.day, damaged=True)
            text = _plain_newlines(note.text)
            # A model's tags name topics: it tags "no wine today" with #wine.
            for with_tags, without in tagged.get(note.day, ()):
                text = text.replace(with_tags, without)
            stamp = hash((text, template))
            known = dict(self._by_day.get(note.day, ())).get(stamp)
            return stamp, known or read_page(note.day, nfc(text), nfc(_plain_newlines(blank_note(note.day))))

        read: dict[date, list[tuple[int | None, Page]]] = {}
        for note in found:
            if not is_private(note.path):
                read.setdefault(note.day, []).append(parsed(note))
        self._unreadable = {note.day for note in found if note.unreadable}
        if read != {day: self._by_day[day] for day in days & self._by_day.keys()}:
            for day in days - read.keys():
                self._by_day.pop(day, None)
            self._by_day |= read
            self._pages = [page for day in sorted(self._by_day) for _, page in self._by_day[day]]
            self._version += 1

    def is_private(self, day: date) -> bool:
        return self._vault.is_private(self._notes.path_finder()(day))

    def template_has_properties(self) -> bool:
        return bool(parse_note(self._notes.blank_note()(date(2001, 1, 1))).properties)

    def _entries_tagged_by_model(self, days: set[date]) -> Tagged:
        entries = defaultdict(list)
        for day, body, label, text in self._db.all(
            "SELECT day, body, label, text FROM vault_entries INDEXED BY vault_entries_by_day"
            " WHERE journal = ? AND day IN (SELECT value FROM json_each(?))"
            " AND trust = 'owner' AND tags != '[]' AND NOT removed ORDER BY length(body) DESC",
            self._notes.name,
            json.dumps(list(map(str, days))),
        ):
            entries[date.fromisoformat(day)].append((body, f"{label}\n{text}"))
        return entries


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
