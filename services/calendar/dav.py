"""Reading and writing a CalDAV account, in the child process."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from services.calendar.copies import CopyRequest, span
from services.calendar.event import CalendarEntry, EventDraft, Times, one_line
from services.calendar.reading import NETWORK_SECONDS, calendar_text, copy_texts
from services.core import DaywardError, Unavailable

if TYPE_CHECKING:
    from icalendar import Calendar

type Account = tuple[str, str | None, str | None]

_CALDAV = "{urn:ietf:params:xml:ns:caldav}"
_MAY_ADD = ("{DAV:}all", "{DAV:}write", "{DAV:}bind")


def copy(account: Account, database: Path, order: CopyRequest) -> None:
    start, end = (datetime.combine(day, time(), UTC) for day in span(order.years))
    with _connected(account) as principal:
        texts = [
            (name, calendar_text(found.data.encode()))
            for name, calendar in _calendars(principal)
            # Expanding is ours to do, within our limits.
            for found in calendar.search(start=start, end=end, event=True, post_filter=False)
        ]
        user = account[1] or ""
        with suppress(DaywardError):
            user = re.sub("(?i)^mailto:", "", _own_address(principal, account))
    copy_texts(database, order, sorted(texts), user)


def create(account: Account, draft: EventDraft, times: Times) -> dict[str, Any]:
    from services.calendar import editing

    with _connected(account) as principal:
        wanted = draft.calendar.casefold()
        named = [calendar for name, calendar in _calendars(principal) if wanted in ("", name.casefold())]
        if not named:
            raise DaywardError("There is no calendar of that name. /agenda shows the names.")
        organiser = _own_address(principal, account) if draft.invitees else ""
        calendar = named[0] if len(named) == 1 else _default_of(named, principal)
        calendar.add_event(editing.new_event(draft, times, organiser).to_ical().decode())
        return _undo(calendar, draft.uid, None)


def change(account: Account, entry: CalendarEntry, times: Times | None, whole_series: bool) -> dict[str, Any]:
    from services.calendar import editing

    with _connected(account) as principal:
        for name, calendar in _calendars(principal):
            if name == entry.calendar and (stored := _find(calendar, entry.uid)):
                break
        else:
            raise DaywardError("The event is no longer on the server.")
        before = stored.data
        if not times and (whole_series or not entry.slot):
            _put(calendar, stored, None)
        else:
            _put(calendar, stored, editing.changed(before, entry, times, whole_series))
        return _undo(calendar, entry.uid, before)


def restore(account: Account, undo: dict[str, Any]) -> None:
    from services.calendar import editing

    with _connected(account) as principal:
        calendar = principal.calendar(cal_url=undo["calendar"])
        stored, before = _find(calendar, undo["uid"]), undo["before"]
        now, wanted = editing.content_digest(stored and stored.data), editing.content_digest(before)
        if now == wanted:
            return
        if now != undo["after"]:
            raise DaywardError("The event has been changed again since, so I have left it as it is.")
        _put(calendar, stored, before and editing.as_newer_version(before, stored and stored.data))
        if _digest(calendar, undo["uid"]) != wanted:
            raise DaywardError("The server does not show the event as it was. Please check your calendar.")


@contextmanager
def _connected(account: Account) -> Iterator[Any]:
    import icalendar
    from caldav.davclient import DAVClient
    from caldav.lib.error import AuthorizationError

    logging.disable()  # The library logs addresses and whole events.
    icalendar.vUTCOffset.ignore_exceptions = True  # iCloud gives old Berlin an offset of +53:28.
    url, username, password = account
    try:
        with DAVClient(
            url, username=username, password=password, timeout=NETWORK_SECONDS, enable_rfc6764=False
        ) as client:
            yield client.principal()  # type: ignore[no-untyped-call]
    except DaywardError:
        raise
    except AuthorizationError:
        raise Unavailable(
            "The server refused. Check CALDAV_USERNAME and CALDAV_PASSWORD (for iCloud, an app-specific one)"
            " and, for a change, that the calendar is not read-only."
        ) from None
    except Exception as error:  # Its HTTP, XML and DAV errors share no base class.
        raise Unavailable(
            f"The CalDAV request failed ({type(error).__name__}). Check CALDAV_URL and the connection."
        ) from None


def _calendars(principal: Any) -> list[tuple[str, Any]]:
    found = [
        (one_line(calendar.get_display_name() or ""), calendar)
        for calendar in principal.calendars()
        if "VEVENT" in calendar.get_supported_components()
    ]
    if not found:
        raise Unavailable("The account has no calendars. Check CALDAV_URL and CALDAV_USERNAME.")
    return found


def _default_of(calendars: list[Any], principal: Any) -> Any:
    """The one that the server calls the default, else the first that the owner can write to and owns."""
    client = principal.client
    inboxes = _hrefs(client, principal.url, f"{_CALDAV}schedule-inbox-URL")
    default = f"{_CALDAV}schedule-default-calendar-URL"
    defaults = [_path(it) for inbox in inboxes for it in _hrefs(client, principal.url.join(inbox), default)]

    def drawbacks(calendar: Any) -> tuple[bool, ...]:
        rights = {it.tag for it in _property(client, calendar.url, "{DAV:}current-user-privilege-set")}
        owners = {_path(owner) for owner in _hrefs(client, calendar.url, "{DAV:}owner")}
        return (
            "{DAV:}privilege" in rights and rights.isdisjoint(_MAY_ADD),
            _path(calendar.url) not in defaults,
            bool(owners) and _path(principal.url) not in owners,
        )

    return min(calendars, key=drawbacks)


def _property(client: Any, url: Any, tag: str) -> list[Any]:
    """Its element and all inside it. Servers need not have it."""
    from caldav.lib.error import DAVError

    space, _, name = tag[1:].partition("}")
    query = f'<propfind xmlns="DAV:"><prop><{name} xmlns="{space}"/></prop></propfind>'
    with suppress(DAVError):
        if (tree := client.propfind(str(url), query, depth=0).tree) is not None:
            return [inner for found in tree.iter(tag) for inner in found.iter()]
    return []


def _hrefs(client: Any, url: Any, tag: str) -> list[str]:
    return [it.text.strip() for it in _property(client, url, tag) if it.tag == "{DAV:}href" and it.text]


def _path(url: object) -> str:
    return unquote(urlsplit(str(url)).path).rstrip("/")


def _find(calendar: Any, uid: str) -> Any:
    from caldav.lib.error import NotFoundError

    try:
        return calendar.get_event_by_uid(uid).load()
    except NotFoundError:
        return None


def _put(calendar: Any, stored: Any, content: "Calendar | None") -> None:
    if content is None:
        stored.delete()
    elif stored is None:
        calendar.add_event(content.to_ical().decode())
    else:
        stored.data = content.to_ical().decode()
        stored.save(increase_seqno=False, only_this_recurrence=False)


def _undo(calendar: Any, uid: str, before: str | None) -> dict[str, Any]:
    return {"calendar": str(calendar.url), "uid": uid, "before": before, "after": _digest(calendar, uid)}


def _digest(calendar: Any, uid: str) -> str | None:
    from services.calendar import editing

    return editing.content_digest(stored.data) if (stored := _find(calendar, uid)) else None


def _own_address(principal: Any, account: Account) -> str:
    from caldav.lib.error import DAVError

    if "@" in (account[1] or ""):
        return f"mailto:{account[1]}"
    try:
        return str(principal.get_vcal_address())
    except (DAVError, IndexError):
        raise DaywardError("This server has no address for you, so it cannot send invitations.") from None
