import asyncio
from dataclasses import dataclass
from datetime import timedelta

from services.core import Unavailable
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.vault.ai_log import AiLog
from services.vault.daily_notes import DailyNotes
from services.vault.git import VaultGit
from services.vault.sync import VaultSync
from services.vault.vanished import VanishedEntries


@dataclass
class VaultSyncJobs:
    notes: DailyNotes
    ai_log: AiLog
    vault_git: VaultGit
    vault_sync: VaultSync
    vanished_entries: VanishedEntries

    async def sync_vault(self, occurrence: Occurrence) -> Done:
        waiting = await asyncio.to_thread(lambda: self.notes.flush() + self.ai_log.flush())
        await asyncio.to_thread(self.vanished_entries.look)
        committed = await asyncio.to_thread(self.vault_git.commit)
        exchanged = await asyncio.to_thread(self.vault_sync.exchange)
        if waiting:
            raise Unavailable(
                f"Entries kept until the vault can be written: {len(waiting)}. {waiting[0].waiting}"
            )
        return Done(f"Files committed: {committed}. {exchanged}".strip())

    def has_changes(self) -> bool:
        return self.notes.has_waiting() or self.ai_log.has_waiting() or self.vault_git.has_uncommitted()

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "vault_sync",
                "Vault sync",
                "Writes entries that wait, commits my files, pulls and pushes. Also runs after each note.",
                cron="*/5 * * * *",
                run=self.sync_vault,
                has_work=self.has_changes,
                tell_after=timedelta(minutes=30),
            )
        ]
