"""Apple Calendar and Reminders through EventKit, which, unlike Calendar's scripting, expands series."""

import asyncio
import json
import sys
from contextlib import suppress
from datetime import date, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any

from services.apple.osascript import PRIVACY, Osascript, ScriptFailed
from services.calendar.backends import Backend, Writable
from services.calendar.copies import Copies, CopyRequest, span
from services.calendar.event import DAY, CalendarEntry, EventDraft, Times, is_called_off, one_line, parse_time
from services.calendar.eventkit_scripts import (
    CALENDAR_NAMES,
    EVENTS_ACCESS,
    READ_EVENTS,
    READ_REMINDERS,
    WRITE_EVENT,
)
from services.core import DaywardError, Unavailable, instant

SCRIPT_SECONDS = 45
UNASKED, FULL_ACCESS = 0, 3
ACCESS = {
    0: "macOS has not asked for permission, or nobody answered at the screen",
    1: "A profile on this Mac forbids access",
    2: "Access was denied",
    4: "Access is for adding only",
}
FAULTS = {
    "gone": "The event has been changed or removed since, so I have left it as it is.",
    "no calendar": "There is no calendar of that name that I may write to. /agenda shows the names.",
    "refused": "Calendar refused the change. The calendar may be read-only, or the event someone else's.",
}


class _EventKit(Backend):
    pane: str
    script: str

    def __init__(self, name: str, osascript: Osascript, copies: Copies) -> None:
        super().__init__(name, name)
        self.kind, self._osascript, self._copies = name, osascript, copies

    async def copy(self, order: CopyRequest) -> None:
        # EventKit silently shortens a range of over four years.
        for year in order.years:
            first, end = (_for_script(day.isoformat()) for day in span([year]))
            items = await self._run(self.script, {"from": first, "to": end})
            entries = (_entry(item, reminder=self.script is READ_REMINDERS) for item in items)
            entries = (entry for entry in entries if entry.reminder or not is_called_off(entry.title))
            await asyncio.to_thread(self._copies.store, order._replace(years=[year]), entries, [])

    async def _run(self, script: str, request: dict[str, Any]) -> Any:
        try:
            printed = await self._osascript.run(
                script, json.dumps(request), language="JavaScript", seconds=SCRIPT_SECONDS, app=self.name
            )
            reply = await asyncio.to_thread(json.loads, printed)
        except ScriptFailed as error:
            raise Unavailable(error.advice) from None
        except ValueError:
            raise Unavailable("EventKit gave no readable answer.") from None
        if reply["status"] != FULL_ACCESS:
            raise Unavailable(
                f"{ACCESS.get(reply['status'], 'There is no access')}. Give {Path(sys.executable).resolve()}"
                f" full access in {PRIVACY} > {self.pane}. If it is not listed there, use CALDAV_URL"
                " and set APPLE_CALENDAR=false."
            )
        return reply["result"]


class AppleReminders(_EventKit):
    pane, script = "Reminders", READ_REMINDERS


class AppleCalendar(_EventKit, Writable):
    pane, script = "Calendars", READ_EVENTS

    async def ask_for_access(self) -> None:
        """Under launchd EventKit may show no dialog. Scripting Calendar is reported to raise one."""
        with suppress(DaywardError, ValueError):  # Reading says what is wrong.
            printed = await self._osascript.run(EVENTS_ACCESS, language="JavaScript", app=self.name)
            if json.loads(printed)["status"] == UNASKED:
                await self._osascript.run(CALENDAR_NAMES, app="Calendar")

    async def create(self, draft: EventDraft, times: Times) -> Any:
        if draft.invitees:
            raise DaywardError("Apple Calendar lets no program add invitees. Set CALDAV_URL for that.")
        return await self._write(make=draft._asdict(), times=_times(times))

    async def change(self, entry: CalendarEntry, times: Times | None, whole_series: bool) -> Any:
        if whole_series:
            raise DaywardError(
                "In Apple Calendar I change one occurrence at a time, as I could not undo more."
            )
        wanted = {"id": entry.uid, "start": _for_script(entry.start)}
        return await self._write(find=wanted, times=times and _times(times))

    async def restore(self, undo: Any) -> str:
        before, after = undo.get("before"), undo.get("after")
        if after:
            await self._write(find=after, times=before)
            return ""
        around = {"from": _shifted(before["start"], -1), "to": _shifted(before["end"], 1)}
        identity = itemgetter("title", "start", "calendar")
        if identity(before) not in map(identity, await self._run(READ_EVENTS, around)):
            await self._write(make=before, times=before)
        apart = before["recurs"] or before["invitees"]
        return "It is an event of its own now, with no series or invitees." if apart else ""

    async def _write(self, **request: Any) -> Any:
        result = await self._run(WRITE_EVENT, request)
        if "fault" in result:
            raise DaywardError(FAULTS[result["fault"]])
        return result


def apple_backends(osascript: Osascript, copies: Copies) -> list[Backend]:
    return [
        AppleCalendar("Apple Calendar", osascript, copies),
        AppleReminders("Apple Reminders", osascript, copies),
    ]


def _for_script(text: str) -> float | list[int]:
    moment = parse_time(text)
    return moment.timestamp() if isinstance(moment, datetime) else [moment.year, moment.month, moment.day]


def _shifted(time: float | list[int], days: int) -> float | list[int]:
    return _for_script(_from_script(time, days)) if isinstance(time, list) else time + days * 86_400


def _from_script(time: float | list[int], days: int = 0) -> str:
    return (date(*time) + days * DAY if isinstance(time, list) else instant(time)).isoformat()


def _times(times: Times) -> dict[str, Any]:
    """EventKit's whole days include the last one."""
    end = _for_script(times.end)
    return {"start": _for_script(times.start), "end": _shifted(end, -1) if isinstance(end, list) else end}


def _entry(item: dict[str, Any], reminder: bool) -> CalendarEntry:
    start = _from_script(item["start"])
    return CalendarEntry(
        *(start, _from_script(item["end"], days=1), one_line(item["title"]) or "(no title)", item["id"]),
        location=one_line(item.get("location", "")),
        calendar=one_line(item["calendar"]),
        slot=start if item.get("recurs") else "",
        invitees=item.get("invitees", False),
        busy=item["busy"],
        reminder=reminder,
        invited=item.get("invited", item.get("invitees", False)),
    )
