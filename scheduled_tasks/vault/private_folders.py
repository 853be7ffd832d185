import asyncio
from dataclasses import dataclass

from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.vault.files import Vault


@dataclass
class PrivateFolderJobs:
    vault: Vault

    async def look(self, occurrence: Occurrence) -> Done:
        await asyncio.to_thread(self.vault.check_private_folders)
        return Done("They are all there.")

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "private_folders",
                "Private folders",
                "Tells you if a folder in PRIVATE_FOLDERS is mistyped or has been renamed.",
                cron="*/10 * * * *",
                run=self.look,
                when=lambda settings: settings.private_folders,
            )
        ]
