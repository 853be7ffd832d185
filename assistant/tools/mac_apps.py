import asyncio
import os
from pathlib import Path

from assistant.tool import Effect, Outcome, Tool
from config import Settings
from services.apple.contacts import called, words
from services.apple.mac import Found, Mac
from services.apple.osascript import on_a_mac
from services.clock import Clock
from services.errors import DaywardError
from services.markdown import literal
from services.trust import Trust

MOST_CONTACTS = 20
SCRIPT_SECONDS = 60
SCRIPT_CHARACTERS = 12_000


def _listed(found: Found, clock: Clock) -> Outcome:
    parts = [f"{found.total} found; the beginnings of the newest {len(found.items)} follow."]
    for item in found.items:
        heading = (item.title, item.sender, f"{clock.local(item.at):%Y-%m-%d %H:%M}" if item.at else "")
        parts.append(f"{' | '.join(filter(None, heading))}\n{item.text}")
    return Outcome("\n\n".join(parts), Trust.FOREIGN)


async def search_mail(phrase: str = "", *, mac: Mac, clock: Clock) -> Outcome:
    """Read the newest e-mails in Mail's inbox, or those with a phrase in their subject or sender."""
    return _listed(await mac.search_mail(phrase), clock)


async def search_apple_notes(phrase: str = "", *, mac: Mac, clock: Clock) -> Outcome:
    """Read the newest notes in the Apple Notes app that hold a phrase."""
    return _listed(await mac.search_notes(phrase), clock)


async def add_apple_note(title: str, text: str, *, mac: Mac) -> Outcome:
    """Create a note in the Apple Notes app, only if the owner asks for that app."""
    note_id = await mac.add_note(title, text)
    return Outcome("Created.", receipt=f"🗒 Created in Apple Notes\n> {literal(title)}", undo=note_id)


async def remove_apple_note(note_id: str, *, mac: Mac) -> str:
    await mac.delete_note(note_id)
    return "Removed it from Apple Notes."


async def look_up_contact(name: str, *, mac: Mac) -> Outcome:
    """Get a person's phone numbers and e-mail addresses, only when the owner wants to see them."""
    found = called(words(name), await mac.contacts())
    lines = (", ".join([each.name, *each.phones, *each.emails]) for each in found[:MOST_CONTACTS])
    return Outcome("\n".join([f"{len(found)} found.", *lines]), Trust.FOREIGN)


async def read_safari_page(*, mac: Mac) -> Outcome:
    """Read the page that is open in Safari on the Mac."""
    if page := await mac.safari_page():
        return Outcome(f"{page.title}\n{page.url}\n\n{page.text}", Trust.FOREIGN, links=(page.url,))
    return Outcome("No page is open in Safari.")


async def reveal_in_finder(path: str, *, mac: Mac, settings: Settings) -> Outcome:
    """Show a file or folder in Finder on the Mac. A relative path is in the vault."""
    target = settings.vault_path / (Path.home() / path[2:] if path[:2] in ("~", "~/") else path)
    if not await asyncio.to_thread(os.path.exists, target):
        raise DaywardError(f"There is nothing at {path}.")
    await mac.reveal(target)
    return Outcome("Shown.", receipt=f"📂 Shown in Finder: {literal(str(target))}")


async def show_notification(text: str, *, mac: Mac) -> Outcome:
    """Show a desktop notification on the Mac now."""
    await mac.notify("Dayward", text)
    return Outcome("Shown.", receipt=f"🔔 Posted on the Mac\n> {literal(text)}")


async def execute_applescript(script: str, *, mac: Mac) -> Outcome:
    """Run AppleScript on the Mac, for what no other tool does. The owner must approve the whole script."""
    output = await mac.osascript.run(script, seconds=SCRIPT_SECONDS)
    return Outcome(output[:SCRIPT_CHARACTERS] or "It ran, and returned nothing.", Trust.FOREIGN)


SEARCH_MAIL = Tool(
    run=search_mail, effect=Effect.READ, activity="Reading Mail", keywords="email unread check", when=on_a_mac
)
SEARCH_APPLE_NOTES = Tool(
    run=search_apple_notes, effect=Effect.READ, activity="Reading Apple Notes", keywords="find", when=on_a_mac
)
ADD_APPLE_NOTE = Tool(
    run=add_apple_note,
    effect=Effect.ADD,
    activity="Creating an Apple note",
    undo=remove_apple_note,
    when=on_a_mac,
)
LOOK_UP_CONTACT = Tool(
    run=look_up_contact, effect=Effect.READ, activity="Reading Contacts", keywords="find book", when=on_a_mac
)
READ_SAFARI_PAGE = Tool(
    run=read_safari_page,
    effect=Effect.READ,
    activity="Reading Safari's page",
    keywords="browser tab current url",
    when=on_a_mac,
)
# Not ADD, as looking at a path can mount a network share.
REVEAL_IN_FINDER = Tool(
    run=reveal_in_finder, effect=Effect.CHANGE, activity="Showing in Finder", keywords="open", when=on_a_mac
)
SHOW_NOTIFICATION = Tool(
    run=show_notification,
    effect=Effect.ADD,
    activity="Notifying",
    keywords="notify banner screen",
    when=on_a_mac,
)
EXECUTE_APPLESCRIPT = Tool(
    run=execute_applescript,
    effect=Effect.OUTWARD,
    activity="Running AppleScript",
    keywords="osascript automate control app music volume system macos",
    when=on_a_mac,
)
