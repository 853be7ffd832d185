"""Files that iCloud has taken off this machine, and getting them back."""

import os
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

FETCH_SECONDS = 3
MAX_FETCHES = 4
_DATALESS = 0x40000000

_fetches: dict[Path, threading.Thread] = {}
_lock = threading.Lock()


def stub_of(path: Path) -> Path:
    """What stands in an evicted file's place before macOS 14."""
    return path.parent / f".{path.name}.icloud"


def is_dataless(status: os.stat_result) -> bool:
    return bool(getattr(status, "st_flags", 0) & _DATALESS)


def is_evicted(path: Path) -> bool:
    try:
        return is_dataless(path.stat())
    except (FileNotFoundError, NotADirectoryError):
        return os.path.lexists(stub_of(path))


def fetch(path: Path) -> None:
    """Start its download, and wait a moment for it. Offline it hangs, so it runs in a thread of its own."""
    with _lock:
        for ended in [each for each, thread in _fetches.items() if not thread.is_alive()]:
            del _fetches[ended]
        if path in _fetches or len(_fetches) >= MAX_FETCHES:
            return
        thread = _fetches[path] = threading.Thread(target=_download, args=[path], daemon=True)
        thread.start()
    thread.join(FETCH_SECONDS)


def _download(path: Path) -> None:
    with suppress(OSError):  # The file stays evicted, which its reader reports.
        if path.exists():
            with path.open("rb") as file:
                file.read(1)
        else:
            subprocess.run(["brctl", "download", path], capture_output=True, check=False)
