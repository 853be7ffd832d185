"""What the vault's folders hold and whether a note has changed, at the cost of one system call a file."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from services.vault.names import is_note, listed_name, nfc, own_name

SETTLED_NS = 2 * 10**9
"""A time stamp may be this coarse, so a newer one does not show that nothing has changed since."""
FINE_SETTLED_NS = 10**8
"""The same for one that shows a fraction of a second."""


def stamp_of(status: os.stat_result, now: int) -> int:
    """Changes when the file does. That of a file which has just been saved is new each time."""
    changed, modified = status.st_ctime_ns, status.st_mtime_ns
    if (age := abs(now - changed)) <= SETTLED_NS:
        is_fine = changed % 10**9 and modified % 10**9
        changed = changed if is_fine and age > FINE_SETTLED_NS else now
    return hash((changed, modified, status.st_size))


@dataclass(eq=False)
class Folder:
    """Paths from the vault's root in NFC, each with its name on disk. Nothing hidden is among them."""

    place: str
    stamp: int
    notes: dict[str, str] = field(default_factory=dict)
    attachments: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)

    def holds(self, path: str) -> bool:
        return path in self.notes or path in self.attachments or path in self.folders or path in self.links

    def names(self) -> Iterator[str]:
        paths = chain(self.notes, self.attachments, self.folders, self.links)
        return (path.rpartition("/")[2] for path in paths)

    def stamps(self, files: dict[str, str]) -> dict[str, int]:
        """By path, without broken links and what has gone by now."""
        found, now = {}, time.time_ns()
        descriptor = os.open(self.place, os.O_RDONLY)
        try:
            for path, name in files.items():
                try:
                    found[path] = stamp_of(os.stat(name, dir_fd=descriptor), now)
                except FileNotFoundError:
                    continue
                except OSError:  # Reading it will tell why.
                    found[path] = now
        finally:
            os.close(descriptor)
        return found


class Folders:
    """A folder is listed again only once it has changed. The results are shared, and must not be changed."""

    def __init__(self) -> None:
        self._kept: dict[str, Folder] = {}

    def at(self, place: str, prefix: str) -> Folder:
        """`prefix` is its path in the vault with a slash, or empty. May raise OSError."""
        status = os.stat(place)  # noqa: PTH116
        stamp, kept = hash((stamp_of(status, time.time_ns()), status.st_ino)), self._kept.get(prefix)
        if kept and (kept.place, kept.stamp) == (place, stamp):
            return kept
        folder = Folder(place, stamp)
        with os.scandir(place) as entries:
            for entry in entries:
                if not (name := listed_name(entry)):
                    if entry.is_symlink() and (name := own_name(entry.name))[0] != ".":
                        folder.links[prefix + nfc(name)] = entry.name
                elif entry.is_dir():
                    folder.folders[prefix + name] = entry.name
                else:
                    (folder.notes if is_note(name) else folder.attachments)[prefix + name] = entry.name
        self._kept[prefix] = folder
        return folder
