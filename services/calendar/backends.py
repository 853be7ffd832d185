"""The places where calendars live. Parsing and the network stay in a child process, which can be stopped."""

import os
import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from config import Settings, listed
from services.calendar import dav, reading
from services.calendar.copies import CopyRequest
from services.calendar.event import CalendarEntry, EventDraft, Times
from services.core import Database, short_hash
from services.core.child import in_child


class Backend(ABC):
    kind: str
    """Unlike the name, it holds nothing of the owner's."""
    server: str | None = None

    def __init__(self, name: str, identity: str) -> None:
        self.name, self.key = name, short_hash(identity)

    async def ask_for_access(self) -> None:  # noqa: B027 - most need no permission
        """While the owner is at the screen, have the system show its dialog, if it has not yet."""

    def stamp(self) -> str:
        """Changes when the calendar does. Empty if that cannot be seen without reading it. May block."""
        return ""

    @abstractmethod
    async def copy(self, order: CopyRequest) -> None:
        """Store the ordered years, or raise DaywardError."""


class Writable(Backend):
    """Each write returns what `restore` needs, ready for JSON."""

    @abstractmethod
    async def create(self, draft: EventDraft, times: Times) -> Any: ...

    @abstractmethod
    async def change(self, entry: CalendarEntry, times: Times | None, whole_series: bool) -> Any:
        """Move it or, without times, cancel it."""

    @abstractmethod
    async def restore(self, undo: Any) -> str:
        """Returns what could not be put back, as a sentence, if anything."""


class IcsFile(Backend):
    kind = "ICS file"

    def __init__(self, name: str, path: Path, db: Database) -> None:
        super().__init__(name, str(path))
        self._path, self._db = path, db

    def stamp(self) -> str:
        try:
            status = self._path.stat()
        except OSError:
            return "missing"
        return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"

    async def copy(self, order: CopyRequest) -> None:
        await in_child(reading.copy_file, self._db.path, order, self._path)


class IcsAddress(Backend):
    kind = "ICS address"

    def __init__(self, name: str, address: str, db: Database) -> None:
        super().__init__(name, address)
        self.server = self._address = re.sub(r"(?i)^webcals?:", "https:", address)
        self._db = db

    async def copy(self, order: CopyRequest) -> None:
        await in_child(reading.copy_address, self._db.path, order, self._address)


class CalDav(Writable):
    kind = "CalDAV"

    def __init__(self, settings: Settings, db: Database) -> None:
        url, password = settings.caldav_url or "", settings.caldav_password
        super().__init__(f"CalDAV at {urlsplit(url).hostname}", f"{url} {settings.caldav_username}")
        self._account = url, settings.caldav_username, password.get_secret_value() if password else None
        self._db, self.server = db, url

    async def copy(self, order: CopyRequest) -> None:
        await in_child(dav.copy, self._account, self._db.path, order)

    async def create(self, draft: EventDraft, times: Times) -> Any:
        return await in_child(dav.create, self._account, draft, times)

    async def change(self, entry: CalendarEntry, times: Times | None, whole_series: bool) -> Any:
        return await in_child(dav.change, self._account, entry, times, whole_series)

    async def restore(self, undo: Any) -> str:
        await in_child(dav.restore, self._account, undo)
        return ""


def configured(settings: Settings, db: Database) -> list[Backend]:
    """Those in CALENDARS, then the CalDAV account."""
    places = listed(settings.calendars.get_secret_value()) if settings.calendars else []
    backends = [_backend(place, number, settings, db) for number, place in enumerate(places, 1)]
    return backends + [CalDav(settings, db)] * bool(settings.caldav_url)


def _backend(place: str, number: int, settings: Settings, db: Database) -> Backend:
    if address := re.match(r"(?i)(?:https?|webcals?)://(?:[^/]*@)?([\w.-]*)", place):
        return IcsAddress(f"Calendar {number} ({address[1]})", place, db)
    given = Path(os.path.expanduser(place))  # noqa: PTH111 - never raises
    path = given.absolute() if os.path.exists(given) else settings.dayward_env_file.parent / given  # noqa: PTH110
    # A mistyped address is still a secret, so only what is plainly a file is named.
    plain = given.suffix.lower() == ".ics" and not re.search(r"^[\w-]+(\.[\w-]+)+/|[:?=]", place)
    return IcsFile(given.name if plain else f"Calendar {number}", path, db)
