"""What becomes of a file that changed in two places, and telling the owner once if it needs a look."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import PurePosixPath

from services.core import Clock, Database, Trust, literal
from services.core.outbox import Message, Outbox, Urgency
from services.core.wording import first_bullets
from services.vault.layout import MEMORY_FILE
from services.vault.merging import merge_note
from services.vault.splice import digest

NOTICE_LIFETIME = timedelta(days=30)
MAX_NAMED = 10
_MAX_STEM_BYTES = 200

type SettleFacts = Callable[[bytes, bytes, bytes], tuple[bytes, bytes, bytes, bool]]
"""Readies the memory file's three versions for a merge by lines, and says if a fact is in dispute."""


class Conflicts:
    def __init__(self, db: Database, clock: Clock, outbox: Outbox, settle_facts: SettleFacts) -> None:
        self._db, self._clock, self._outbox, self._settle_facts = db, clock, outbox, settle_facts

    def reconcile(
        self, path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
    ) -> dict[str, bytes | None]:
        """The files that hold both sides' changes, in the order in which to write them."""
        if ours in (base, theirs):
            return {path: theirs}
        if theirs == base:
            return {path: ours}
        if ours is None or theirs is None:
            self._record(path, theirs, "was deleted on one side and edited on the other, so it stays.")
            return {path: theirs if ours is None else ours}
        if not _is_prose(path, ours + theirs):
            return {self.aside(path, ours, theirs): ours, path: theirs}
        if PurePosixPath(path).name == MEMORY_FILE and base and ours and theirs:
            old, our, their, disputed = self._settle_facts(base, ours, theirs)
            merged = merge_note(old, our, their)
            if disputed:
                self._record(
                    path, theirs, "had a fact changed on both sides. /memory shows what it holds now."
                )
        else:
            merged = merge_note(base, ours, theirs)
        if merged.overruled:
            return {self.aside(path, ours, theirs): ours, path: merged.content}
        if merged.doubled:
            self._record(path, theirs, "had a line reworded on both sides. Both wordings are in the note.")
        return {path: merged.content}

    def aside(self, path: str, ours: bytes, theirs: bytes = b"") -> str:
        """A name for our version. It follows from the content, so a repeated merge makes no second copy."""
        place = PurePosixPath(path)
        stem = place.stem.encode(errors="replace")[:_MAX_STEM_BYTES].decode(errors="ignore")
        copy = place.with_name(f"{stem} (conflict {digest(ours)[:7]}){place.suffix}")
        self._record(path, theirs or ours, f"differs on the two sides. One version is now {copy.name}.")
        return str(copy)

    def tell(self) -> None:
        with self._db.transaction():
            if not (rows := self._db.all("SELECT line FROM vault_conflicts WHERE NOT told ORDER BY rowid")):
                return
            lines = ["🔀 Your vault changed here and on another device at once. I kept both versions.", ""]
            lines += first_bullets([f"- {literal(row['line'])}" for row in rows], MAX_NAMED)
            until = self._clock.now() + NOTICE_LIFETIME
            self._outbox.put(Message("\n".join(lines), (), Trust.FOREIGN, None, Urgency.NOTICE, until))
            self._db.execute("UPDATE vault_conflicts SET told = 1 WHERE NOT told")

    def _record(self, path: str, theirs: bytes | None, outcome: str) -> None:
        line = f"{path} {outcome}".encode(errors="replace")
        key = digest(path.encode(errors="replace") + (theirs or b""))
        self._db.execute(
            "INSERT OR IGNORE INTO vault_conflicts (key, line) VALUES (?, ?)", key, line.decode()
        )


def _is_prose(path: str, content: bytes) -> bool:
    """Excalidraw keeps compressed drawings in Markdown files."""
    return (
        path.lower().endswith((".md", ".txt"))
        and b"\0" not in content
        and b"excalidraw-plugin:" not in content
    )
