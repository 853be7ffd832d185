"""Failures whose message is written for the owner."""

import errno
import logging
import sqlite3

from services.core.trust import Trust

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# A full disk is SQLITE_FULL only where a plain write meets it.
_CANNOT_WRITE = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_FSYNC,
    sqlite3.SQLITE_IOERR_TRUNCATE,
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMSIZE,
)


class DaywardError(Exception):
    """Bad input or a refused request. The message says what is wrong and how to mend it."""

    trust = Trust.OWNER


class ForeignTextError(DaywardError):
    """The message holds text that is not ours or the owner's, so it taints a turn that reads it."""

    trust = Trust.FOREIGN


class Unavailable(DaywardError):
    """Something outside this process does not answer right now; trying later may work."""


class NotAnExport(DaywardError):
    """No format reads the file, as opposed to an export with a fault in it."""


class DamagedDatabase(DaywardError):
    def __init__(self, called: object, fault: str) -> None:
        super().__init__(f"{called} is {fault}. Run `dayward restore` to repair it from the latest backup.")


def is_corruption(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    bad_header = code == sqlite3.SQLITE_ERROR and "file format" in str(error)
    return bad_header or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_disk_full(error: BaseException) -> bool:
    return getattr(error, "errno", 0) in _NO_ROOM or getattr(error, "sqlite_errorcode", 0) in _CANNOT_WRITE


def explain(error: Exception) -> str:
    """One line for the owner. A fault of ours is logged, and its text is not passed on."""
    if isinstance(error, DaywardError):
        return str(error)
    if is_disk_full(error):
        return "The disk is full. Free some space on it."
    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}); the log has the details."
