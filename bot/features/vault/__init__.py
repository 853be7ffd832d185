"""Daily notes, and reading, editing and sharing the vault."""

from dataclasses import dataclass
from functools import partial

from assistant.tools.vault.agent import vault_agent_skill
from assistant.tools.vault.notes import DailyNoteTools
from assistant.tools.vault.reading import VaultReadingTools
from assistant.tools.vault.writing import VaultWritingTools
from bot.checks import Check, in_thread
from bot.core import Core
from bot.feature import Feature
from bot.features.vault.edits import EditCommands
from bot.features.vault.vanished import VanishedEntryCommands
from scheduled_tasks.vault import private_folders_job, reflections_job, vault_sync_job
from services.memory.sheet import without_rivals
from services.vault.changes import Changes
from services.vault.conflicts import Conflicts
from services.vault.context import vault_context
from services.vault.corpus import vault_corpus
from services.vault.sync import VaultSync
from services.vault.vanished import VanishedEntries
from services.vault.view import VaultView


@dataclass(frozen=True, kw_only=True)
class VaultFeature(Feature):
    vault_sync: VaultSync
    vault_changes: Changes
    vanished_entries: VanishedEntries


def setup(core: Core) -> VaultFeature:
    vault_sync = VaultSync(
        core.vault, core.vault_git, core.notes, Conflicts(core.db, core.clock, core.outbox, without_rivals)
    )
    vault_changes = Changes(core.vault, core.db, core.clock)
    vanished_entries = VanishedEntries(
        core.vault, core.notes, core.vault_git, core.db, core.clock, core.outbox
    )
    new_view = partial(
        VaultView, core.vault, core.notes
    )  # One for each call, as it remembers what it has seen.
    return VaultFeature(
        vault_sync=vault_sync,
        vault_changes=vault_changes,
        vanished_entries=vanished_entries,
        skills=[
            vault_agent_skill(core.clock),
            DailyNoteTools(core.notes, core.clock).skill(),
            VaultReadingTools(new_view, core.clock).skill(),
            VaultWritingTools(new_view, vault_changes).skill(),
        ],
        commands=[
            *EditCommands(core.notes, core.clock).commands(),
            *VanishedEntryCommands(vanished_entries).commands(),
        ],
        jobs=[
            private_folders_job(core.vault),
            reflections_job(core.notes, core.ai_log, core.channel.runner, core.clock),
            vault_sync_job(core.notes, core.ai_log, core.vault_git, vault_sync, vanished_entries),
        ],
        context=[vault_context(core.notes, core.vault)],
        corpora=[vault_corpus(core.vault, core.notes)],
        checks=[Check("Git", in_thread(core.vault_git.check))],
    )
