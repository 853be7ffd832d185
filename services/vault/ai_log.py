"""What the assistant said and thought, in a file a day, in mnemosyne-core's format."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import PurePosixPath

from services.core import Trust
from services.vault.journal import Journal, JournalEntry
from services.vault.markup import FOREIGN_LABEL, entry_text


class AiLog(Journal):
    name = "ai_log"

    def append(self, key: str, kind: str, text: str, at: datetime, trust: Trust) -> JournalEntry:
        """Once for each key. If the vault cannot be written, the entry waits for `flush`."""
        local = self._clock.local(at)
        heading = "_".join(re.findall(r"\w+", kind)).title() or "Note"
        return self._add(key, at, self._path(local.date()), f"{heading} - {local:%H:%M:%S}", text, (), trust)

    def keys_citing(self, link: str) -> list[str]:
        return [entry.key for entry in self._entries("NOT removed AND instr(text, ?)", link)]

    def _path(self, day: date) -> str:
        return str(PurePosixPath(self._vault.settings.memory_folder, "logs", f"{day}_ai_log.md"))

    def _opening(self, now: datetime) -> str:
        return f"# AI Assistant Log - {now.date()}\n"

    def _body(self, label: str, text: str, tags: Sequence[str], trust: Trust) -> str:
        mark = f"{FOREIGN_LABEL}\n" if trust is Trust.FOREIGN else ""
        return f"## {label}\n\n{mark}{entry_text(text, tags, trust)}\n\n---"
