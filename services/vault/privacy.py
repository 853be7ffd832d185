"""Which of the vault's files no model may read."""

import math
import os
import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import combinations
from pathlib import Path
from typing import Protocol

from config import Settings
from services.core import DaywardError, Unavailable
from services.vault.names import folded, nfc, own_name, spelt_on_disk

WEEKLY_PAGE = re.compile(r"\d{4}-W\d\d_memory\.md")
_SOURCES_LABEL = "**Sources:**"
"""On a weekly page of release 0.1 or mnemosyne-core, before the links to the notes that it sums up."""


@lru_cache(maxsize=8192)
def _as_set(name: str) -> str:
    """The name as PRIVATE_FOLDERS would hold it, which drops the spaces around commas."""
    return re.sub(r"\s*,[\s,]*", ",", folded(name))


def _prefix(path: str | Path) -> str:
    """A form of the path that starts with the same form of each of its folders."""
    return _as_set(os.path.normpath(path)).rstrip("/") + "/"


class ReadableVault(Protocol):
    settings: Settings

    def reach(self) -> Path: ...
    def exists(self, relative: str) -> bool: ...
    def read_text(self, relative: str) -> str | None: ...


class PrivateFolders:
    def __init__(self, vault: ReadableVault) -> None:
        self._vault, self._names = vault, vault.settings.private_folders

    def test(self) -> Callable[[str | Path], bool]:
        """Whether a path is private, for many in a row. When it cannot tell, a path is private."""
        if not self._names:
            return lambda relative: False
        try:
            root, folders = self._vault.reach(), self._folders()
        except (Unavailable, OSError):
            return lambda relative: True
        prefixes = tuple(_prefix(form) for folder in folders for form in (folder, os.path.realpath(folder)))

        @cache
        def locate(folder: str) -> tuple[str, str]:
            path = spelt_on_disk(root, folder, nfc)
            return str(path), os.path.realpath(path)

        def is_private(relative: str | Path) -> bool:
            try:
                folder, name = os.path.split(relative)
                forms = [f"{form}/{name}" for form in locate(folder)]
                if not name.isascii() or os.path.islink(forms[1]):  # noqa: PTH114 - runs for every note
                    forms.append(os.path.realpath(spelt_on_disk(root, str(relative), nfc)))
                if any(_prefix(form).startswith(prefixes) for form in forms):
                    return True
                return bool(WEEKLY_PAGE.fullmatch(name)) and any(
                    is_private(source) or was_moved(source, math.inf) for source in self._sources(relative)
                )
            except (OSError, ValueError, DaywardError):
                return True

        was_moved = self.moved_test()
        return is_private

    def moved_test(self) -> Callable[[str, float], bool]:
        """Whether a file may have left its path for a private folder since a time of the system's clock.

        It may if it is gone, and a private file has its name or, as after a renaming, has changed since.
        """

        @cache
        def private_files() -> tuple[set[str], float]:
            names, changed = set(), 0.0
            for folder in self._folders():
                for place, _, files in folder.walk():
                    names |= {folded(own_name(name)) for name in files}
                    changed = max([changed, *((place / name).lstat().st_ctime for name in files)])
            return names, changed

        exists = cache(self._vault.exists)

        def was_moved(relative: str, since: float) -> bool:
            try:
                if not self._names or exists(relative):
                    return False
                names, changed = private_files()
            except (OSError, DaywardError):
                return True
            return folded(Path(relative).name) in names or changed > since

        return was_moved

    def _sources(self, weekly_page: str | Path) -> list[str]:
        links = (self._vault.read_text(str(weekly_page)) or "").partition(f"\n{_SOURCES_LABEL}")[2]
        paths = [f"{target}.md" for target in re.findall(r"\[\[([^]|#\n]+)", links)]
        return [path for path in paths if not WEEKLY_PAGE.search(path)]

    def check(self) -> None:
        if self._names:
            self._folders()

    def _folders(self) -> list[Path]:
        """Unavailable if a name fits no folder: mistyped or renamed, it may mean any folder."""
        root, names = self._vault.reach(), self._names
        # A folder's own name may hold commas, so every run of neighbours is tried as one name.
        runs = {
            range(start, end): folder
            for start, end in combinations(range(len(names) + 1), 2)
            if os.path.isdir(folder := self._folder(root, ",".join(names[start:end])))  # noqa: PTH112 - too long a name is no error
        }
        for place, name in enumerate(names):
            if not any(place in run for run in runs):
                raise Unavailable(
                    f"PRIVATE_FOLDERS names {name!r}, which is not a folder in the vault, so I treat the "
                    "whole vault as private. Write its path from the vault's root, such as Journal/Private, "
                    "or take it out, and restart me."
                )
        return list(runs.values())

    def _folder(self, root: Path, name: str) -> Path:
        # The settings drop the leading slash of an absolute path.
        absolute = Path("/", name)
        for base in reversed([absolute, *absolute.parents]):
            if _prefix(os.path.realpath(base)) == _prefix(root):
                name = str(absolute.relative_to(base))
                break
        return spelt_on_disk(root, name.replace("\\", "/"), _as_set)
