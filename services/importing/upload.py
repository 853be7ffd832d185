"""A file, a zip or a folder, seen as one list of files. Nothing is unpacked to disk unless a format asks."""

import csv
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO
from xml.parsers.expat import ExpatError

from services.core import DaywardError

MAX_FILES = 100_000
MAX_BYTES = 20 * 10**9
"""Of all files together, once unpacked. Each format has a lower limit for the files that it reads."""
_HEAD_BYTES = 16_384
_MAX_COPIED_BYTES = 2 * 10**9
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, csv.Error, ExpatError)


@dataclass(frozen=True)
class Member:
    name: str
    """Without its folders. It is someone else's text."""
    size: int
    """Unpacked. A zip's reader never gives more than this."""
    opener: Callable[[], IO[bytes]]
    path: Path | None = None
    folder: str = ""
    """The name of the one that holds it."""

    @property
    def head(self) -> bytes:
        """The first bytes, by which a format knows its files."""
        return _head(self)

    @contextmanager
    def open(self, max_bytes: int) -> Iterator[IO[bytes]]:
        if self.size > max_bytes:
            raise DaywardError(f"{self.name} is over {max_bytes // 10**6:,} MB, the limit for such a file.")
        try:
            with self.opener() as file:
                yield file
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            raise DaywardError(f"{self.name} cannot be unpacked. Download the zip again.") from None
        except OSError as error:
            raise DaywardError(f"{self.name} cannot be read: {error.strerror}.") from None

    @contextmanager
    def on_disk(self, max_bytes: int = _MAX_COPIED_BYTES) -> Iterator[Path]:
        """For a reader that needs a path, such as SQLite."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / self.name
            with self.open(max_bytes) as file, copy.open("wb") as target:
                shutil.copyfileobj(file, target)
            yield copy


@lru_cache(maxsize=1)  # every format asks in turn
def _head(member: Member) -> bytes:
    with member.open(MAX_BYTES) as file:
        return file.read(_HEAD_BYTES)


@contextmanager
def parsing(name: str) -> Iterator[None]:
    """For a file that a program wrote: whatever its reader trips over means damage."""
    try:
        yield
    except _MALFORMED:
        raise DaywardError(
            f"{name} is cut short, or not as it was exported. Export it again; importing twice does no harm."
        ) from None


@contextmanager
def open_upload(path: Path, only: Collection[Path] | None = None) -> Iterator[list[Member]]:
    """Hidden files are left out. Of a folder, `only` these files are taken."""
    with ExitStack() as stack:
        try:
            members = _members(path, stack) if only is None else [*map(_plain, sorted(only))]
        except zipfile.BadZipFile:
            raise DaywardError(f"{path.name} is a damaged or incomplete zip. Download it again.") from None
        except OSError as error:
            raise DaywardError(f"{path.name} cannot be read: {error.strerror}.") from None
        if len(members) > MAX_FILES or sum(member.size for member in members) > MAX_BYTES:
            raise DaywardError(
                f"{path.name} holds over {MAX_FILES:,} files or {MAX_BYTES // 10**9} GB."
                " Import only the folder of the export."
            )
        yield members


def _members(path: Path, stack: ExitStack) -> list[Member]:
    if path.is_dir():
        files = (file for file in path.rglob("*") if _is_visible(file.relative_to(path).parts))
        return [_plain(file) for file in sorted(islice(filter(Path.is_file, files), MAX_FILES + 1))]
    if path.exists() and not path.is_file():
        raise DaywardError(f"{path.name} is not a file or a folder. Save it as a file first.")
    if not (plain := _plain(path)).head.startswith(b"PK\x03\x04"):
        return [plain]
    archive = stack.enter_context(zipfile.ZipFile(path))
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise DaywardError(f"{path.name} has a password. Unpack it, and import the folder.")
    return [
        Member(name.name, entry.file_size, partial(archive.open, entry), folder=name.parent.name)
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename)
        if not entry.is_dir() and _is_visible((name := PurePosixPath(entry.filename)).parts)
    ]


def _plain(path: Path) -> Member:
    return Member(path.name, path.stat().st_size, lambda: path.open("rb"), path, path.parent.name)


def _is_visible(parts: tuple[str, ...]) -> bool:
    return bool(parts) and not any(part.startswith(".") or part == "__MACOSX" for part in parts)
