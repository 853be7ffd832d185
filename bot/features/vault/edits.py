"""The buttons that follow an edited message."""

import json

from assistant.gate import Gate
from assistant.tools.vault.notes import restore_note
from bot.command import Tap
from services.core import Clock, DaywardError
from services.core.inbox import Inbox
from services.core.outbox import Message
from services.vault.daily_notes import DailyNotes


async def undo_edit(before: str, *, notes: DailyNotes, gate: Gate) -> Message:
    line = await restore_note(json.loads(before), notes=notes, gate=gate)
    return Message(f"↩️ {line}", label="undo")


def send_edit(inbox_id: str, *, inbox: Inbox, clock: Clock) -> None:
    edit = inbox.get(int(inbox_id))
    if not edit or not edit.payload:
        raise DaywardError("That edit is too old. Send it as a new message.")
    update = json.loads(edit.payload)
    update["message"] = update.pop("edited_message")
    inbox.store(f"edit:{edit.id}", json.dumps(update), clock.now())


UNDO_EDIT = Tap(action="undo_edit", run=undo_edit, once=True)
SEND_EDIT = Tap(action="send_edit", run=send_edit, once=True)
