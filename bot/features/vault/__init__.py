"""Daily notes, and reading, editing and sharing the vault."""

import asyncio
import json
from functools import partial

from assistant.tools.vault.agent import vault_agent_skill
from assistant.tools.vault.notes import DailyNoteTools
from assistant.tools.vault.reading import VaultReadingTools
from assistant.tools.vault.writing import VaultWritingTools
from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Tap
from bot.core import Core
from bot.feature import Feature, TelegramPart
from scheduled_tasks.vault import private_folders_job, reflections_job, text_search_daemon, vault_sync_job
from services.core import DaywardError
from services.core.outbox import Message
from services.core.tasks import Wakeup
from services.memory.sheet import without_rivals
from services.vault.changes import Changes
from services.vault.conflicts import Conflicts
from services.vault.context import vault_context
from services.vault.corpus import vault_corpus
from services.vault.sync import VaultSync
from services.vault.tables import entries_table
from services.vault.text_search import TextSearch
from services.vault.vanished import PUT_BACK_ACTION, VanishedEntries
from services.vault.view import VaultView


class VaultFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.clock, self._note_tools = core.clock, DailyNoteTools(core.notes, core.clock)
        conflicts = Conflicts(core.db, core.clock, core.outbox, without_rivals)
        self.vault_sync = VaultSync(core.vault, core.vault_git, core.notes, conflicts)
        self.vault_changes = Changes(core.vault, core.db, core.clock)
        self.vanished_entries = VanishedEntries(
            core.vault, core.notes, core.vault_git, core.db, core.clock, core.outbox
        )
        # One for each call, as it remembers what it has seen.
        new_view = partial(VaultView, core.vault, core.notes)
        text_search, changed = TextSearch(core.vault), Wakeup()
        commands: list[Command | Tap] = [
            Tap("undo_edit", self.undo_edit, once=True),
            Tap("send_edit", self.send_edit, once=True),
            Tap(PUT_BACK_ACTION, self.put_back, once=True),
        ]

        def on_telegram() -> TelegramPart:
            from bot.features.vault.on_telegram import part

            return part(core)

        super().__init__(
            skills=[
                vault_agent_skill(core.clock),
                self._note_tools.skill(),
                VaultReadingTools(new_view, text_search, core.clock).skill(),
                VaultWritingTools(new_view, self.vault_changes, text_search).skill(),
            ],
            commands=commands,
            jobs=[
                private_folders_job(core.vault),
                text_search_daemon(text_search, new_view, changed),
                reflections_job(core.notes, core.ai_log, core.channel.runner, core.clock),
                vault_sync_job(
                    core.notes, core.ai_log, core.vault_git, self.vault_sync, self.vanished_entries
                ),
            ],
            context=[source := vault_context(core.notes, core.vault, core.clock)],
            day=[source],
            vault_watchers=[lambda notes: changed.notify()],
            tables=[entries_table(core.notes, core.vault)],
            corpora=[vault_corpus(core.vault, core.notes)],
            checks=[Check("Git", in_thread(core.vault_git.check))],
            telegram=on_telegram,
        )

    async def undo_edit(self, call: Invocation) -> Message:
        line = await self._note_tools.restore_note(json.loads(call.text), channel=call.channel)
        return Message(f"↩️ {line}", label="undo")

    def send_edit(self, call: Invocation) -> None:
        edit = call.channel.inbox.get(int(call.text))
        if not edit or not edit.payload:
            raise DaywardError("That edit is too old. Send it as a new message.")
        update = json.loads(edit.payload)
        update["message"] = update.pop("edited_message")
        call.channel.inbox.store(f"edit:{edit.id}", json.dumps(update), self.clock.now())

    async def put_back(self, call: Invocation) -> str:
        return await asyncio.to_thread(self.vanished_entries.put_back, call.text)


setup = VaultFeature
