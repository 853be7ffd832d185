"""Access to the vault's files: confined to it, and never mistaking "cannot be read" for "not there"."""

import errno
import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from difflib import get_close_matches
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

from config import Settings
from services.errors import DaywardError, Unavailable
from services.locks import file_lock
from services.vault import disk

_DATALESS = 0x40000000
_STUB = re.compile(r"\A\.(.+)\.icloud\Z")


class Evicted(Unavailable):
    """The file exists, but iCloud has taken its content off this machine."""

    def __init__(self, relative: str) -> None:
        super().__init__(f"{relative} is in iCloud only. In Finder, choose Keep Downloaded for the vault.")


def nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    return nfc(nfc(name).casefold())


def _prefix(path: str | Path) -> str:
    """A form of the path that starts with the same form of each of its folders."""
    return folded(os.path.normpath(path)).rstrip("/") + "/"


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
            return Path(os.path.realpath(self.root))

    def resolve(self, relative: str) -> Path:
        """Where the file really is, or would be. Refuses whatever leads out of the vault."""
        root = self.reach()
        if "\0" not in relative and not {"..", ".git"} & set(folded(relative).split("/")):
            with _explained(relative, "opened"):
                path = os.path.realpath(root / relative if relative.isascii() else _find(root, relative, nfc))
            if f"{path}/".startswith(f"{root}/"):
                return Path(path)
        raise DaywardError(f"{relative!r} is not a place inside the vault.")

    def read(self, relative: str) -> bytes | None:
        """None only if there is no such file."""
        return _read(self.resolve(relative), relative)

    def read_text(self, relative: str) -> str | None:
        return _decoded(self.read(relative))

    def readers(self, folder: str) -> dict[str, Callable[[], str | None]]:
        """A quicker `read_text` for each name in the folder, in NFC, evicted files included."""

        def read(entry: os.DirEntry[str], name: str) -> str | None:
            relative = f"{folder}/{name}".lstrip("/")
            if entry.is_symlink() or entry.name != name:
                return self.read_text(relative)
            return _decoded(_read(Path(entry.path), relative))

        path = self.resolve(folder)
        with _explained(folder or "The vault", "listed"), suppress(FileNotFoundError, NotADirectoryError):
            named = {nfc(_STUB.sub(r"\1", entry.name)): entry for entry in list(os.scandir(path))}
            return {name: partial(read, entry, name) for name, entry in named.items()}
        return {}

    def walk(self) -> Iterator[str]:
        """Every file's path in NFC, evicted ones included. Dot-folders and symbolic links are left out."""
        folders = [(str(self.reach()), "")]
        for place, prefix in folders:
            names = set()
            with suppress(OSError), os.scandir(place) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders += [] if entry.name[0] == "." else [(entry.path, f"{prefix}{entry.name}/")]
                    elif not entry.is_symlink():
                        names.add(_STUB.sub(r"\1", entry.name) if entry.name[0] == "." else entry.name)
            yield from (nfc(prefix + name) for name in names if name[0] != ".")

    def status(self, relative: str) -> os.stat_result:
        with _explained(relative, "opened"):
            return self.resolve(relative).stat()

    def exists(self, relative: str) -> bool:
        path = self.resolve(relative)
        return os.path.lexists(path) or os.path.lexists(_stub_of(path))

    def can_rename(self, relative: str, target: str) -> bool:
        """Where letter case is ignored, a file itself stands at its new name."""
        if not self.exists(target):
            return self.exists(relative)
        with suppress(OSError):
            same_name = relative != target and folded(relative) == folded(target)
            return same_name and self.resolve(relative).samefile(self.resolve(target))
        return False

    def append(self, relative: str, data: bytes) -> None:
        with _explained(relative, "written"):
            disk.append(self.resolve(relative), data)

    def swap(self, relative: str, old: bytes | None, new: bytes | None) -> None:
        """Create, replace or delete the file in one step, if it still holds `old`."""
        with _explained(relative, "written"):
            disk.swap(self.resolve(relative), old, new)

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
        """`is_private` for many paths in a row. When it cannot tell, a path is private."""
        if not (names := self.settings.private_folders):
            return lambda relative: False
        try:
            root = self.reach()
            folders = [self._private_folder(root, name) for name in names]
            missing = [
                name for name, folder in zip(names, folders, strict=True) if not self._found(name, folder)
            ]
        except (Unavailable, OSError):
            return lambda relative: True
        # A name that matches no folder may be mistyped, so folders with a name like it are private too.
        guesses = [
            word.strip() for name in missing for word in re.split(r"[/\\;\"']", folded(name)) if word.strip()
        ]

        @cache
        def resembles_a_guess(folder: str) -> bool:
            return any(get_close_matches(part, guesses, 1, 0.75) for part in folded(folder).split("/"))

        prefixes = tuple(_prefix(form) for folder in folders for form in (folder, os.path.realpath(folder)))

        @cache
        def locate(folder: str) -> tuple[str, str]:
            path = _find(root, folder, nfc)
            return str(path), os.path.realpath(path)

        def is_private(relative: str | Path) -> bool:
            try:
                folder, name = os.path.split(relative)
                forms = [f"{form}/{name}" for form in locate(folder)]
                if not name.isascii() or os.path.islink(forms[1]):  # noqa: PTH114 - runs for every note
                    forms.append(os.path.realpath(_find(root, str(relative), nfc)))
                return resembles_a_guess(folder) or any(_prefix(form).startswith(prefixes) for form in forms)
            except (OSError, ValueError):
                return True

        return is_private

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

    def check_private_folders(self) -> None:
        for name in self.settings.private_folders:
            if not self._found(name, self._private_folder(self.reach(), name)):
                raise DaywardError(
                    f"PRIVATE_FOLDERS names {name!r}, which is not a folder in the vault. "
                    "Write its path from the vault's root, such as Journal/Private."
                )

    def _found(self, name: str, folder: Path) -> bool:
        """Unavailable if the folder was there before: it may have been renamed, to any name at all."""
        mark = self.settings.dayward_home / "private" / sha256(f"{self.root}/{name}".encode()).hexdigest()
        if folder.is_dir() and not mark.exists():
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()
        elif not folder.is_dir() and mark.exists():
            raise Unavailable(
                f"The private folder {name!r} is gone, so I treat the whole vault as private. "
                "Put its new name into PRIVATE_FOLDERS, or take it out."
            )
        return folder.is_dir()

    def _private_folder(self, root: Path, name: str) -> Path:
        # The settings drop the leading slash of an absolute path.
        absolute = Path("/", name)
        for base in reversed([absolute, *absolute.parents]):
            if _prefix(os.path.realpath(base)) == _prefix(root):
                name = str(absolute.relative_to(base))
                break
        return _find(root, name.replace("\\", "/"), folded)


def _read(path: Path, relative: str) -> bytes | None:
    with _explained(relative, "read"):
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError):
            if os.path.lexists(_stub_of(path)):
                raise Evicted(relative) from None
            return None
        if getattr(status, "st_flags", 0) & _DATALESS:
            raise Evicted(relative)
        if not stat.S_ISREG(status.st_mode):
            raise Unavailable(f"{relative} is not a file. Rename it.")
        return path.read_bytes()


def _stub_of(path: Path) -> Path:
    return path.parent / f".{path.name}.icloud"


def _decoded(content: bytes | None) -> str | None:
    return None if content is None else content.decode("utf-8-sig", "replace")


def _find(root: Path, relative: str, form: Callable[[str], str]) -> Path:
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
