"""Access to the vault's files: confined to it, and never mistaking "cannot be read" for "not there"."""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path

from config import Settings
from services.core import DaywardError, Unavailable, disk
from services.core.locks import file_lock
from services.vault import icloud
from services.vault.encoding import decoded, require_one_encoding
from services.vault.folders import Folder, Folders
from services.vault.names import folded, nfc, spelt_on_disk
from services.vault.privacy import PrivateFolders

_STRAY = re.compile(
    r"(?i)\.(?!git\Z|.+\.icloud\Z).*|lost\+found|thumbs\.db|desktop\.ini|\$recycle\.bin|@eadir"
    r"|system volume information"
)
"""What systems and editors leave in any folder, also in a mount point without its disk."""


class Evicted(Unavailable):
    """The file exists, but iCloud has taken its content off this machine."""

    def __init__(self, relative: str) -> None:
        super().__init__(
            f"{relative} is in iCloud only, and has not come down yet. "
            "In Finder, choose Keep Downloaded for the vault."
        )


@contextmanager
def _explained(relative: str, action: str) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        raise Unavailable(f"{relative} cannot be {action} in this locale. Set LANG=C.UTF-8.") from error
    except OSError as error:
        if error.errno == errno.EDEADLK:
            raise Evicted(relative) from error
        advice = {
            errno.ENOSPC: " Free some space.",
            errno.EACCES: " Check its permissions.",
            errno.EPERM: " On a Mac, allow access under Privacy & Security > Files and Folders.",
        }.get(error.errno or 0, "")
        raise Unavailable(f"{relative} cannot be {action}: {error.strerror}.{advice}") from error


class Vault:
    """Paths are relative to the root, with forward slashes."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.root = settings.vault_path
        self.is_default = self.root == settings.dayward_home / "vault"
        self._seen_filled = settings.base_home / "vaults" / sha256(os.fsencode(self.root)).hexdigest()
        self._witness: str | None = None
        self._folders = Folders()

    def lock(self) -> AbstractContextManager[None]:
        """Held around every change, by every thread and process. Not re-entrant."""
        return file_lock(self.settings.base_home / "vault.lock")

    def reach(self) -> Path:
        """The root's real place, or Unavailable."""
        with _explained(f"The vault {self.root}", "opened"):
            if not self.root.is_dir():
                if not self.is_default:
                    raise Unavailable(
                        f"There is no folder {self.root}. Connect its disk, or correct VAULT_PATH."
                    )
                self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not (self.is_default or self._holds_files()) and self._seen_filled.exists():
                raise Unavailable(
                    f"The vault {self.root} is suddenly empty, as if its disk were not mounted. "
                    "Connect the disk or, if you emptied the folder, put a note into it."
                )
            return Path(os.path.realpath(self.root))

    def _holds_files(self) -> bool:
        """Also records that it does: an empty mount point looks just like a new vault."""
        if not (self._witness and os.path.lexists(self._witness)):
            with os.scandir(self.root) as entries:
                self._witness = next((each.path for each in entries if not _STRAY.fullmatch(each.name)), None)
            if self._witness and not (self.is_default or self._seen_filled.exists()):
                with suppress(OSError):  # A full data disk must not keep notes from being read.
                    self._seen_filled.parent.mkdir(parents=True, exist_ok=True)
                    self._seen_filled.touch()
        return self._witness is not None

    def resolve(self, relative: str) -> Path:
        """Where the file really is, or would be. Refuses whatever leads out of the vault."""
        root = self.reach()
        if "\0" not in relative and not {"..", ".git"} & set(folded(relative).split("/")):
            with _explained(relative, "opened"):
                path = os.path.realpath(
                    root / relative if relative.isascii() else spelt_on_disk(root, relative, nfc)
                )
            if f"{path}/".startswith(f"{root}/"):
                return Path(path)
        raise DaywardError(f"{relative!r} is not a place inside the vault.")

    def real_path(self, relative: str) -> str:
        """As `walk` gives it."""
        return nfc(str(self.resolve(relative).relative_to(self.reach())))

    def read(self, relative: str, file: str | None = None) -> bytes | None:
        """None only if there is no such file. `file` is its place, if a listing gave it and it is no link."""
        return _read(Path(file) if file else self.resolve(relative), relative)

    def read_text(self, relative: str) -> str | None:
        """Never to be written back: it leaves out saved reviews."""
        return decoded(self.read(relative), relative)

    def read_listed(self, file: str, relative: str) -> str | None:
        """A quicker `read_text` for a file that was found in the vault and is no link."""
        return decoded(self.read(relative, file), relative)

    def reader(self, folder: str) -> Callable[[str], str | None]:
        """A quicker `read_text` for many names in the folder, which are in NFC."""
        listed, prefix = self.listing(folder), nfc(f"{folder}/").lstrip("/")

        def read(name: str) -> str | None:
            if listed.notes.get(relative := prefix + name) == name:
                return self.read_listed(f"{listed.place}/{name}", relative)
            return self.read_text(relative) if listed.holds(relative) else None

        return read

    def readers(self, folder: str) -> dict[str, Callable[[], str | None]]:
        """For each name in the folder, evicted files included."""
        read = self.reader(folder)
        return {name: partial(read, name) for name in self.listing(folder).names()}

    def listing(self, folder: str) -> Folder:
        """Empty if there is no such folder."""
        place = str(self.resolve(folder))
        with _explained(folder or "The vault", "listed"), suppress(FileNotFoundError, NotADirectoryError):
            return self._folders.at(place, nfc(f"{folder}/").lstrip("/"))
        return Folder(place, 0)

    def folders(self, is_wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, Folder]]:
        """The root and the wanted folders that can be listed, each with the prefix of its files' paths."""
        places = [(str(self.reach()), "")]
        for place, prefix in places:
            try:
                folder = self._folders.at(place, prefix)
            except OSError:
                continue
            places += [
                (f"{place}/{name}", f"{path}/") for path, name in folder.folders.items() if is_wanted(path)
            ]
            yield prefix, folder

    def walk(self) -> Iterator[str]:
        """Every file's path in NFC, evicted ones included. Dot-folders and symbolic links are left out."""
        for _, folder in self.folders():
            yield from folder.notes
            yield from folder.attachments

    def stamps(self, top: str, depth: int) -> dict[str, int]:
        """The `stamp_of` each note down to that many folders below this one. Links are followed."""
        found: dict[str, int] = {}
        places = [(str(self.resolve(top)), nfc(f"{top}/").lstrip("/"), depth)]
        for place, prefix, left in places:
            with _explained(prefix or "The vault", "listed"), suppress(FileNotFoundError, NotADirectoryError):
                folder = self._folders.at(place, prefix)
                found |= folder.stamps(folder.notes) | folder.stamps(folder.links)
                if left:
                    places += [
                        (f"{place}/{name}", f"{path}/", left - 1) for path, name in folder.folders.items()
                    ]
                    for path in folder.links:
                        with suppress(DaywardError):
                            places.append((str(self.resolve(path)), f"{path}/", left - 1))
        return found

    def status(self, relative: str) -> os.stat_result:
        with _explained(relative, "opened"):
            return self.resolve(relative).stat()

    def exists(self, relative: str) -> bool:
        path = self.resolve(relative)
        return os.path.lexists(path) or os.path.lexists(icloud.stub_of(path))

    def can_rename(self, relative: str, target: str) -> bool:
        """Where the file system ignores case, the file itself may be what exists at the new name."""
        if not self.exists(target):
            return self.exists(relative)
        with suppress(OSError):
            same_name = relative != target and folded(relative) == folded(target)
            return same_name and self.resolve(relative).samefile(self.resolve(target))
        return False

    def append(self, relative: str, data: bytes) -> None:
        with _explained(relative, "written"):
            disk.append(self.resolve(relative), data)

    def swap(
        self, relative: str, old: bytes | None, new: bytes | None, *, durable: bool = True, ours: bool = True
    ) -> None:
        """Create, replace or delete the file in one step, if it still holds `old`.

        A change that is not `ours`, but comes from another device, may bring any encoding.
        """
        if ours and old and new and relative.lower().endswith(".md"):
            require_one_encoding(old, new, relative)
        with _explained(relative, "written"):
            disk.swap(self.resolve(relative), old, new, durable=durable)
            if not self._holds_files():  # We have removed its only file.
                self._seen_filled.unlink(missing_ok=True)

    def rename(self, relative: str, target: str) -> None:
        """Ask `can_rename` first."""
        with _explained(relative, "moved"):
            (place := self.resolve(target)).parent.mkdir(parents=True, exist_ok=True)
            self.resolve(relative).rename(place)

    def remove_empty_folders(self, relative: str) -> None:
        """Those that held the file."""
        with suppress(OSError):
            for folder in Path(relative).parents[:-1]:
                (self.root / folder).rmdir()

    def is_private(self, relative_path: str | Path) -> bool:
        return self.privacy_test()(relative_path)

    def privacy_test(self) -> Callable[[str | Path], bool]:
        return PrivateFolders(self).test()

    def moved_to_private_test(self) -> Callable[[str, float], bool]:
        return PrivateFolders(self).moved_test()

    def check_private_folders(self) -> None:
        PrivateFolders(self).check()

    def check(self) -> str:
        root = self.reach()
        probe = root / ".dayward-probe"
        with self.lock(), _explained(f"The vault {self.root}", "written"):
            probe.unlink(missing_ok=True)
            disk.swap(probe, None, b"probe")
            probe.unlink()
        self.check_private_folders()
        private = ", ".join(name or "/" for name in self.settings.private_folders)
        return f"{self.root} can be written" + (f"; private: {private}" if private else "")


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _read(path: Path, relative: str) -> bytes | None:
    with _explained(relative, "read"):
        if (status := _status(path)) is None or icloud.is_dataless(status):
            if icloud.is_evicted(path):
                icloud.fetch(path)
                if icloud.is_evicted(path):
                    raise Evicted(relative)
            if (status := _status(path)) is None:
                return None
        if not stat.S_ISREG(status.st_mode):
            raise Unavailable(f"{relative} is not a file. Rename it.")
        return path.read_bytes()
