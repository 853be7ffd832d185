"""Copying a calendar, in the child process. A library's error may hold the address, so none is passed on."""

import asyncio
import re
from pathlib import Path

from services.calendar.copies import Copies, CopyRequest
from services.core import Database, DaywardError, Unavailable, short_hash
from services.core.http import http_client, reaching

MAX_MEGABYTES = 50
NETWORK_SECONDS = 30
USER_AGENT = "Mozilla/5.0 (Macintosh) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/139.0.0.0 Dayward"
"""Office 365 answers 500 to whatever does not look like a browser."""
_MAX_BYTES = MAX_MEGABYTES * 1_000_000


def copy_file(database: Path, order: CopyRequest, path: Path) -> None:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except PermissionError:
        raise Unavailable(
            "Reading it is not permitted. On a Mac, move it out of Documents, Desktop and iCloud Drive."
        ) from None
    except OSError as error:
        raise Unavailable(f"It cannot be opened ({error.strerror}). Check the path in CALENDARS.") from None
    copy_texts(database, order, [("", calendar_text(data))])


def copy_address(database: Path, order: CopyRequest, address: str) -> None:
    copy_texts(database, order, [("", calendar_text(asyncio.run(_download(address))))])


async def _download(address: str) -> bytes:
    data = bytearray()
    with reaching("The server"):
        async with (
            asyncio.timeout(NETWORK_SECONDS),
            http_client(None, follow_redirects=True, headers={"User-Agent": USER_AGENT}) as client,
            client.stream("GET", address) as response,
        ):
            if not response.is_success:
                advice = " Check its address in CALENDARS." * response.is_client_error
                raise Unavailable(f"The server answered with status {response.status_code}.{advice}")
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > _MAX_BYTES:
                    break
    return bytes(data)


def calendar_text(data: bytes) -> str:
    if len(data) > _MAX_BYTES:
        raise DaywardError(f"It is over the limit of {MAX_MEGABYTES} MB. Export fewer years.")
    # Lines are folded by bytes, at times in the middle of a letter.
    text = re.sub(rb"\n[ \t]", b"", re.sub(rb"\r+\n?", b"\n", data)).decode("utf-8-sig", "replace").strip()
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    if not re.search(r"(?im)^BEGIN:VCALENDAR", text):
        raise DaywardError(
            "It is not an iCalendar (.ics) file in UTF-8. Export it again, or check CALENDARS."
        )
    end = text.upper().rfind("END:VCALENDAR")
    if end < 0 or end < text.upper().rfind("\nBEGIN:V"):
        raise DaywardError("It is cut short: END:VCALENDAR is missing. Export it again.")
    return text


def copy_texts(database: Path, order: CopyRequest, texts: list[tuple[str, str]], user: str = "") -> None:
    copies = Copies(Database(database))
    # Google stamps every event anew at each download. The day is in it so that an upgrade takes effect.
    content = [(name, re.sub(r"(?m)^DTSTAMP.*", "", text)) for name, text in texts]
    seen = short_hash(repr((order.at // 86_400, content)))
    if not copies.confirm(order, seen):
        from services.calendar.ics import expand

        copies.store(order, *expand(texts, order.years, user), seen)
