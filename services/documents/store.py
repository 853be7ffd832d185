"""The files that the owner has sent: a row each, and a folder with the original and what was read from it."""

import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from config import Settings
from services.core import Clock, Database, DaywardError, disk, instant
from services.core.corpus import Corpus, Document, LazyDocument
from services.core.inbox import AttachedFile
from services.documents.reading import Content

PART_CHARACTERS = 8_000
"""A document of one part goes into the conversation whole."""
OPENING_CHARACTERS = 1_500
ORIGINAL, TEXT, PICTURE = "original", "text.txt", "picture.jpg"


@dataclass(frozen=True)
class Attachment:
    ref: int
    at: datetime
    name: str
    """Foreign text."""
    characters: int
    picture_format: str | None
    filed_by: str | None
    filed_as: str | None
    folder: Path

    @property
    def parts(self) -> int:
        return -(-self.characters // PART_CHARACTERS)

    @property
    def summary(self) -> str:
        if self.picture_format:
            return f"picture {self.ref}"
        if self.parts > 1:
            return f"document {self.ref}, which has {self.parts} parts"
        return f"document {self.ref}" if self.parts else f"file {self.ref}, which cannot be read"

    def text(self) -> str:
        return self.read(TEXT).decode() if self.characters else ""

    def part(self, number: int) -> str:
        if not 1 <= number <= self.parts:
            raise DaywardError(f"There is no part {number} of file {self.ref}, which has {self.parts}.")
        return self.text()[(number - 1) * PART_CHARACTERS : number * PART_CHARACTERS]

    def read(self, which: str) -> bytes:
        try:
            return (self.folder / which).read_bytes()
        except OSError:
            raise DaywardError(f"File {self.ref} is gone from the data folder. Send it again.") from None


class Attachments:
    def __init__(self, settings: Settings, db: Database, on_change: Callable[[int], None]) -> None:
        self._settings, self._db, self._on_change = settings, db, on_change
        self._folder = settings.dayward_home / "attachments"
        self._staged = self._folder / "incoming"

    def stage(self, original: Path, content: Content) -> Content:
        """Write the files for the next `keep`, and return the content without secrets. Blocking."""
        content = content._replace(text=self._settings.redact(content.text))
        self._folder.mkdir(mode=0o700, exist_ok=True)
        shutil.rmtree(self._staged, ignore_errors=True)
        self._staged.mkdir()
        files = {ORIGINAL: original.read_bytes(), TEXT: content.text.encode(), PICTURE: content.picture}
        for name, data in files.items():
            if data or name == ORIGINAL:
                disk.swap(self._staged / name, None, data)
        return content

    def keep(self, name: str, content: Content, at: datetime) -> AttachedFile:
        """Call it in the transaction that passes the message on, so that a kill doubles nothing."""
        ref = self._db.value(
            "INSERT INTO attachments (at, name, characters, picture_format) VALUES (?, ?, ?, ?) RETURNING id",
            *(at.timestamp(), name, len(content.text), content.picture_format),
        )
        kept = self.get(ref)
        shutil.rmtree(kept.folder, ignore_errors=True)  # left by a transaction that a kill undid
        self._staged.rename(kept.folder)
        self._on_change(ref)
        if content.picture:
            return AttachedFile(ref, kept.summary, picture=str(kept.folder / PICTURE))
        text = content.text
        if kept.parts > 1:
            text = f"{text[:OPENING_CHARACTERS]}\n[Only its start. The rest is in its parts.]"
        return AttachedFile(ref, kept.summary, f"Name: {name}\n\n{text}".strip())

    def get(self, ref: int) -> Attachment:
        row = self._db.one("SELECT * FROM attachments WHERE id = ?", ref) if abs(ref) < 2**63 else None
        if not row:
            raise DaywardError(f"There is no file {ref}. It may have been deleted.")
        return self._attachment(row)

    def newest(self, limit: int = -1, skip: int = 0) -> list[Attachment]:
        rows = self._db.all("SELECT * FROM attachments ORDER BY id DESC LIMIT ? OFFSET ?", limit, skip)
        return [self._attachment(row) for row in rows]

    def mark_filed(self, ref: int, action_key: str | None, path: str | None) -> None:
        self._db.execute(
            "UPDATE attachments SET filed_by = ?, filed_as = ? WHERE id = ?", action_key, path, ref
        )

    def delete(self, ref: int) -> None:
        shutil.rmtree(self.get(ref).folder, ignore_errors=True)
        self._db.execute("DELETE FROM attachments WHERE id = ?", ref)
        self._on_change(ref)

    def _attachment(self, row: sqlite3.Row) -> Attachment:
        fields = dict(row)
        ref, at = fields.pop("id"), instant(fields.pop("at"))
        return Attachment(ref, at, **fields, folder=self._folder / str(ref))


def documents_corpus(attachments: Attachments, clock: Clock) -> Corpus:
    def documents(keys: Collection[str] | None) -> Iterator[LazyDocument]:
        def read(kept: Attachment) -> Document:
            return Document(str(kept.ref), kept.text(), day=clock.local(kept.at).date(), names=(kept.name,))

        for kept in attachments.newest():
            if kept.characters:
                yield LazyDocument(str(kept.ref), str(kept.at), partial(read, kept))

    return Corpus(kind="document", documents=documents)
