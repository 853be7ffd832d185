"""The owner's daily notes."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, time
from functools import cache

from services.core import DaywardError, Trust, Unavailable
from services.vault.journal import Journal, JournalEntry
from services.vault.layout import DailyNoteLayout, read_layout, read_template
from services.vault.markup import FOREIGN_LABEL, entry_text, inert
from services.vault.moment import has_names


@dataclass(frozen=True)
class Note:
    day: date
    path: str
    text: str
    """With the entries that still wait to be written."""
    unreadable: str | None = None
    """Why the file's own text is missing from `text`."""


class DailyNotes(Journal):
    name = "daily"

    def append(
        self, key: str, text: str, at: datetime, tags: Sequence[str] = (), trust: Trust = Trust.OWNER
    ) -> JournalEntry:
        """Once for each key. If the vault cannot be written, the entry waits for `flush`."""
        local = self._clock.local(at)
        layout = self._last_layout() or DailyNoteLayout(self._vault.settings.daily_notes_folder or "")
        return self._add(key, at, layout.path(local.date()), f"{local:%H:%M}", text, tags, trust)

    def claim(self, key: str) -> JournalEntry:
        """Make a foreign entry the owner's own. Only their tap may lead here. Its code stays escaped."""
        row = self._row(key)
        return self.replace(
            key, inert(row["text"]) if row["trust"] == Trust.FOREIGN else row["text"], Trust.OWNER
        )

    def last(self) -> JournalEntry | None:
        """The entry that was added last and is still there."""
        return next(iter(self._entries("NOT removed ORDER BY id DESC LIMIT 1")), None)

    def unreflected(self) -> list[JournalEntry]:
        """The owner's own entries that a model may read and has not reflected on, oldest first."""
        condition = "trust = ? AND waiting IS NULL AND intent IS NULL AND NOT removed AND NOT reflected"
        is_private = cache(self._vault.privacy_test())
        entries = self._entries(f"{condition} ORDER BY at, id", Trust.OWNER)
        return [entry for entry in entries if not is_private(entry.path)]

    def mark_reflected(self, keys: Iterable[str]) -> None:
        self._db.execute_many(
            "UPDATE vault_entries SET reflected = 1 WHERE journal = ? AND key = ?",
            ((self.name, key) for key in keys),
        )

    def read_days(self, days: Sequence[date]) -> list[Note]:
        """The notes that exist. Unavailable if it cannot even be told which do."""
        if not self.has_waiting():
            return self._files(days)
        # Under the lock, no entry can move into its file between the two readings.
        with self._vault.lock():
            for row in self._unfinished():
                with suppress(DaywardError):
                    self._settled(row["key"])
            notes = {note.day: note for note in self._files(days)}
            for waiting in self.waiting_notes(days):
                note = notes.get(waiting.day) or replace(waiting, path=self._path(waiting.day), text="")
                notes[note.day] = replace(note, text=f"{note.text.rstrip()}\n\n{waiting.text}".lstrip())
        return [notes[day] for day in sorted(notes)]

    def waiting_notes(self, days: Sequence[date]) -> list[Note]:
        """Only the entries that wait, which needs no vault."""
        wanted = set(days)
        notes: dict[date, Note] = {}
        for row in self._unfinished():
            if row["waiting"] and (day := date.fromisoformat(row["day"])) in wanted:
                earlier = f"{notes[day].text}\n" if day in notes else ""
                notes[day] = Note(day, row["path"], f"{earlier}{row['body']}\n")
        return [notes[day] for day in sorted(notes)]

    def stamps(self) -> dict[str, Hashable]:
        """By path, something that changes whenever a day's note does. Other notes may be among them."""
        stamps = self._vault.stamps(self.layout().folder)
        for row in self._unfinished():
            stamps[row["path"]] = stamps.get(row["path"]), row["body"]
        return stamps

    def settings_stamp(self) -> Hashable:
        """It changes when the same files are to be read in another way."""
        layout = self.layout()
        return (
            layout,
            self.blank_note()(date(2001, 1, 1)),
            self._vault.is_private(f"{layout.folder}/x".lstrip("/")),
        )

    def blank_note(self) -> Callable[[date], str]:
        """A function that gives what the template alone puts into a day's note."""
        try:
            layout = self._layout()[0]
            template = read_template(self._vault, layout)[0]
        except Unavailable:
            return lambda day: ""
        return lambda day: layout.fill(template, datetime.combine(day, time.min, self._clock.zone()))

    def layout(self) -> DailyNoteLayout:
        return self._layout()[0]

    def settings_problem(self) -> str | None:
        """Why notes may be looked for in the wrong place."""
        return self._layout()[1]

    def check(self) -> str:
        layout, problem = self._layout()
        path = layout.path(self._clock.today())
        if problem := problem or read_template(self._vault, layout)[1]:
            raise DaywardError(f"{problem} Until then, today's note goes to {path}.")
        self._vault.read(path)
        if waiting := self.flush():
            raise DaywardError(f"Entries wait to be written ({len(waiting)}): {waiting[0].waiting}")
        remark = " (month and weekday names are in English)" if has_names(layout.format) else ""
        return f"Today's note goes to {path}{remark}"

    def _files(self, days: Sequence[date]) -> list[Note]:
        layout = self._layout()[0]
        readers = cache(self._vault.readers)
        notes: dict[str, Note] = {}
        for day in layout.possible(days, readers(layout.folder)):
            path = layout.path(day)
            folder, _, name = path.rpartition("/")
            try:
                if (read := readers(folder).get(name)) and path not in notes and (text := read()) is not None:
                    notes[path] = Note(day, path, text)
            except DaywardError as error:
                notes[path] = Note(day, path, "", str(error))
        return list(notes.values())

    def _layout(self) -> tuple[DailyNoteLayout, str | None]:
        """While the settings are broken, notes go where they went before, which may be a private folder."""
        last = self._last_layout()
        layout, problem = read_layout(self._vault, last)
        if not problem and layout != last:
            self._db.set_state(f"daily_layout:{self._vault.root}", asdict(layout))
        return layout, problem

    def _last_layout(self) -> DailyNoteLayout | None:
        stored = self._db.get_state(f"daily_layout:{self._vault.root}")
        return DailyNoteLayout(**stored) if stored else None

    def _path(self, day: date) -> str:
        return self._layout()[0].path(day)

    def _opening(self, now: datetime) -> str:
        layout = self._layout()[0]
        return layout.fill(read_template(self._vault, layout)[0], now)

    def _body(self, label: str, text: str, tags: Sequence[str], trust: Trust) -> str:
        mark = f" {FOREIGN_LABEL}" if trust is Trust.FOREIGN else ""
        return f"{label}{mark}\n{entry_text(text, tags, trust)}"
