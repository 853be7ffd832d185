import asyncio
from contextlib import aclosing, suppress
from dataclasses import dataclass
from datetime import timedelta

from services.core import DaywardError
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.importing.folder import ImportFolder

LOOK_EVERY_SECONDS = 60
"""Also without a sign of change, for a download that has paused and for disks that give no such signs."""


@dataclass
class ImportJobs:
    folder: ImportFolder

    async def import_new(self, _: Occurrence) -> Done:
        imports = await self.folder.look()
        return Done("\n".join(f"{done.name}: {done.report}" for done in imports) or "No file is new.")

    async def watch(self) -> None:
        from watchfiles import awatch

        assert self.folder.path
        while True:
            # The job reports a folder that cannot be read.
            with suppress(DaywardError, OSError):
                await self.folder.look()
                changes = awatch(
                    self.folder.path, rust_timeout=LOOK_EVERY_SECONDS * 1000, yield_on_timeout=True
                )
                async with aclosing(changes):
                    async for _ in changes:
                        await self.folder.look()
            await asyncio.sleep(LOOK_EVERY_SECONDS)

    def jobs(self) -> list[Job | Daemon]:
        if not self.folder.path:
            return []
        return [
            Job(
                "import_folder",
                "Import folder",
                "Imports what is new in IMPORT_FOLDER. The running bot also does so as files arrive.",
                cron="20 * * * *",
                run=self.import_new,
                tell_after=timedelta(hours=2),
            ),
            Daemon("import_folder_watcher", self.watch),
        ]
