import asyncio
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from assistant.tool import Effect, Outcome, Plan, Skill, Tool
from config import Settings
from services.apple.contacts import called, words
from services.apple.mac import Mac, MacSearchResults
from services.apple.osascript import on_a_mac
from services.core import Clock, DaywardError, Trust, literal

MAX_CONTACTS = 20
SCRIPT_SECONDS = 60
SCRIPT_CHARACTERS = 12_000


async def plan_showing(text: str = "", path: str = "") -> Plan:
    if bool(text) == bool(path):
        raise DaywardError("Give either a text or a path.")
    # Looking at a path can mount a network share.
    return Plan(
        {"path": path} if path else {"text": text}, Effect.CHANGE if path else None, card_trust=Trust.OWNER
    )


@dataclass
class MacAppTools:
    mac: Mac
    clock: Clock
    settings: Settings

    async def read_mac_app(
        self, app: Literal["mail", "notes", "contacts", "safari"], phrase: str = ""
    ) -> Outcome:
        """Read an app on the Mac. mail: the newest e-mails in the inbox, or those with `phrase` in subject or
        sender. notes: the newest in Apple Notes that hold it. contacts: the numbers and addresses of the
        person it names, only if the owner wants to see them. safari: the open page."""
        if app == "contacts":
            found = called(words(phrase), await self.mac.contacts())
            lines = (", ".join([each.name, *each.phones, *each.emails]) for each in found[:MAX_CONTACTS])
            return Outcome("\n".join([f"{len(found)} found.", *lines]), Trust.FOREIGN)
        if app == "safari":
            if page := await self.mac.safari_page():
                return Outcome(f"{page.title}\n{page.url}\n\n{page.text}", Trust.FOREIGN, links=(page.url,))
            return Outcome("No page is open in Safari.")
        return self._listed(await (self.mac.search_mail if app == "mail" else self.mac.search_notes)(phrase))

    async def add_apple_note(self, title: str, text: str) -> Outcome:
        """Create a note in the Apple Notes app, only if the owner asks for that app."""
        note_id = await self.mac.add_note(title, text)
        return Outcome("Created.", receipt=f"🗒 Created in Apple Notes\n> {literal(title)}", undo=note_id)

    async def remove_apple_note(self, note_id: str) -> str:
        await self.mac.delete_note(note_id)
        return "Removed it from Apple Notes."

    async def show_on_mac(self, text: str = "", path: str | None = None) -> Outcome:
        """Show `text` as a desktop notification on the Mac now, or the file or folder `path` in Finder. A
        relative path is in the vault."""
        if path is not None:
            return await self._reveal(path)
        await self.mac.notify("Dayward", text)
        return Outcome("Shown.", receipt=f"🔔 Posted on the Mac\n> {literal(text)}")

    async def execute_applescript(self, script: str) -> Outcome:
        """Run AppleScript on the Mac, for what no other tool does. The owner must approve the whole
        script."""
        output = await self.mac.osascript.run(script, seconds=SCRIPT_SECONDS)
        return Outcome(output[:SCRIPT_CHARACTERS] or "It ran, and returned nothing.", Trust.FOREIGN)

    def _listed(self, found: MacSearchResults) -> Outcome:
        parts = [f"{found.total} found; the beginnings of the newest {len(found.items)} follow."]
        for item in found.items:
            heading = (
                item.title,
                item.sender,
                f"{self.clock.local(item.at):%Y-%m-%d %H:%M}" if item.at else "",
            )
            parts.append(f"{' | '.join(filter(None, heading))}\n{item.text}")
        return Outcome("\n\n".join(parts), Trust.FOREIGN)

    async def _reveal(self, path: str) -> Outcome:
        target = self.settings.vault_path / (Path.home() / path[2:] if path[:2] in ("~", "~/") else path)
        if not await asyncio.to_thread(os.path.exists, target):
            raise DaywardError(f"There is nothing at {path}.")
        await self.mac.reveal(target)
        return Outcome("Shown.", receipt=f"📂 Shown in Finder: {literal(str(target))}")

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.read_mac_app,
                Effect.READ,
                "Reading on the Mac",
                keywords="email unread check search find address book phone safari page browser tab"
                " current url",
            ),
            Tool(
                self.add_apple_note,
                Effect.ADD,
                "Creating an Apple note",
                card={"title": "> {}", "text": "{}"},
                undo=self.remove_apple_note,
                undo_names_it=False,
            ),
            Tool(
                self.show_on_mac,
                Effect.ADD,
                "Showing on the Mac",
                prepare=plan_showing,
                card={"text": "As a notification:\n> {}", "path": "In Finder: {}"},
                keywords="notify banner screen reveal open",
            ),
            Tool(
                self.execute_applescript,
                Effect.OUTWARD,
                "Running AppleScript",
                card={"script": "It can do anything that you can do on the Mac.\n\n{}"},
                keywords="osascript automate control app music volume system macos",
            ),
        ]
        return Skill("mac_apps", tools, when=on_a_mac)
