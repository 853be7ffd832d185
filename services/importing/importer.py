"""Recognises an export by its content, and hands it to its format."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from services.core.declared import Declared
from services.core.errors import NotAnExport
from services.importing.upload import Member, open_upload

type Progress = Callable[[str], None]


@dataclass(frozen=True, kw_only=True)
class Format(Declared):
    title: str
    """As in "I can import ...", such as "an Apple Health export"."""
    recognises: Callable[[Member], bool]
    """Whether this file is one that the format reads, judged by its `head`."""
    run: Callable[[list[Member], Progress, bool], str]
    """Takes the recognised members and `asked`, and says in plain text what it stored. Blocking.

    Running it twice must change nothing, and its transactions must be small.
    """
    last_resort: bool = False
    """It is tried only if no other format recognises anything."""


class Importer:
    def __init__(self, formats: Callable[[], list[Format]]) -> None:
        self._formats = formats

    def import_path(self, path: Path, progress: Progress = lambda line: None, *, asked: bool = True) -> str:
        """Import a file, zip or folder, and say in plain text what was found. Blocking.

        A file that was merely sent was not `asked` to be imported, which a format may take into account.
        """
        with open_upload(path) as upload:
            for last_resort in (False, True):
                reports = [
                    kind.run(members, progress, asked)
                    for kind in self._formats()
                    if kind.last_resort == last_resort and (members := list(filter(kind.recognises, upload)))
                ]
                if reports:
                    return "\n\n".join(reports)
        titles = "; ".join(kind.title for kind in self._formats())
        raise NotAnExport(f"{path.name} is nothing that I can import. I read: {titles}.")
