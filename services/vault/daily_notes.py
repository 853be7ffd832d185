"""The owner's daily notes."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, time
from functools import cache

from services.core import Clock, Database, DaywardError, Trust, Unavailable, counted
from services.vault.encoding import require_utf8
from services.vault.files import Vault
from services.vault.filing import FilingRules, dated_names
from services.vault.folders import Folder
from services.vault.git import remember_for_commit
from services.vault.journal import Journal, JournalEntry
from services.vault.languages import Languages
from services.vault.layout import DailyNoteLayout, read_layout, read_template
from services.vault.markup import FOREIGN_LABEL, entry_text, inert
from services.vault.moment import ENGLISH, has_names
from services.vault.names import folded
from services.vault.properties import Value, property_keys, with_property
from services.vault.splice import as_bytes, as_text, line_ending

MAX_LANGUAGE_SAMPLES = 400


@dataclass(frozen=True)
class Note:
    day: date
    path: str
    text: str
    """With the entries that still wait to be written."""
    unreadable: str | None = None
    """Why the file's own text is missing from `text`."""


@dataclass(frozen=True)
class FoundNotes:
    """The daily notes that exist, wherever they are filed."""

    filing: FilingRules
    folders: list[Folder]
    """Those that may hold the diary. The rest of the vault is not looked at."""
    candidates: list[str]
    days: dict[str, date]
    """By their real paths."""
    has_doubts: bool


class DailyNotes(Journal):
    name = "daily"

    def __init__(self, vault: Vault, db: Database, clock: Clock) -> None:
        super().__init__(vault, db, clock)
        self._languages = Languages(db)
        self._found: FoundNotes | None = None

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

    def set_property(self, day: date, name: str, value: Value, is_its_key: Callable[[str], bool]) -> None:
        """Under the note's own key for it, or else `name`. A missing note is made from the template."""
        self.flush()
        with self._vault.lock():
            old = self._vault.read(path := self._path(day))
            content = (
                self._opening(datetime.combine(day, self._clock.local().timetz())).encode()
                if old is None
                else old
            )
            require_utf8(content, path)
            text = as_text(content)
            key = next(filter(is_its_key, property_keys(text)), name)
            if (new := as_bytes(with_property(text, key, value, line_ending(content)))) != old:
                remember_for_commit(self._db, path)
                self._vault.swap(path, old, new)

    def last(self) -> JournalEntry | None:
        """The entry that was added last and is still there."""
        return next(iter(self._entries("NOT removed ORDER BY id DESC LIMIT 1")), None)

    def unreflected(self) -> list[JournalEntry]:
        """The owner's own entries that a model may read and has not reflected on, oldest first."""
        condition = "trust = ? AND waiting IS NULL AND intent IS NULL AND NOT removed AND NOT reflected"
        is_private = cache(self._vault.privacy_test())
        entries = self._entries(f"{condition} ORDER BY at, id", Trust.OWNER)
        return [entry for entry in entries if not is_private(entry.path)]

    def removed_after_reflection(self, since: date) -> list[JournalEntry]:
        return self._entries("day >= ? AND removed AND reflected", str(since))

    def mark_reflected(self, keys: Iterable[str], reflected: bool = True) -> None:
        self._db.execute_many(
            "UPDATE vault_entries SET reflected = ? WHERE journal = ? AND key = ?",
            ((reflected, self.name, key) for key in keys),
        )

    def read_days(self, days: Sequence[date]) -> list[Note]:
        """The notes that exist; a day may have several. Unavailable if it cannot even be told which do."""
        if not self.has_waiting():
            return self._files(days)
        # Under the lock, no entry can move into its file between the two readings.
        with self._vault.lock():
            for row in self._unfinished():
                with suppress(DaywardError):
                    self._settled(row["key"])
            notes = {note.path: note for note in self._files(days)}
            for waiting in self.waiting_notes(days):
                path = self._path(waiting.day)
                note = notes.get(path) or replace(waiting, path=path, text="")
                notes[path] = replace(note, text=f"{note.text.rstrip()}\n\n{waiting.text}".lstrip())
        return sorted(notes.values(), key=lambda note: note.day)

    def waiting_notes(self, days: Sequence[date]) -> list[Note]:
        """Only the entries that wait, which needs no vault."""
        wanted = set(days)
        notes: dict[date, Note] = {}
        for row in self._unfinished():
            if row["waiting"] and (day := date.fromisoformat(row["day"])) in wanted:
                earlier = f"{notes[day].text}\n" if day in notes else ""
                notes[day] = Note(day, row["path"], f"{earlier}{row['body']}\n")
        return [notes[day] for day in sorted(notes)]

    def stamps(self) -> dict[str, tuple[Hashable, date | None]]:
        """By path, what changes whenever a day's note does, and its day. Other notes may be among them."""
        layout = self.layout()
        days = self._find_notes(layout).days
        stamps: dict[str, Hashable] = dict(self._vault.stamps(layout.folder, layout.format.count("/")))
        for folder in {path.rpartition("/")[0] for path in days.keys() - stamps.keys()}:
            stamps |= self._vault.stamps(folder, 0)
        for row in self._unfinished():
            stamps[row["path"]] = stamps.get(row["path"]), row["body"]
        # A filed note's day can follow from the names of the others.
        return {path: (stamp, days.get(path)) for path, stamp in stamps.items()}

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

    def found(self) -> FoundNotes:
        return self._find_notes(self._layout()[0])

    def path_finder(self) -> Callable[[date], str]:
        """A function that gives a day's note, wherever it is filed, or else where Obsidian would make it."""
        layout = self._layout()[0]
        filed = cache(lambda: {day: path for path, day in self._find_notes(layout).days.items()})
        return lambda day: path if self._vault.exists(path := layout.path(day)) else filed().get(day, path)

    def settings_problem(self) -> str | None:
        """Why notes may be looked for in the wrong place."""
        return self._layout()[1]

    def check(self) -> str:
        layout, problem = self._layout()
        path = self._path(self._clock.today())
        if problem := problem or read_template(self._vault, layout)[1]:
            raise DaywardError(f"{problem} Until then, today's note goes to {path}.")
        self._vault.read(path)
        if waiting := self.flush():
            raise DaywardError(f"Entries wait to be written ({len(waiting)}): {waiting[0].waiting}")
        days = sorted(self.found().days.values())
        found = (
            f"found {counted(len(days), 'note')}, from {days[0]} to {days[-1]}" if days else "found none yet"
        )
        return f"Today's note goes to {path}; {found}"

    def check_uncounted(self) -> str:
        """Warns of the notes that look like the diary's and are not taken for it."""
        found, folders, unclear = self.found(), Counter[str](), []
        listed = set(found.candidates)
        for path in sorted(set(self._vault.walk()) - found.days.keys()):
            folder, _, name = path.rpartition("/")
            if found.filing.readings(path) or (
                folder and path in listed and re.match(r"\d{4}-?\d\d-?\d\d", name)
            ):
                unclear.append(path)
            elif found.filing.dates_in(path):
                folders[re.sub(r"(/[\d -]+)+$", "", folder) or "/"] += 1
        warnings = []
        if folders:
            places = ", ".join(f"{count} in {folder}" for folder, count in folders.most_common(5))
            warnings.append(
                f"Not counted as your diary: {places}. "
                "If they are your diary, name their folders in OLD_DAILY_NOTES_FOLDERS."
            )
        if unclear:
            warnings.append(
                f"Not counted beside your daily notes: {counted(len(unclear), 'dated note')}, "
                f"such as {unclear[0]}. A daily note's name is a clear date and nothing else."
            )
        if warnings:
            raise DaywardError(" ".join(warnings))
        return "none is left out of the diary"

    def _files(self, days: Sequence[date]) -> list[Note]:
        layout = self._layout()[0]
        reader, names = cache(self._vault.reader), self._vault.listing(layout.folder).names()
        wanted, notes = set(days), dict[str, Note]()
        usual = [(layout.path(day), day) for day in layout.possible(days, names)]
        found = self._find_notes(layout)
        real = found.filing.layout
        for path, day in [*usual, *(each for each in found.days.items() if each[1] in wanted)]:
            folder, _, name = path.rpartition("/")
            # The usual path may lead to a listed note through a link, or in other capitals.
            key = folded(
                real.folder + path.removeprefix(layout.folder)
                if path.startswith(f"{layout.folder}/")
                else path
            )
            try:
                if key not in notes and (text := reader(folder)(name)) is not None:
                    notes[key] = Note(day, path, text)
            except DaywardError as error:
                notes[key] = Note(day, path, "", str(error))
        return sorted(notes.values(), key=lambda note: note.day)

    def _layout(self) -> tuple[DailyNoteLayout, str | None]:
        """While the settings are broken, notes go where they went before, which may be a private folder."""
        last = self._last_layout()
        layout, problem = read_layout(self._vault, last, self._clock.today())
        if has_names(layout.format):
            layout = self._in_own_language(replace(layout, names=last.names if last else ENGLISH))
        if not problem and layout != last:
            self._db.set_state(f"daily_layout:{self._vault.root}", asdict(layout))
        return layout, problem

    def _in_own_language(self, layout: DailyNoteLayout) -> DailyNoteLayout:
        """Learnt from the notes that we did not name ourselves, whenever those have changed."""
        before, found = self._found, self._find_notes(layout)
        if before and (before.filing, before.days) == (found.filing, found.days):
            return layout
        ours = {row["path"] for row in self._rows("created")}
        notes = sorted(((day, path) for path, day in found.days.items() if path not in ours), reverse=True)
        for pattern in (layout.format, layout.format.rpartition("/")[2]):
            if names := self._languages.learn(pattern, notes[:MAX_LANGUAGE_SAMPLES]):
                return replace(layout, names=names)
        return layout

    def _find_notes(self, layout: DailyNoteLayout) -> FoundNotes:
        layout = replace(layout, folder=layout.folder and self._vault.real_path(layout.folder))
        homes = (layout.folder, layout.former_folder, *self._vault.settings.old_daily_notes_folders)
        filing = FilingRules(
            layout, tuple(folded(home).strip(".") for home in homes if home is not None), self._languages
        )
        found = self._found if self._found and self._found.filing == filing else None
        folders = [folder for _, folder in self._vault.folders(filing.may_lead_to_notes)]
        if not (found and found.folders == folders):
            found = self._found = self._filed(filing, folders, found)
        return found

    def _filed(self, filing: FilingRules, folders: list[Folder], before: FoundNotes | None) -> FoundNotes:
        candidates = dated_names(folders)
        if before and before.candidates == candidates:
            return replace(before, folders=folders)
        strays = {
            path for path in self._db.get_state("placed_by_tools", []) if not filing.layout.day_of(path)
        }
        paths = [path for path in candidates if path not in strays]
        if before and not before.has_doubts:  # No name's day then depends on another's.
            known = before.days
            new, has_doubts = filing.days_of([path for path in paths if path not in known])
            if not has_doubts:
                days = {path: day for path in paths if (day := known.get(path) or new.get(path))}
                return FoundNotes(filing, folders, candidates, days, False)
        return FoundNotes(filing, folders, candidates, *filing.days_of(paths))

    def _last_layout(self) -> DailyNoteLayout | None:
        if not (stored := self._db.get_state(f"daily_layout:{self._vault.root}")):
            return None
        return DailyNoteLayout(**stored | {"names": tuple(map(tuple, stored.get("names", ENGLISH)))})

    def _path(self, day: date) -> str:
        return self.path_finder()(day)

    def _opening(self, now: datetime) -> str:
        layout = self._layout()[0]
        return layout.fill(read_template(self._vault, layout)[0], now)

    def _body(self, label: str, text: str, tags: Sequence[str], trust: Trust) -> str:
        mark = f" {FOREIGN_LABEL}" if trust is Trust.FOREIGN else ""
        return f"{label}{mark}\n{entry_text(text, tags, trust)}"
