"""The tasks of every note, kept in memory and read again where a file has changed."""

import os
import stat
import threading
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date

from services.core import DaywardError
from services.core.kept import Kept
from services.tasks.rules import TaskRules
from services.tasks.snapshot import Stamps, TasksByNote, load_snapshot, save_snapshot
from services.tasks.task import Task
from services.vault.corpus import MAX_NOTE_BYTES
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.folders import stamp_of
from services.vault.view import VaultView

MIN_NOTES_FOR_SNAPSHOT = 500
_RANK = {"high": 0, "normal": 1, "low": 2}


def in_order(task: Task) -> tuple[date, int]:
    return task.due or date.max, _RANK[task.priority]


def _dated(stamp: int, day: date | None) -> int:
    """A note's day can change with the settings, or with the names of other notes."""
    return stamp + day.toordinal() if day else stamp


def _is_refiled(view: VaultView, path: str) -> bool:
    """Whether a daily note has gone, or come to an unusual place, since the view was made."""
    if view.is_daily(path):
        return not os.path.lexists(view.vault.root / path)
    return bool(view.found.filing.readings(path))


class TaskFinder:
    """Blocking, but for `changed`."""

    def __init__(self, vault: Vault, notes: DailyNotes) -> None:
        self._vault, self._notes = vault, notes
        self._lock = threading.Lock()
        self._looking = threading.RLock()
        self._rules: TaskRules | None = None
        self._stamps: Stamps = {}
        self._by_note: TasksByNote = {}
        self._snapshot, self._is_saved = vault.settings.dayward_home / "index" / "tasks.json", True
        self._sorted: list[Task] | None = None
        self._daily: list[Task] | None = None
        self._templates = Kept[list[str]]()
        self._changed: set[str] = set()
        self._is_watched = False
        self.needs_look = False
        self.unreadable: set[str] = set()

    def changed(self, notes: Collection[str]) -> None:
        """From the vault's watcher: these notes or, without any, whatever."""
        self._is_watched = True
        self._changed.update(notes)
        self.needs_look |= not notes or bool(self._rules and any(map(self._rules.is_template, notes)))

    @property
    def has_changes(self) -> bool:
        return bool(self._changed)

    def reread(self, path: str) -> None:
        """We have changed it ourselves, and need not wait for the watcher."""
        self._changed.add(path)

    def known(self, also: Iterable[str] = ()) -> list[Task]:
        """Due ones first. While the vault is watched, only what was reported and `also` are looked at."""
        if not self._rules:
            with self._looking:  # After a start, the first look is under way, and a second would slow it.
                if not self._rules:
                    return self.look()
        if not (self._is_watched and (rules := self._rules)):
            return self.look()
        self._vault.reach()
        changed = set()
        with suppress(KeyError):
            while True:
                changed.add(self._changed.pop())
        if any(_is_refiled(rules.view, path) for path in changed):
            return self.look()
        return self._update(rules, {*changed, *also, rules.view.task_note})

    def confirmed(self) -> list[Task]:
        """Like `known`, after a look at each note that has tasks: it may have moved to a private folder."""
        if self.needs_look:
            return self.look()
        self._vault.check_private_folders()
        return self.known(list(self._by_note))

    def look(self) -> list[Task]:
        """Like `known`, after a look at every note's time stamp."""
        with self._looking:
            return self._look()

    def save(self) -> None:
        """For the next start. The snapshot may be behind, as each note's time stamp is compared with it."""
        with self._lock:
            if self._is_saved or not (rules := self._rules):
                return
            self._is_saved, known = True, (dict(self._stamps), dict(self._by_note))
        if len(known[0]) >= MIN_NOTES_FOR_SNAPSHOT or self._snapshot.exists():
            save_snapshot(self._snapshot, rules.summary(), *known)

    def _look(self) -> list[Task]:
        self.needs_look = False
        try:
            self._vault.check_private_folders()
        except DaywardError:
            self._rules = None  # They would take a renamed private folder for an open one.
            raise
        view, before = VaultView(self._vault, self._notes), self._rules
        rules = TaskRules(view, sorted(set(view.found.days.values())))
        stamps: Stamps = {}
        folders = [folder for _, folder in self._vault.folders()]
        for folder in folders:
            with suppress(OSError):
                stamps |= folder.stamps(folder.notes)
        inputs = folders, rules.named_templates
        rules.read_templates(
            self._templates.get(None, inputs, lambda: list(filter(rules.is_template, stamps)))
        )
        with self._lock:
            if not (self._stamps or self._by_note):
                self._stamps, self._by_note = load_snapshot(self._snapshot, rules.summary())
                self._sorted = self._daily = None
            elif not before or before.summary() != rules.summary():
                self._stamps = dict.fromkeys(self._stamps, 0)
        known, with_tasks = self._stamps.copy(), self._by_note.copy()
        changed = [
            path
            for path, stamp in stamps.items()
            if known.get(path) != _dated(stamp, view.day_of(path))
            or (path in with_tasks and not rules.counts(path))
        ]
        found = self._update(rules, [*changed, *(known.keys() | self.unreadable) - stamps.keys()])
        self._rules = rules
        return found

    def _update(self, rules: TaskRules, paths: Iterable[str]) -> list[Task]:
        root = self._vault.reach()
        for path in paths:
            with self._lock:  # For each note, so that /tasks need not wait for a look at them all.
                self._read(rules, f"{root}/{path}", path)
        with self._lock:
            if self._sorted is None:
                self._sorted = self._join(rules)
            return self._sorted

    def _read(self, rules: TaskRules, file: str, path: str) -> None:
        day, tasks, stamp = rules.view.day_of(path), [], 0
        status = None
        with suppress(OSError):  # Reading it will tell why.
            status = os.lstat(file)
            stamp = _dated(stamp_of(status, time.time_ns()), day)
        if stamp and stamp == self._stamps.get(path) and (path not in self._by_note or rules.counts(path)):
            return
        self.unreadable.discard(path)
        # A link leads out of the vault, or to a note that is read anyway.
        is_odd = status and (stat.S_ISLNK(status.st_mode) or status.st_size > MAX_NOTE_BYTES)
        if is_odd or not rules.counts(path):
            stamp = 0
        else:
            try:
                text = self._vault.read_listed(file, path) if status else self._vault.read_text(path)
                tasks = list(rules.tasks_in(path, text or ""))
            except DaywardError:
                self.unreadable.add(path)
                stamp = 0
        self._is_saved &= stamp == self._stamps.get(path, 0)
        if stamp or tasks:
            self._stamps[path] = stamp
        else:
            self._stamps.pop(path, None)
        if (before := self._by_note.pop(path, (day, []))) != (day, tasks):
            self._sorted, self._daily = None, None if day or before[0] else self._daily
        if tasks:
            self._by_note[path] = day, tasks

    def _join(self, rules: TaskRules) -> list[Task]:
        """Among equals: the task list, then daily notes from the newest, then the other notes."""
        own, notes = rules.view.task_note, self._by_note
        if self._daily is None:
            dated = sorted(((day, path) for path, (day, _) in notes.items() if day), reverse=True)
            daily = [(day, *each) for day, path in dated for each in notes[path][1]]
            self._daily = list(rules.without_habits(daily))
        others = sorted(path for path, (day, _) in notes.items() if not day and path != own)
        tasks = [task for task, _ in notes.get(own, (None, []))[1]]
        tasks += self._daily
        tasks += (task for path in others for task, _ in notes[path][1])
        return sorted(tasks, key=in_order)
