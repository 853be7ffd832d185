"""Earlier imports, their questions and Undo, and the watched folder."""

import asyncio
import json

from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.importing import ImportJobs
from services.core import Trust, literal, short_date
from services.core.outbox import Button, Message
from services.importing.folder import ImportFolder
from services.importing.messages import ANSWER_ACTION, UNDO_ACTION, import_message
from services.importing.notes import ImportedNotes

LISTED = 10


class ImportingFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.importer, self.clock = core.importer, core.clock
        self.imported_notes = ImportedNotes(core.vault, core.notes, core.vault_git, core.db)
        self.import_folder = folder = ImportFolder(
            core.settings.import_folder, core.importer, core.db, core.clock, core.outbox
        )
        super().__init__(
            purpose=Purpose.SOURCES,
            commands=[
                Command("imports", "What was imported, and Undo", self.imports),
                Tap("imports", self.imports),
                Tap("import", self.details),
                Tap(ANSWER_ACTION, self.answer, once=True),
                Tap(UNDO_ACTION, self.undo, once=True),
            ],
            jobs=ImportJobs(folder).jobs(),
            is_busy=core.importer.is_busy,
            checks=[Check("Import folder", in_thread(folder.check), when=lambda _: bool(folder.path))],
        )

    async def imports(self, call: Invocation) -> Message | str:
        first = int(call.text[:9]) if call.text.isdecimal() else 0
        if not (history := (await asyncio.to_thread(self.importer.history))[first:]):
            return "Nothing has been imported. Send me an export of your watch, diary or chats as a file."
        rows = []
        for done in history[:LISTED]:
            day = f"{short_date(self.clock.local(done.at), weekday=False)} · " if done.at else ""
            rows.append(
                (Button(f"{'❓ ' * bool(done.questions)}{day}{done.name}", "import", str(done.number)),)
            )
        if len(history) > LISTED:
            rows.append((Button("Older", "imports", str(first + LISTED)),))
        return Message("Choose an import, to see its report or to undo it:", tuple(rows))

    async def details(self, call: Invocation) -> Message:
        return import_message(await asyncio.to_thread(self.importer.get, int(call.text)))

    async def answer(self, call: Invocation) -> Message:
        number, key, choice = json.loads(call.text)
        before = self.importer.get(number)
        done = await asyncio.to_thread(self.importer.answer, number, key, choice)
        return import_message(done, with_report=len(before.questions) == 1)

    async def undo(self, call: Invocation) -> Message:
        return Message(
            literal(await asyncio.to_thread(self.importer.undo, int(call.text))), trust=Trust.FOREIGN
        )


setup = ImportingFeature
