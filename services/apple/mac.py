"""The Mac's apps as typed calls. All that they return is foreign text."""

import html
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from services.apple import scripts
from services.apple.contacts import Contact, Recipient
from services.apple.osascript import Language, Osascript, ScriptFailed
from services.core import Database, DaywardError

MAX_FOUND, FOUND_CHARACTERS, PAGE_CHARACTERS = 8, 1500, 12_000
COUNTED_BY_CHECK = {
    "Contacts": "people",
    "Messages": "accounts",
    "Mail": "accounts",
    "Notes": "folders",
    "Reminders": "lists",
    "Safari": "windows",
    "Finder": "disks",
}


@dataclass(frozen=True)
class MacItem:
    title: str
    text: str
    at: datetime | None = None
    sender: str = ""
    url: str = ""


@dataclass(frozen=True)
class MacSearchResults:
    total: int
    items: list[MacItem]


@dataclass(frozen=True)
class MacReminder:
    id: str
    title: str
    list_name: str
    day: date | None = None
    at: datetime | None = None


class Mac:
    def __init__(self, osascript: Osascript, db: Database) -> None:
        self.osascript, self._db = osascript, db

    async def contacts(self) -> list[Contact]:
        return await self._ask("Contacts", list[Contact], scripts.LIST_CONTACTS)

    def has_messaged(self, recipient: Recipient) -> bool:
        """Whether we have written to them before. A changed number or name counts as someone new."""
        return bool(
            self._db.one("SELECT 1 FROM messaged_contacts WHERE name = ? AND address = ?", *recipient)
        )

    async def send_message(self, recipient: Recipient, text: str) -> None:
        await self._run("Messages", scripts.SEND_MESSAGE, recipient.address, text, language="AppleScript")
        if recipient.name:
            self._db.execute("INSERT OR IGNORE INTO messaged_contacts VALUES (?, ?)", *recipient)

    async def send_mail(self, address: str, subject: str, body: str) -> None:
        if not await self._ask("Mail", bool, scripts.SEND_MAIL, address, subject, body):
            raise DaywardError("Mail did not send it. Check that an account is set up there.")

    async def search_mail(self, words: str) -> MacSearchResults:
        return await self._search("Mail", scripts.SEARCH_MAIL, words)

    async def search_notes(self, words: str) -> MacSearchResults:
        return await self._search("Notes", scripts.SEARCH_NOTES, words)

    async def add_note(self, title: str, text: str) -> str:
        lines = "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.splitlines())
        return await self._ask("Notes", str, scripts.ADD_NOTE, f"<h1>{html.escape(title)}</h1>{lines}")

    async def delete_note(self, note_id: str) -> None:
        await self._run("Notes", scripts.DELETE_NOTE, note_id)

    async def reminders(self) -> list[MacReminder]:
        return await self._ask("Reminders", list[MacReminder], scripts.LIST_REMINDERS)

    async def add_reminder(self, title: str, list_name: str, due: date | None) -> str:
        numbers: tuple[int, ...] = ()
        if due:
            numbers = (int(due.timestamp()),) if isinstance(due, datetime) else (due.year, due.month, due.day)
        return await self._ask("Reminders", str, scripts.ADD_REMINDER, title, list_name, *numbers)

    async def complete_reminder(self, reminder_id: str, *, completed: bool = True) -> None:
        await self._run("Reminders", scripts.COMPLETE_REMINDER, reminder_id, str(completed).lower())

    async def delete_reminder(self, reminder_id: str) -> None:
        await self._run("Reminders", scripts.DELETE_REMINDER, reminder_id)

    async def safari_page(self) -> MacItem | None:
        page: MacItem | None = await self._ask("Safari", MacItem | None, scripts.SAFARI_PAGE, PAGE_CHARACTERS)  # type: ignore[arg-type]
        return page

    async def reveal(self, path: Path) -> None:
        await self._run("Finder", scripts.REVEAL, path)

    async def notify(self, title: str, text: str) -> None:
        await self._run("Notification Center", scripts.NOTIFY, title, text, language="AppleScript")

    async def check(self, app: str) -> str:
        """Changes nothing, but opens the app and makes macOS ask for permission if it has not yet."""
        things = COUNTED_BY_CHECK[app]
        return f"answers ({things}: {await self._ask(app, int, scripts.COUNT, app, things)})"

    async def check_notifications(self) -> str:
        await self.notify("Dayward", "Notifications work.")
        return "one was posted; if none showed, allow Script Editor in System Settings > Notifications"

    async def _search(self, app: str, script: str, words: str) -> MacSearchResults:
        return await self._ask(app, MacSearchResults, script, words, MAX_FOUND, FOUND_CHARACTERS)

    async def _ask[T](self, app: str, kind: type[T], script: str, *values: object) -> T:
        try:
            return TypeAdapter(kind).validate_json(await self._run(app, script, *values))
        except ValidationError:
            raise DaywardError(f"{app} gave an answer that I cannot read. Please check it there.") from None

    async def _run(self, app: str, script: str, *values: object, language: Language = "JavaScript") -> str:
        try:
            return await self.osascript.run(script, *map(str, values), language=language, app=app)
        except ScriptFailed as error:
            # The app's own words may quote its data, and a model may read this in a clean turn.
            raise DaywardError(error.advice) from None
