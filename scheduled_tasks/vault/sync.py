import asyncio
from datetime import timedelta

from services.core import Unavailable
from services.core.scheduler import Done, Job, Occurrence
from services.vault.ai_log import AiLog
from services.vault.daily_notes import DailyNotes
from services.vault.git import VaultGit
from services.vault.sync import VaultSync
from services.vault.vanished import VanishedEntries


async def sync_vault(
    occurrence: Occurrence,
    *,
    notes: DailyNotes,
    ai_log: AiLog,
    vault_git: VaultGit,
    vault_sync: VaultSync,
    vanished_entries: VanishedEntries,
) -> Done:
    waiting = await asyncio.to_thread(lambda: notes.flush() + ai_log.flush())
    await asyncio.to_thread(vanished_entries.look)
    committed = await asyncio.to_thread(vault_git.commit)
    exchanged = await asyncio.to_thread(vault_sync.exchange)
    if waiting:
        raise Unavailable(
            f"Entries kept until the vault can be written: {len(waiting)}. {waiting[0].waiting}"
        )
    return Done(f"Files committed: {committed}. {exchanged}".strip())


def has_changes(*, notes: DailyNotes, ai_log: AiLog, vault_git: VaultGit) -> bool:
    return notes.has_waiting() or ai_log.has_waiting() or vault_git.has_uncommitted()


VAULT_SYNC = Job(
    name="vault_sync",
    title="Vault sync",
    description="Writes entries that wait, commits my files, pulls and pushes. Also runs after each note.",
    cron=lambda settings: "*/5 * * * *",
    run=sync_vault,
    has_work=has_changes,
    tell_after=timedelta(minutes=30),
)
