"""Locks between processes and threads, which the system releases when their holder dies."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from services.core.errors import DaywardError


class Busy(DaywardError):
    """Someone else holds the lock."""


@contextmanager
def file_lock(path: Path, *, if_busy: str | None = None) -> Iterator[None]:
    """Wait for the lock; or, given `if_busy`, raise Busy with that message instead of waiting."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if if_busy else 0))
        except BlockingIOError:
            raise Busy(if_busy) from None
        yield


def is_locked(path: Path) -> bool:
    with suppress(Busy), file_lock(path, if_busy="locked"):
        return False
    return True
