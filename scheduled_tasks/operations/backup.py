import asyncio
from dataclasses import dataclass

from config import Settings
from services.core import Clock
from services.core.scheduler import Daemon, Done, Job, Occurrence


@dataclass
class BackupJobs:
    settings: Settings
    clock: Clock

    async def back_up_nightly(self, occurrence: Occurrence) -> Done:
        from services.operations.backup import back_up, folder_of_backups, nightly_backups

        folder = folder_of_backups(self.settings)
        target = folder / f"nightly-{self.clock.local(occurrence.at):%Y-%m-%d}.zip"
        await asyncio.to_thread(back_up, self.settings, target)
        others = [path for path in nightly_backups(self.settings, self.clock.today()) if path != target]
        for old in others[self.settings.backups_kept - 1 :]:
            old.unlink()
        return Done(f"Saved {target.name}, {target.stat().st_size / 1e6:.1f} MB.")

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "backup",
                "Backup",
                "Saves the data folder's state to backups/ in the data folder, and keeps the latest few.",
                cron="50 3 * * *",
                run=self.back_up_nightly,
                needs_true_date=True,
                when=lambda settings: settings.backups_kept,
            )
        ]
