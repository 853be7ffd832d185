"""The vault as a model may see it: no dot-folders, no private folders, and nothing behind a link out."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path, PurePosixPath

from services.core import DaywardError, Trust, Unavailable
from services.vault.daily_notes import DailyNotes, FoundNotes
from services.vault.files import Vault
from services.vault.folders import Folder
from services.vault.layout import MEMORY_FILE, MNEMOSYNE_FOLDER, DailyNoteLayout
from services.vault.markup import trust_of
from services.vault.names import folded, is_note
from services.vault.privacy import WEEKLY_PAGE


class VaultView:
    """It remembers what it has seen, so make one for each task."""

    def __init__(self, vault: Vault, notes: DailyNotes) -> None:
        self.vault, self._notes = vault, notes
        self.unreadable = 0
        """How many notes a search has had to pass over."""

    @cached_property
    def is_private(self) -> Callable[[str], bool]:
        return self.vault.privacy_test()

    @cached_property
    def everything(self) -> list[str]:
        """Private files too, since links lead to and from them. Never for a model."""
        return sorted(self.vault.walk())

    def place(self, path: str) -> str:
        """The real path from the root. The refusal is the same whatever is or is not there."""
        try:
            real = self.vault.real_path(path := path.strip().strip("/").removeprefix("./"))
            parts = (*PurePosixPath(path).parts, *PurePosixPath(real).parts)
            if not (any(part.startswith(".") for part in parts) or self.is_private(path)):
                return real
        except Unavailable:
            raise
        except DaywardError:
            pass
        if self.is_private(""):
            raise DaywardError("The whole vault counts as private. `dayward doctor` says why.")
        raise DaywardError(f"{path} is not a place that I may use.")

    def find(self, name: str) -> str:
        """The file with this path or, as in a wikilink, this name."""
        wanted = self.place(name.strip().removeprefix("[[").removesuffix("]]"))
        for path in (f"{wanted}.md", wanted):
            if path in self.everything and not self.is_private(path):
                return path
        endings = (folded(f"/{wanted}.md"), folded(f"/{wanted}"))
        alike = [
            it for it in self.everything if folded(f"/{it}").endswith(endings) and not self.is_private(it)
        ]
        if len(alike) != 1:
            raise DaywardError(f"{len(alike) or 'No'} files match {name}. List or search for the whole path.")
        return alike[0]

    def find_note(self, name: str) -> str:
        if not is_note(path := self.find(name)):
            raise DaywardError(f"{name} is not a Markdown note.")
        return path

    def prefix_of(self, folder: str) -> str:
        """What the folded paths of its files begin with."""
        return folded(f"{self.place(folder)}/").removeprefix("./")

    def under(self, folder: str) -> list[str]:
        folders = self.open_folders(self.prefix_of(folder))
        paths = {path for each in folders for path in (*each.notes, *each.attachments)}
        return sorted(paths.difference(self.private_pages(paths)))

    def open_folders(self, prefix: str) -> list[Folder]:
        """Those under a `prefix_of` that are not private. Their `private_pages` are still to be left out."""

        def is_wanted(folder: str) -> bool:
            path = folded(f"{folder}/")
            return (path.startswith(prefix) or prefix.startswith(path)) and not self.is_private(folder)

        folders = () if self.is_private("") else self.vault.folders(is_wanted)
        return [folder for path, folder in folders if folded(path).startswith(prefix)]

    def private_pages(self, paths: Iterable[str]) -> list[str]:
        """Only a weekly page can be private in a folder that is not."""
        pages = (path for path in paths if "_memory" in path and WEEKLY_PAGE.search(path))
        return list(filter(self.is_private, pages)) if self.vault.settings.private_folders else []

    def read_listed(self, path: str) -> str | None:
        """A quicker `Vault.read_text`, for a note that a listing gave."""
        file = self._plain_file(path)
        return self.vault.read_listed(file, path) if file else self.vault.read_text(path)

    def content(self, path: str) -> bytes | None:
        """Likewise, a quicker `Vault.read`."""
        return self.vault.read(path, self._plain_file(path))

    def _plain_file(self, path: str) -> str | None:
        file = f"{self._root}/{path}"
        return file if os.access(file, os.F_OK) and not os.path.islink(file) else None  # noqa: PTH114 - quicker

    def trust(self, path: str, text: str = "") -> Trust:
        """Of a file's name, or of its text too."""
        return trust_of(text) if self.is_daily(path) else Trust.FOREIGN

    def is_daily(self, path: str) -> bool:
        return self.day_of(path) is not None

    def day_of(self, path: str) -> date | None:
        """The day whose note this is, or would be if Obsidian made it."""
        return self.found.days.get(path) or self.layout.day_of(path)

    def is_refiling(self, source: str, path: str) -> bool:
        """Whether a daily note would move under its own name, and stay that day's."""
        same_name = PurePosixPath(source).name == PurePosixPath(path).name
        return same_name and [self.day_of(source)] == list(self.found.filing.readings(path).values())

    def is_task_note(self, path: str) -> bool:
        return folded(path) == folded(self.task_note)

    def speaks_for_owner(self, path: str) -> bool:
        """Whether text put there will be read as the owner's own. The template's ends up in daily notes."""
        return (
            self.is_daily(path) or self.is_template(path) or self.is_memory(path) or self.is_task_note(path)
        )

    def is_template(self, path: str) -> bool:
        return folded(path) == folded(self.layout.template)

    def check_spares_diary(self, path: str) -> None:
        """Refuse a new file that would be, block or relocate a daily note, its template or the memory."""
        folders = [str(folder) for folder in PurePosixPath(path).parents[:-1]]
        if any(map(self.is_task_note, [path, *folders])) or folded(self.task_note).startswith(
            f"{folded(path)}/"
        ):
            raise DaywardError(f"{path} is the place of your task list. Use set_reminder.")
        if any(self.speaks_for_owner(each) or self.found.filing.readings(each) for each in (path, *folders)):
            raise DaywardError(
                f"{path} is the place of a daily note, its template or my memory. Use log_daily_note."
            )
        inside = f"{folded(path)}/"
        if (
            self.layout.has_folder(path)
            or any(kept.startswith(inside) for kept in (self._memory_folder, folded(self.layout.template)))
            or (inside.startswith(f"{MNEMOSYNE_FOLDER}/") and not self.vault.exists(MNEMOSYNE_FOLDER))
        ):
            raise DaywardError(f"{path} would change where daily notes are kept. Choose another place.")

    def is_memory(self, path: str) -> bool:
        return folded(f"/{path}").endswith(f"/{MEMORY_FILE}") or folded(path).startswith(self._memory_folder)

    @cached_property
    def task_note(self) -> str:
        return self.vault.real_path(f"{self.vault.settings.tasks_note.removesuffix('.md')}.md")

    @cached_property
    def _root(self) -> Path:
        return self.vault.reach()

    @cached_property
    def found(self) -> FoundNotes:
        return self._notes.found()

    @cached_property
    def _memory_folder(self) -> str:
        return folded(f"{self.vault.real_path(self.vault.settings.memory_folder)}/")

    @cached_property
    def layout(self) -> DailyNoteLayout:
        """With real paths, as the vault's files are listed."""
        layout, template = self._notes.layout(), ""
        with suppress(DaywardError):
            template = self.vault.real_path(f"{layout.template.removesuffix('.md')}.md")
        return replace(
            layout, folder=layout.folder and self.vault.real_path(layout.folder), template=template
        )
