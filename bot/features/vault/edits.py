"""The buttons that follow an edited message."""

import json
from dataclasses import dataclass

from assistant.tools.vault.notes import DailyNoteTools
from bot.command import Command, Invocation, Tap
from services.core import Clock, DaywardError
from services.core.outbox import Message
from services.vault.daily_notes import DailyNotes


@dataclass
class EditCommands:
    notes: DailyNotes
    clock: Clock

    async def undo_edit(self, call: Invocation) -> Message:
        line = await DailyNoteTools(self.notes, self.clock).restore_note(
            json.loads(call.text), channel=call.channel
        )
        return Message(f"↩️ {line}", label="undo")

    def send_edit(self, call: Invocation) -> None:
        edit = call.channel.inbox.get(int(call.text))
        if not edit or not edit.payload:
            raise DaywardError("That edit is too old. Send it as a new message.")
        update = json.loads(edit.payload)
        update["message"] = update.pop("edited_message")
        call.channel.inbox.store(f"edit:{edit.id}", json.dumps(update), self.clock.now())

    def commands(self) -> list[Command | Tap]:
        return [Tap("undo_edit", self.undo_edit, once=True), Tap("send_edit", self.send_edit, once=True)]
