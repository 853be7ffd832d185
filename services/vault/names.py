"""The names of the vault's files, which file systems and iCloud spell in different ways."""

import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

_STUB = re.compile(r"\A\.(.+)\.icloud\Z")


def nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    return nfc(nfc(name).casefold())


def own_name(name: str) -> str:
    """That of the evicted file, for iCloud's stub."""
    return _STUB.sub(r"\1", name) if name[0] == "." else name


def listed_name(entry: os.DirEntry[str]) -> str:
    """In NFC, and an evicted file's own. Empty for what is hidden, and for a symbolic link."""
    name = _STUB.sub(r"\1", entry.name) if entry.name[0] == "." and not entry.is_dir() else entry.name
    return "" if name[0] == "." or entry.is_symlink() else nfc(name)


def is_note(path: str) -> bool:
    return path.lower().endswith(".md")


def spelt_on_disk(root: Path, relative: str, form: Callable[[str], str]) -> Path:
    """The path as it is spelt on disk, as far as it exists."""
    path = root / relative
    if os.path.lexists(path):
        return path
    path = root
    for part in Path(relative).parts:
        if path.is_dir() and not os.path.lexists(path / part):
            part = next((child.name for child in path.iterdir() if form(child.name) == form(part)), part)
        path /= part
    return path
