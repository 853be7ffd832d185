"""Writes that survive a kill or a power cut. Callers see to it that a folder has one writer at a time."""

import errno
import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

_DRAFT = ".dayward.tmp"


def append(path: Path, data: bytes) -> None:
    """In place, so that the file keeps its creation date and an editor's simultaneous save is not undone."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND)
    written = 0
    try:
        while written < len(data):
            written += os.write(descriptor, data[written:])
        _sync(descriptor)
    except OSError:
        if written:
            os.ftruncate(descriptor, os.lseek(descriptor, 0, os.SEEK_CUR) - written)
        raise
    finally:
        os.close(descriptor)


def swap(path: Path, old: bytes | None, new: bytes | None, *, durable: bool = True) -> None:
    """Create, replace or delete a file in one step, if it still holds `old`. None stands for no file.

    Unless it is `durable`, a power cut can lose the change until `os.sync` has run.
    """
    if old is not None and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(_DRAFT)
    try:
        if new is not None:
            discard_draft(path)
            with draft.open("xb") as file:
                if old is not None:
                    shutil.copymode(path, draft)
                file.write(new)
                if durable:
                    file.flush()
                    _sync(file.fileno())
        if (path.read_bytes() if path.exists() else None) != old:
            raise OSError(errno.EBUSY, "another program is changing it")
        if new is None:
            path.unlink()
        else:
            draft.replace(path)
    finally:
        discard_draft(path)
    if not durable:
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        with suppress(OSError):  # Network shares cannot sync a folder.
            os.fsync(folder)
    finally:
        os.close(folder)


def discard_draft(path: Path) -> None:
    """Remove what an interrupted `swap` left beside the file."""
    with suppress(OSError):
        path.with_name(_DRAFT).unlink()


def trim_log(path: Path, max_bytes: int) -> None:
    """Empty a log that another program appends to, once it is too long."""
    with suppress(FileNotFoundError):
        if path.stat().st_size > max_bytes:
            os.truncate(path, 0)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    # On macOS fsync stops at the drive's cache. Some file systems offer no more than that.
    if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):
            fcntl.fcntl(descriptor, full_sync)
