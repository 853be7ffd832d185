"""Access to the vault's files: confined to it, and never mistaking "cannot be read" for "not there"."""

import codecs
import errno
import math
import os
import re
import stat
import time
import unicodedata
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, lru_cache, partial
from hashlib import sha256
from itertools import combinations
from pathlib import Path

from config import Settings
from services.core import DaywardError, Unavailable, disk
from services.core.locks import file_lock
from services.vault import icloud
from services.vault.review_block import without_reviews

_STUB = re.compile(r"\A\.(.+)\.icloud\Z")
_STRAY = re.compile(
    r"(?i)\.(?!git\Z|.+\.icloud\Z).*|lost\+found|thumbs\.db|desktop\.ini|\$recycle\.bin|@eadir"
    r"|system volume information"
)
"""What systems and editors leave in any folder, also in a mount point without its disk."""
_WEEKLY_PAGE = re.compile(r"\d{4}-W\d\d_memory\.md")
SETTLED_NS = 2 * 10**9
"""A time stamp may be this coarse, so a newer one does not show that nothing has changed since."""
_SOURCES_LABEL = "**Sources:**"
"""On a weekly page of release 0.1 or mnemosyne-core, before the links to the notes that it sums up."""


class Evicted(Unavailable):
    """The file exists, but iCloud has taken its content off this machine."""

    def __init__(self, relative: str) -> None:
        super().__init__(
            f"{relative} is in iCloud only, and has not come down yet. "
            "In Finder, choose Keep Downloaded for the vault."
        )


def nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    return nfc(nfc(name).casefold())


def _own_name(name: str) -> str:
    """That of the evicted file, for iCloud's stub."""
    return _STUB.sub(r"\1", name) if name[0] == "." else name


def listed_name(entry: os.DirEntry[str]) -> str:
    """In NFC, and an evicted file's own. Empty for what is hidden, and for a symbolic link."""
    name = _STUB.sub(r"\1", entry.name) if entry.name[0] == "." and not entry.is_dir() else entry.name
    return "" if name[0] == "." or entry.is_symlink() else nfc(name)


@lru_cache(maxsize=8192)
def _as_set(name: str) -> str:
    """The name as PRIVATE_FOLDERS would hold it, which drops the spaces around commas."""
    return re.sub(r"\s*,[\s,]*", ",", folded(name))


def _prefix(path: str | Path) -> str:
    """A form of the path that starts with the same form of each of its folders."""
    return _as_set(os.path.normpath(path)).rstrip("/") + "/"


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
                path = os.path.realpath(root / relative if relative.isascii() else _find(root, relative, nfc))
            if f"{path}/".startswith(f"{root}/"):
                return Path(path)
        raise DaywardError(f"{relative!r} is not a place inside the vault.")

    def real_path(self, relative: str) -> str:
        """As `walk` gives it."""
        return nfc(str(self.resolve(relative).relative_to(self.reach())))

    def read(self, relative: str) -> bytes | None:
        """None only if there is no such file."""
        return _read(self.resolve(relative), relative)

    def read_text(self, relative: str) -> str | None:
        """Never to be written back: it leaves out saved reviews."""
        return _decoded(self.read(relative), relative)

    def read_listed(self, file: str, relative: str) -> str | None:
        """A quicker `read_text` for a file that was found in the vault and is no link."""
        return _decoded(_read(Path(file), relative), relative)

    def readers(self, folder: str) -> dict[str, Callable[[], str | None]]:
        """A quicker `read_text` for each name in the folder, in NFC, evicted files included."""

        def read(entry: os.DirEntry[str], name: str) -> str | None:
            relative = f"{folder}/{name}".lstrip("/")
            if entry.is_symlink() or entry.name != name:
                return self.read_text(relative)
            return self.read_listed(entry.path, relative)

        path = self.resolve(folder)
        with _explained(folder or "The vault", "listed"), suppress(FileNotFoundError, NotADirectoryError):
            named = {nfc(_own_name(entry.name)): entry for entry in list(os.scandir(path))}
            return {name: partial(read, entry, name) for name, entry in named.items()}
        return {}

    def walk(self) -> Iterator[str]:
        """Every file's path in NFC, evicted ones included. Dot-folders and symbolic links are left out."""
        folders = [(str(self.reach()), "")]
        for place, prefix in folders:
            names = set()
            with suppress(OSError), os.scandir(place) as entries:
                for entry in entries:
                    if (name := listed_name(entry)) and entry.is_dir():
                        folders.append((entry.path, f"{prefix}{name}/"))
                    elif name:
                        names.add(name)
            yield from (prefix + name for name in names)

    def stamps(self, folder: str) -> dict[str, Hashable]:
        """For each note under the folder, something that changes when it does. Quick, as it reads none.

        That of a note which has just been saved is new each time.
        """
        found: dict[str, Hashable] = {}
        folders, now = [(str(self.resolve(folder)), f"{folder}/".lstrip("/"), False)], time.time_ns()
        for place, prefix, is_linked in folders:
            with _explained(prefix or "The vault", "listed"), suppress(FileNotFoundError, NotADirectoryError):
                for entry in list(os.scandir(place)):
                    name = _own_name(entry.name)
                    if name.endswith(".md"):
                        try:
                            status = entry.stat()
                        except OSError:  # A broken link, or gone by now.
                            continue
                        changed = status.st_ctime_ns if abs(now - status.st_ctime_ns) > SETTLED_NS else now
                        found[nfc(prefix + name)] = changed, status.st_mtime_ns, status.st_size
                    elif name[0] != "." and entry.is_dir(follow_symlinks=False):
                        folders.append((entry.path, f"{prefix}{name}/", is_linked))
                    elif name[0] != "." and entry.is_symlink() and not is_linked:  # Links may form a circle.
                        with suppress(DaywardError):
                            if os.path.isdir(target := self.resolve(prefix + name)):  # noqa: PTH112 - never raises
                                folders.append((str(target), f"{prefix}{name}/", True))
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

    def swap(self, relative: str, old: bytes | None, new: bytes | None, *, durable: bool = True) -> None:
        """Create, replace or delete the file in one step, if it still holds `old`."""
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
        """`is_private` for many paths in a row. When it cannot tell, a path is private."""
        if not self.settings.private_folders:
            return lambda relative: False
        try:
            root, folders = self.reach(), self._private_folders()
        except (Unavailable, OSError):
            return lambda relative: True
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
                if any(_prefix(form).startswith(prefixes) for form in forms):
                    return True
                return bool(_WEEKLY_PAGE.fullmatch(name)) and any(
                    is_private(source) or was_moved(source, math.inf) for source in self._sources(relative)
                )
            except (OSError, ValueError, DaywardError):
                return True

        was_moved = self.moved_to_private_test()
        return is_private

    def moved_to_private_test(self) -> Callable[[str, float], bool]:
        """Whether a file may have left its path for a private folder since a time of the system's clock.

        It may if it is gone, and a private file has its name or, as after a renaming, has changed since.
        """

        @cache
        def private_files() -> tuple[set[str], float]:
            names, changed = set(), 0.0
            for folder in self._private_folders():
                for place, _, files in folder.walk():
                    names |= {folded(_STUB.sub(r"\1", name)) for name in files}
                    changed = max([changed, *((place / name).lstat().st_ctime for name in files)])
            return names, changed

        exists = cache(self.exists)

        def was_moved(relative: str, since: float) -> bool:
            try:
                if not self.settings.private_folders or exists(relative):
                    return False
                names, changed = private_files()
            except (OSError, DaywardError):
                return True
            return folded(Path(relative).name) in names or changed > since

        return was_moved

    def _sources(self, weekly_page: str | Path) -> list[str]:
        links = (self.read_text(str(weekly_page)) or "").partition(f"\n{_SOURCES_LABEL}")[2]
        paths = [f"{target}.md" for target in re.findall(r"\[\[([^]|#\n]+)", links)]
        return [path for path in paths if not _WEEKLY_PAGE.search(path)]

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
        if self.settings.private_folders:
            self._private_folders()

    def _private_folders(self) -> list[Path]:
        """Unavailable if a name fits no folder: mistyped or renamed, it may mean any folder."""
        root, names = self.reach(), self.settings.private_folders
        # A folder's own name may hold commas, so every run of neighbours is tried as one name.
        runs = {
            range(start, end): folder
            for start, end in combinations(range(len(names) + 1), 2)
            if os.path.isdir(folder := self._private_folder(root, ",".join(names[start:end])))  # noqa: PTH112 - too long a name is no error
        }
        for place, name in enumerate(names):
            if not any(place in run for run in runs):
                raise Unavailable(
                    f"PRIVATE_FOLDERS names {name!r}, which is not a folder in the vault, so I treat the "
                    "whole vault as private. Write its path from the vault's root, such as Journal/Private, "
                    "or take it out, and restart me."
                )
        return list(runs.values())

    def _private_folder(self, root: Path, name: str) -> Path:
        # The settings drop the leading slash of an absolute path.
        absolute = Path("/", name)
        for base in reversed([absolute, *absolute.parents]):
            if _prefix(os.path.realpath(base)) == _prefix(root):
                name = str(absolute.relative_to(base))
                break
        return _find(root, name.replace("\\", "/"), _as_set)


def require_utf8(content: bytes, relative: str) -> None:
    """UTF-16 and UTF-32, as Windows programs save them, would be misread, and ruined by what we add."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:4]:
        raise Unavailable(f"{relative} is not UTF-8 text; it looks like UTF-16. Save it as UTF-8.")


def require_extendable(content: bytes, relative: str) -> None:
    """Before UTF-8 is added. A stray byte is damage, but in Windows-1252 every accented letter is one."""
    require_utf8(content, relative)
    sound = content.decode(errors="ignore")
    faults = len(content.decode(errors="replace")) - len(sound)
    if faults > max(1, len(sound) - len(sound.encode("ascii", "ignore"))):
        raise Unavailable(
            f"{relative} is not UTF-8 text; it looks like Windows-1252 or a similar older encoding. "
            "Save it as UTF-8."
        )


def _read(path: Path, relative: str) -> bytes | None:
    with _explained(relative, "read"):
        if icloud.is_evicted(path):
            icloud.fetch(path)
            if icloud.is_evicted(path):
                raise Evicted(relative)
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(status.st_mode):
            raise Unavailable(f"{relative} is not a file. Rename it.")
        return path.read_bytes()


def _decoded(content: bytes | None, relative: str) -> str | None:
    if content is None:
        return None
    require_utf8(content, relative)
    return without_reviews(content.decode("utf-8-sig", "replace"))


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
