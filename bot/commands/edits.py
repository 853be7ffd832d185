"""The buttons that follow an edited message."""

import asyncio
import json

from assistant.gate import Gate
from assistant.tools.notes import entry_receipt
from bot.command import Tap
from services.clock import Clock
from services.errors import DaywardError
from services.inbox import Inbox
from services.markdown import literal
from services.outbox import Button, Message, Outbox
from services.trust import Trust
from services.vault.daily_notes import DailyNotes
from services.vault.journal import Entry


async def rewrite_entry(
    action_id: int, entry: Entry, text: str, trust: Trust, notes: DailyNotes, gate: Gate, outbox: Outbox
) -> str:
    """Its first receipt changes too, so that the Undo there still removes what it shows."""
    entry = await asyncio.to_thread(notes.replace, entry.key, text, trust)
    saved = entry_receipt("Saved to", entry)
    outbox.revise(f"receipt:{action_id}", saved, ((Button("Undo", "undo", str(action_id)),),))
    return entry_receipt("Corrected in", entry)


async def undo_edit(argument: str, *, notes: DailyNotes, gate: Gate, outbox: Outbox) -> Message:
    action_id, key, text, trust, shown = json.loads(argument)
    if (entry := notes.entry(key)).text != shown:
        raise DaywardError("That entry has been changed again since, so it stays as it is.")
    await rewrite_entry(action_id, entry, text, Trust(trust), notes, gate, outbox)
    return Message(f"↩️ The {entry.label} entry in {literal(entry.path)} is as it was.", label="undo")


def send_edit(inbox_id: str, *, inbox: Inbox, clock: Clock) -> None:
    edit = inbox.get(int(inbox_id))
    if not edit or not edit.payload:
        raise DaywardError("That edit is too old. Send it as a new message.")
    update = json.loads(edit.payload)
    update["message"] = update.pop("edited_message")
    inbox.store(f"edit:{edit.id}", json.dumps(update), clock.now())


UNDO_EDIT = Tap(action="undo_edit", run=undo_edit, once=True)
SEND_EDIT = Tap(action="send_edit", run=send_edit, once=True)
