"""Why a check failed: advice for the owner, and a kind of failure that gives nothing of theirs away."""

import asyncio
import errno
import os
import re
import socket
import sys
import traceback
from enum import StrEnum
from pathlib import Path
from urllib.parse import urlsplit

from bot.checks import NotDownloaded
from bot.logs import OUR_PACKAGES
from services.apple.osascript import PRIVACY, PYTHON
from services.core import DaywardError, Unavailable, child, explain

DIAL_SECONDS = 3
SOURCE_ROOT = Path(__file__).parents[2]


class FailureKind(StrEnum):
    NO_BOT = "no bot is running"
    STUCK = "the bot does not answer"
    RESTART = "the settings have changed since the bot started"
    NOT_DOWNLOADED = "not downloaded yet"
    TIMEOUT = "no answer in time"
    AUTOMATION = "permission: Automation"
    CALENDARS = "permission: Calendars"
    REMINDERS = "permission: Reminders"
    FILES = "permission: Files and Folders, or Full Disk Access"
    LOCAL_NETWORK = "permission: Local Network"
    NO_ROUTE = "no route to the server"
    UNKNOWN_HOST = "the server's name is not found"
    NO_CONNECTION = "the server takes no connection"
    LOGIN = "the key or login is refused"
    UNAVAILABLE = "unavailable"
    SET_UP = "a setting, a file or an answer is not as needed"
    BUG = "a fault in Dayward"


# Failures cross threads, child processes and git as text, so they are known by their words.
_KNOWN_BY = {
    FailureKind.AUTOMATION: "> Automation",
    FailureKind.CALENDARS: "> Calendars",
    FailureKind.REMINDERS: "> Reminders",
    FailureKind.FILES: "Operation not permitted|Reading it is not permitted",
    FailureKind.NO_ROUTE: "No route to host",
    FailureKind.UNKNOWN_HOST: "The site was not found",
    FailureKind.LOGIN: r"refuse[sd] (the key|us|\w+_TOKEN)|not accept your|no longer accepts|_PASSWORD",
    FailureKind.TIMEOUT: "did not answer (in time|within)",
}


def on_macos() -> bool:
    return sys.platform == "darwin"


async def diagnose(error: Exception, address: str | None) -> tuple[FailureKind, str]:
    """`address` is that of the server which the check needed."""
    if isinstance(error, TimeoutError):
        dialog = " A permission dialog may be waiting on the Mac's screen." * on_macos()
        kind, finding = FailureKind.TIMEOUT, f"No answer in time.{dialog}"
    else:
        finding = f"{error.strerror}." if isinstance(error, PermissionError) else explain(error)
        kind = _kind_of(error, finding)
    if address and kind in (FailureKind.TIMEOUT, FailureKind.UNAVAILABLE, FailureKind.SET_UP):
        kind = await _dial(address) or kind
    if on_macos() and kind is FailureKind.NO_ROUTE:
        advice = f"That is how macOS blocks your own network: allow {PYTHON} in {PRIVACY} > Local Network."
        return FailureKind.LOCAL_NETWORK, f"{finding} There is no route to the server. {advice}"
    if on_macos() and kind is FailureKind.FILES:
        advice = f"Allow {PYTHON} in {PRIVACY} > Files and Folders, or else add it to Full Disk Access."
        return kind, f"{finding} {advice}"
    return kind, finding


def raised_at(error: Exception) -> str:
    """The last line of our own source on the error's way, such as services/work/api.py:120."""
    places = [
        f"{Path(frame.filename).relative_to(SOURCE_ROOT)}:{frame.lineno}"
        for frame in traceback.extract_tb(error.__traceback__)
        if any(Path(frame.filename).is_relative_to(SOURCE_ROOT / package) for package in OUR_PACKAGES)
        and frame.filename != child.__file__  # It raises every child process's error anew.
    ]
    return places[-1] if places and not isinstance(error, TimeoutError) else ""


def http_status(finding: str) -> int | None:
    found = re.search(r"(?:HTTP |status |Error code: |refuse[sd] (?:us )?\()([45]\d\d)\b", finding)
    return int(found[1]) if found else None


def _kind_of(error: Exception, finding: str) -> FailureKind:
    if isinstance(error, NotDownloaded):
        return FailureKind.NOT_DOWNLOADED
    for kind, words in _KNOWN_BY.items():
        if re.search(words, finding):
            return kind
    if isinstance(error, Unavailable):
        return FailureKind.UNAVAILABLE
    return FailureKind.SET_UP if isinstance(error, DaywardError | PermissionError) else FailureKind.BUG


async def _dial(address: str) -> FailureKind | None:
    """Each library hides the system's reason in its own way, so it is asked for afresh. Nothing is sent."""
    if any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        return None
    try:
        url = urlsplit(address)
        async with asyncio.timeout(DIAL_SECONDS):
            port = url.port or (80 if url.scheme == "http" else 443)
            _, writer = await asyncio.open_connection(url.hostname, port)
        writer.close()
    except (socket.gaierror, ValueError):
        return FailureKind.UNKNOWN_HOST
    except OSError as error:
        # The failures of a name's several addresses come as one error, without a number.
        no_route = error.errno == errno.EHOSTUNREACH or f"[Errno {errno.EHOSTUNREACH}]" in str(error)
        return FailureKind.NO_ROUTE if no_route else FailureKind.NO_CONNECTION
    return None
