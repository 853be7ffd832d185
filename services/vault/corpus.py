"""The vault's Markdown files, but for what Obsidian excludes and what is private."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath

import regex  # type: ignore[import-untyped]

from services.core import Unavailable
from services.core.corpus import Corpus, Document, LazyDocument
from services.vault.daily_notes import DailyNotes
from services.vault.files import Vault
from services.vault.layout import MEMORY_FILE
from services.vault.names import nfc
from services.vault.note_details import describe_note
from services.vault.view import VaultView

MAX_NOTE_BYTES = 5_000_000
_NOTE_NAME = re.compile(r"([^.].*\.md)|\.(.+\.md)\.icloud", re.IGNORECASE)


def _refuse(folder: str, error: OSError) -> None:
    raise Unavailable(f"{folder} cannot be listed: {error.strerror}.")


def exclusions(vault: Vault) -> Callable[[str], bool]:
    """Obsidian's "Excluded files". Like Obsidian, this passes over a setting that makes no sense."""
    patterns = []
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        for rule in json.loads(vault.read(".obsidian/app.json") or "{}")["userIgnoreFilters"]:
            with suppress(regex.error, TypeError, AttributeError):
                if rule := nfc(rule).strip():
                    is_pattern = len(rule) > 2 and rule[0] == rule[-1] == "/"
                    patterns.append(
                        regex.compile(rule[1:-1] if is_pattern else f"^{re.escape(rule)}", regex.I)
                    )
    return lambda path: any(pattern.search(path) for pattern in patterns)


def vault_corpus(vault: Vault, notes: DailyNotes) -> Corpus:
    def documents(keys: Collection[str] | None) -> Iterator[LazyDocument]:
        root, view = vault.reach(), VaultView(vault, notes)
        is_private, is_excluded = vault.privacy_test(), exclusions(vault)
        # Its rows are indexed one by one, as facts.
        memory_file = nfc(str(PurePosixPath(vault.settings.memory_folder, MEMORY_FILE)))

        def read(path: str, size: int) -> Document | None:
            text = vault.read_text(path) if size <= MAX_NOTE_BYTES else ""
            return None if text is None else describe_note(path, text, view.day_of(path))

        def walk(place: str, folder: str) -> Iterator[LazyDocument]:
            try:
                entries = sorted(os.scandir(place), key=lambda entry: entry.name)
            except OSError as error:
                if not folder:
                    _refuse("The vault", error)
                yield LazyDocument(folder, "", partial(_refuse, folder, error))
                return
            for entry in entries:
                # A link leads either out of the vault or to a note that is indexed already.
                if entry.is_symlink() or re.search("[\ud800-\udfff]", entry.name):
                    continue
                if entry.is_dir():
                    inner = f"{folder}{nfc(entry.name)}/"
                    is_wanted = keys is None or any(key.startswith(inner) for key in keys)
                    if is_wanted and not (entry.name.startswith(".") or is_private(inner[:-1])):
                        yield from walk(entry.path, inner)
                elif name := _NOTE_NAME.fullmatch(entry.name):
                    path = folder + nfc(name[1] or name[2])
                    is_wanted = path != memory_file and (keys is None or path in keys)
                    if is_wanted and not (is_excluded(path) or is_private(path)):
                        size, stamp = 0, ""
                        with suppress(OSError):  # Reading it will tell why.
                            status = entry.stat()
                            size, stamp = status.st_size, f"{status.st_ctime_ns} {status.st_mtime_ns}"
                        yield LazyDocument(
                            path, f"{size} {stamp} {view.day_of(path)}", partial(read, path, size)
                        )

        return walk(str(root), "")

    return Corpus(kind="note", documents=documents, in_vault=True)
