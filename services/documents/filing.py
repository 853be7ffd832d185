"""Copying a kept file into the vault, with a link in the daily note of the day on which it was sent."""

import json
import re
from contextlib import suppress
from pathlib import PurePosixPath

from services.core import Clock, Database, DaywardError, Trust
from services.documents.store import ORIGINAL, Attachment, Attachments
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.git import remember_for_commit
from services.vault.markup import FOREIGN_LABEL, inert
from services.vault.names import is_note, nfc
from services.vault.view import VaultView

DEFAULT_FOLDER = "Attachments"


class Filing:
    """Blocking. Unlike `Changes`, it keeps no copy of the file in the database."""

    def __init__(
        self, attachments: Attachments, vault: Vault, notes: DailyNotes, db: Database, clock: Clock
    ) -> None:
        self._attachments, self._vault, self._notes = attachments, vault, notes
        self._db, self._clock = db, clock

    def file(self, ref: int, folder: str, key: str) -> str:
        """The path in the vault. Repeating it with the same key finishes what a kill cut short."""
        attachment = self._attachments.get(ref)
        if attachment.filed_by not in (None, key):
            raise DaywardError(f"File {ref} is in the vault already.")
        with self._vault.lock():
            path = attachment.filed_as or self._free_place(attachment, folder)
            if self._vault.read(path) is None:
                self._vault.swap(path, None, _content(attachment, path))
            remember_for_commit(self._db, path)
            self._attachments.mark_filed(ref, key, path)
        # A picture's name is made by code. A document keeps its own, which someone else may have chosen.
        link = f"[[{PurePosixPath(path).name}]]"
        text, trust = (f"!{link}", Trust.OWNER) if attachment.picture_format else (link, Trust.FOREIGN)
        self._notes.append(key, text, attachment.at, trust=trust)
        return path

    def undo(self, ref: int, path: str, key: str) -> None:
        attachment = self._attachments.get(ref)
        if attachment.filed_by != key:
            return
        with self._vault.lock():
            if (found := self._vault.read(path)) is not None:
                if found != _content(attachment, path):
                    raise DaywardError(f"{path} has been changed since, so I left everything as it is.")
                self._vault.swap(path, found, None)
                remember_for_commit(self._db, path)
        self._notes.remove(key)
        self._attachments.mark_filed(ref, None, None)

    def _free_place(self, attachment: Attachment, folder: str) -> str:
        sent = PurePosixPath(re.sub(r"[^\w.,()-]+", " ", nfc(attachment.name)))
        name = f"{sent.stem.strip()} ({attachment.ref}){sent.suffix}"
        if attachment.picture_format:
            name = f"picture {attachment.ref}.{attachment.picture_format}"
        view, day = VaultView(self._vault, self._notes), self._clock.local(attachment.at).date()
        path = view.place(f"{folder.strip('/ ') or self._usual_folder()}/{day} {name}")
        if view.is_memory(path):
            raise DaywardError("That folder is a part of my memory. Choose another.")
        view.check_spares_diary(path)
        if self._vault.read(path) not in (None, _content(attachment, path)):
            raise DaywardError("Another file has its name there. Choose another folder.")
        return path

    def _usual_folder(self) -> str:
        """Obsidian's, unless that is the root or depends on the note."""
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            folder = json.loads(self._vault.read(".obsidian/app.json") or "")["attachmentFolderPath"]
            if (folder := folder.strip("/")) and not folder.startswith("."):
                return str(folder)
        return DEFAULT_FOLDER


def _content(attachment: Attachment, path: str) -> bytes:
    """Obsidian's plug-ins would run the code in a Markdown file."""
    original = attachment.read(ORIGINAL)
    if not is_note(path):
        return original
    return f"{FOREIGN_LABEL}\n\n{inert(original.decode('utf-8-sig', 'replace'))}\n".encode()
