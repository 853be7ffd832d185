"""The files that the owner has sent: listing, filing and deleting them."""

import json

from assistant.tools.documents import DocumentTools
from assistant.transcript import FILING_TOOL
from assistant.turn import Turn
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature, TelegramPart
from services.core import Trust, literal
from services.core.outbox import Button, Message
from services.documents.filing import Filing
from services.documents.store import Attachments, documents_corpus

LISTED = 10


class DocumentsFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.clock = core.clock
        self.attachments = Attachments(
            core.settings, core.db, lambda ref: core.index.changed("document", str(ref))
        )
        self.filing = Filing(self.attachments, core.vault, core.notes, core.db, core.clock)
        commands: list[Command | Tap] = [
            Command("documents", "The files and photos that you sent", self.documents, takes_text=True),
            Tap("documents", self.documents),
            Tap("attachment", self.details),
            Tap("file_attachment", self.file_it, once=True),
            Tap("delete_attachment", self.delete, once=True),
        ]

        def on_telegram() -> TelegramPart:
            from bot.features.documents.on_telegram import part

            return part(core, self.attachments)

        super().__init__(
            purpose=Purpose.NOTES,
            skills=[DocumentTools(self.attachments, core.index, core.clock, self.filing).skill()],
            commands=commands,
            corpora=[documents_corpus(self.attachments, core.clock)],
            telegram=on_telegram,
        )

    def documents(self, call: Invocation) -> Message | str:
        first = int(call.text[:9]) if call.text.isdecimal() else 0
        if not (kept := self.attachments.newest(LISTED + 1, first)):
            return "I keep no files. Send me a photo, a PDF, or a text or code file."
        rows = [
            (Button(f"{self.clock.local(each.at):%Y-%m-%d} {each.name}", "attachment", str(each.ref)),)
            for each in kept[:LISTED]
        ]
        if len(kept) > LISTED:
            rows.append((Button("Older", "documents", str(first + LISTED)),))
        return Message("The files that you sent me:", tuple(rows))

    def details(self, call: Invocation) -> Message:
        kept = self.attachments.get(int(call.text))
        text = f"{kept.name} is {kept.summary}. You sent it on {self.clock.local(kept.at):%Y-%m-%d at %H:%M}."
        buttons = [Button("Delete", "delete_attachment", call.text)]
        if kept.filed_as:
            text += f" I filed it as {kept.filed_as}."
        else:
            buttons.insert(0, Button("File it in the vault", "file_attachment", call.text))
        return Message(literal(text), (tuple(buttons),), Trust.FOREIGN)

    async def file_it(self, call: Invocation) -> None:
        await call.channel.gate.call(
            Turn(call.key, self.clock.now(), by_owner=True), FILING_TOOL, json.dumps({"ref": int(call.text)})
        )

    def delete(self, call: Invocation) -> str:
        self.attachments.delete(int(call.text))
        return "Deleted. Our conversation about it stays, and so does any copy in the vault."


setup = DocumentsFeature
