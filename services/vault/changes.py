"""Changes to notes that are made whole or not at all, can be finished after a kill, and can be undone."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import NamedTuple

from services.core import Clock, Database, DaywardError
from services.vault.files import Vault
from services.vault.git import remember_for_commit

KEPT_FOR = timedelta(days=90)


class FileStep(NamedTuple):
    path: str
    old: bytes | None
    new: bytes | None
    """None stands for no file. A move keeps its content, which is recorded for notes only."""
    moved_from: str | None = None

    def reverse(self) -> "FileStep":
        return FileStep(self.moved_from or self.path, self.new, self.old, self.moved_from and self.path)


class Changes:
    def __init__(self, vault: Vault, db: Database, clock: Clock) -> None:
        self._vault, self._db, self._clock = vault, db, clock

    def make(self, key: str, plan: Callable[[], list[FileStep]]) -> list[FileStep]:
        """Once for each key. `plan` reads the files under the same lock under which they are written."""
        with self._vault.lock():
            if not (steps := self._stored(key)):
                steps, now = plan(), self._clock.now()
                with self._db.transaction(durable=True):
                    oldest = self._clock.surely_past() - KEPT_FOR
                    self._db.execute("DELETE FROM vault_steps WHERE at < ?", oldest.timestamp())
                    self._db.execute_many(
                        "INSERT INTO vault_steps VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                        ((key, now.timestamp(), *step) for step in steps),
                    )
            if not self._is_taken(steps[-1]):
                self._take_all(steps)
            self._remember(steps)
            return steps

    def undo(self, key: str) -> list[FileStep]:
        with self._vault.lock():
            steps = self.steps_of(key)
            self._take_all([step.reverse() for step in reversed(steps)])
            self._remember(steps)
            return steps

    def steps_of(self, key: str) -> list[FileStep]:
        if not (steps := self._stored(key)):
            raise DaywardError("This change is too old to undo.")
        return steps

    def _stored(self, key: str) -> list[FileStep]:
        rows = self._db.all(
            "SELECT path, old, new, moved_from FROM vault_steps WHERE key = ? ORDER BY id", key
        )
        return [FileStep(*row) for row in rows]

    def _remember(self, steps: Sequence[FileStep]) -> None:
        with self._db.transaction():
            for path in {path for step in steps for path in (step.path, step.moved_from) if path}:
                remember_for_commit(self._db, path)

    def _take_all(self, steps: Sequence[FileStep]) -> None:
        taken: list[FileStep] = []
        for step in steps:
            try:
                if not self._is_taken(step):
                    self._take(step)
                    taken.append(step)
            except DaywardError:
                for earlier in reversed(taken):
                    self._take(earlier.reverse())
                if self._vault.is_private(step.path):
                    raise DaywardError("A link cannot be updated, so I left everything as it is.") from None
                raise

    def _is_taken(self, step: FileStep) -> bool:
        if step.moved_from:
            return self._vault.exists(step.path) and not self._vault.exists(step.moved_from)
        return self._vault.read(step.path) == step.new

    def _take(self, step: FileStep) -> None:
        vault, source = self._vault, step.moved_from or step.path
        is_attachment = step.moved_from and step.old is None
        if not is_attachment and vault.read(source) != step.old:
            raise DaywardError(f"{source} has been changed since, so I left everything as it is.")
        if not step.moved_from:
            vault.swap(step.path, step.old, step.new)
        elif vault.can_rename(source, step.path):
            vault.rename(source, step.path)
        else:
            raise DaywardError(f"{source} is gone or {step.path} is taken, so I left everything as it is.")
