"""The one list of tasks: the vault's, and those that wait to be written to it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from services.core import Clock, Database, DaywardError, counted
from services.tasks.edits import TaskEdit, edited, taken_back
from services.tasks.finder import TaskFinder, in_order
from services.tasks.task import Spot, Task
from services.tasks.task_note import TaskNote
from services.vault.changes import Changes, FileStep
from services.vault.daily_notes import DailyNotes
from services.vault.encoding import require_extendable
from services.vault.files import Vault


class FoundTasks(NamedTuple):
    tasks: list[Task]
    trouble: str = ""
    """Why some may be missing."""


class TaskList:
    """Blocking."""

    def __init__(self, vault: Vault, notes: DailyNotes, changes: Changes, db: Database, clock: Clock) -> None:
        self._vault, self._changes, self._clock = vault, changes, clock
        self.note = TaskNote(vault, db, clock)
        self.finder = TaskFinder(vault, notes)

    def all(self) -> FoundTasks:
        """Done ones too. Nothing that has just become private is among them."""
        return self._with_waiting(self.finder.confirmed)

    def open(self) -> FoundTasks:
        found = self.all()
        return found._replace(tasks=[task for task in found.tasks if not task.done])

    def open_at_once(self, shown: slice) -> FoundTasks:
        """For the owner. The notes of those that will be shown are looked at, whatever the watcher says."""

        def find() -> list[Task]:
            tasks, looked_at = self.finder.known(), set[str]()
            while True:
                tasks = [task for task in tasks if not task.done]
                if not (paths := {task.spot.path for task in tasks[shown]} - looked_at):
                    return tasks
                tasks, looked_at = self.finder.known(paths), looked_at | paths

        found = self._with_waiting(find)
        return found._replace(tasks=[task for task in found.tasks if not task.done])

    def change(self, key: str, spots: Sequence[Spot], edit: TaskEdit) -> None:
        """Tasks of one note, once for each key."""
        path = spots[0].path
        for entry in self.note.catch_up():
            if self.note.task_of(entry).spot in spots:
                raise DaywardError(f"That task is not in its note yet. {entry.waiting}")

        def plan() -> list[FileStep]:
            old = new = self._vault.read(path) or b""
            if not edit.mark:
                require_extendable(old, path)
            for spot in spots:
                new = edited(new, spot, edit, self._clock.today())
            return [FileStep(path, old, new)]

        self._changes.make(key, plan)
        self.finder.reread(path)

    def undo(self, key: str) -> None:
        """Other changes to the note since then stay."""
        [step] = self._changes.steps_of(key)

        def plan() -> list[FileStep]:
            now = self._vault.read(step.path) or b""
            return [FileStep(step.path, now, taken_back(now, step.old or b"", step.new or b"", step.path))]

        self._changes.make(f"undo:{key}", plan)
        self.finder.reread(step.path)

    def check(self) -> str:
        tasks, trouble = self.open()
        if trouble:
            raise DaywardError(trouble)
        return f"{counted(len(tasks), 'open task')}; new ones go to {self.note.path}"

    def _with_waiting(self, find: Callable[[], list[Task]]) -> FoundTasks:
        waiting = self.note.catch_up()
        trouble = waiting and f"Not yet written: {counted(len(waiting), 'task')}. {waiting[0].waiting}"
        try:
            tasks = find()
            if unreadable := len(self.finder.unreadable):
                trouble = trouble or f"{counted(unreadable, 'note')} cannot be read now."
        except DaywardError as error:
            tasks, trouble = [], f"The vault's tasks cannot be read. {error}"
        if waiting and not self._vault.is_private(self.note.path):
            tasks = sorted([*map(self.note.task_of, waiting), *tasks], key=in_order)
        return FoundTasks(tasks, trouble or "")
