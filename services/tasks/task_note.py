"""The note to which new tasks are added, each exactly once."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

from services.core import DaywardError, Trust
from services.tasks.boxes import boxes_in
from services.tasks.task import BOX, OPEN, PRIORITY_SIGNS, Priority, Spot, Task, read_words, written
from services.vault.journal import Journal, JournalEntry
from services.vault.splice import line_ending

MAX_TEXT_CHARACTERS = 2000


class TaskNote(Journal):
    """An entry's label is the mark in its box, and its only tag is its priority."""

    name = "tasks"

    @property
    def path(self) -> str:
        return f"{self._vault.settings.tasks_note.removesuffix('.md')}.md"

    def add(self, key: str, text: str, priority: Priority, trust: Trust, done: bool = False) -> JournalEntry:
        """Once for each key. If the vault cannot be written, the task waits for `flush`."""
        if len(text) > MAX_TEXT_CHARACTERS:
            raise DaywardError(f"A task holds {MAX_TEXT_CHARACTERS} characters at most. Shorten it.")
        return self._add(key, self._clock.now(), self.path, "x" if done else " ", text, [priority], trust)

    def claim(self, key: str) -> None:
        self.replace(key, self.entry(key).text, Trust.OWNER)

    def catch_up(self) -> list[JournalEntry]:
        """Write what waits, and the tasks that an earlier version stored. Returns those that still wait."""
        for row in self._db.all("SELECT * FROM tasks_to_move ORDER BY id"):
            text, priority, trust = row["text"], row["priority"], Trust(row["trust"])
            if not self._was_moved_before(text, priority, trust, row["done"]):
                self.add(row["key"], text, priority, trust, row["done"])
            self._db.execute("DELETE FROM tasks_to_move WHERE id = ?", row["id"])
        return self.flush() if self.has_waiting() else []

    def task_of(self, entry: JournalEntry) -> Task:
        words = self._words(entry.text, entry.tags[0], entry.trust)
        return Task(*read_words(words), entry.label == "x", entry.trust, Spot(entry.path, words))

    def _was_moved_before(self, text: str, priority: str, trust: Trust, done: bool) -> bool:
        """As when a backup from before the move is restored: the note has it, and we do not know of it.

        A closed box never stands for an open task, since it may be an older one with the same words.
        """
        words = self._words(text, priority, trust)
        if not self._rows("substr(body, 7) = ?", words):
            with suppress(DaywardError):
                note = self._vault.read_text(self.path) or ""
                return any(
                    box.spot.words == words and (done or box.mark in OPEN)
                    for box in boxes_in(self.path, note)
                )
        return False

    def _words(self, text: str, priority: str, trust: Trust) -> str:
        return written(text, trust) + PRIORITY_SIGNS[priority]

    def _path(self, day: date) -> str:
        return self.path

    def _opening(self, now: datetime) -> str:
        return ""

    def _lead(self, content: bytes) -> str:
        """No blank line between boxes."""
        lead, ending = super()._lead(content), line_ending(content)
        last = b"".join(content.splitlines()[-1:]).decode(errors="replace")
        return lead.removesuffix(ending) if BOX.match(last) and lead.isspace() else lead

    def _body(self, label: str, text: str, tags: Sequence[str], trust: Trust) -> str:
        return f"- [{label}] {self._words(text, tags[0], trust)}"
