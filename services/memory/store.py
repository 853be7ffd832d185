"""The facts, which live in the vault's persistent_memory.md. Every method blocks."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from services.core import Clock, Database, DaywardError
from services.core.matching import statement_key
from services.memory.edits import Edit, FactStep
from services.memory.fact import Fact, by_handle, by_ref
from services.memory.sheet import Sheet
from services.vault.files import Vault
from services.vault.git import remember_for_commit
from services.vault.layout import MEMORY_FILE
from services.vault.markup import FOREIGN_LABEL


class Withheld(DaywardError):
    """No model may read the memory file."""


@dataclass(frozen=True)
class _Reading:
    stamp: tuple[int, ...] | None
    facts: tuple[Fact, ...] = ()
    prose: tuple[Fact, ...] = ()
    has_foreign_text: bool = False


class Memory:
    def __init__(self, vault: Vault, db: Database, clock: Clock, on_change: Callable[[], None]) -> None:
        self._vault, self._db, self._clock, self._on_change = vault, db, clock, on_change
        self.path = str(PurePosixPath(vault.settings.memory_folder, MEMORY_FILE))
        self._file = str(vault.root / self.path)
        self._last = _Reading(None)

    def is_private(self) -> bool:
        """Raises if the whole vault counts as private by mistake, so that jobs fail and retry later."""
        self._vault.reach()
        if self._vault.is_private(""):
            self._vault.check_private_folders()
        return self._vault.is_private(self.path)

    def facts(self, *, for_model: bool) -> Sequence[Fact]:
        """In the file's order, history included."""
        return (self._read_for_model() if for_model else self._read()).facts

    def findable(self) -> dict[str, Fact]:
        """For a model, by ref: the facts, and then the lines that the owner wrote outside the tables."""
        reading = self._read_for_model()
        in_rows = {fact.key for fact in reading.facts}
        return by_ref([*reading.facts, *(line for line in reading.prose if line.key not in in_rows)])

    def shown(self, *, for_model: bool = False) -> list[Fact]:
        """For the owner: the facts, and then the lines that they wrote outside the tables."""
        reading = self._read_for_model() if for_model else self._read()
        return [*reading.facts, *reading.prose]

    def rehearse[R](self, change: Callable[[Edit], R]) -> R:
        """Raise what a model's edit would, and write nothing."""
        self._read_for_model()
        return change(Edit(Sheet(self._content()), []))

    def edit(self, change: Callable[[Edit], object], *, for_model: bool) -> list[FactStep]:
        """Make the change to a fresh read of the file. Its steps are written together or not at all."""
        with self._vault.lock():
            self.facts(for_model=for_model)
            content = self._content()
            change(edit := Edit(Sheet(content), []))
            if edit.steps:
                self._vault.swap(self.path, content, edit.sheet.content)
                with self._db.transaction():
                    remember_for_commit(self._db, self.path)
                    # Any other new wording is a correction, and so the owner's.
                    self._note([after for before, after in edit.steps if after and not before], None)
                self._read()
        return edit.steps

    def edit_shown(
        self, handle: str, change: Callable[[Edit, Fact], object], *, for_model: bool
    ) -> list[FactStep]:
        """Change the row that a button was drawn for, or raise if it no longer reads as it did."""
        return self.edit(lambda edit: change(edit, by_handle(edit.sheet.facts, handle)), for_model=for_model)

    def deleted(self, facts: Sequence[Fact]) -> list[str]:
        """What the file once said and, holding these facts, no longer says."""
        present = {fact.key for fact in facts}
        rows = self._db.all("SELECT statement FROM memory_statements WHERE file = ?", self._file)
        return [statement for (statement,) in rows if statement_key(statement) not in present]

    def written_on(self, fact: Fact) -> str:
        """The day on which the owner wrote or reworded it themselves, if they did."""
        query = "SELECT written_on FROM memory_statements WHERE file = ? AND statement = ?"
        return self._db.value(query, self._file, fact.statement) or ""

    def check(self) -> str:
        facts = self.facts(for_model=False)
        line = f"{sum(fact.is_current for fact in facts)} facts in {self.path}"
        if self.is_private():
            return f"{line}, which is private and so is not used in conversation"
        self.facts(for_model=True)
        return line

    def _read_for_model(self) -> _Reading:
        if self.is_private():
            raise Withheld("PRIVATE_FOLDERS covers the memory folder, so no model reads or changes it.")
        if (reading := self._read()).has_foreign_text:
            raise Withheld(f"{self.path} holds text labelled {FOREIGN_LABEL}. Check it and delete the label.")
        return reading

    def _read(self) -> _Reading:
        stamp = None
        with suppress(OSError):  # Reading the file tells what is wrong.
            status = self._vault.resolve(self.path).stat()
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if stamp and stamp == self._last.stamp:
            return self._last
        content = self._content()
        reading = _Reading(stamp)
        if content:
            sheet, is_labelled = Sheet(content), FOREIGN_LABEL.encode() in content
            reading = _Reading(stamp, tuple(sheet.facts), tuple(sheet.prose), is_labelled)
            # What a file holds when it is first opened was not just written by hand.
            seen_before = self._db.one("SELECT 1 FROM memory_statements WHERE file = ? LIMIT 1", self._file)
            self._note(reading.facts, str(self._clock.today()) if seen_before else None)
        if reading != self._last:
            self._last = reading
            self._on_change()
        return reading

    def _content(self) -> bytes | None:
        content = self._vault.read(self.path)
        if content and b"\0" in content:
            raise DaywardError(f"{self.path} is not UTF-8 text. Save it as UTF-8.")
        return content

    def _note(self, facts: Sequence[Fact], written_on: str | None) -> None:
        query = """INSERT INTO memory_statements VALUES (?, ?, ?)
                   ON CONFLICT DO UPDATE SET written_on = NULL WHERE excluded.written_on IS NULL"""
        self._db.execute_many(query, ((self._file, fact.statement, written_on) for fact in facts))
