import asyncio

from services.core.scheduler import Done, Job, Occurrence
from services.vault.files import Vault


async def look(occurrence: Occurrence, *, vault: Vault) -> Done:
    await asyncio.to_thread(vault.check_private_folders)
    return Done("They are all there.")


PRIVATE_FOLDERS = Job(
    name="private_folders",
    title="Private folders",
    description="Tells you if a folder in PRIVATE_FOLDERS is mistyped or has been renamed.",
    cron=lambda settings: "*/10 * * * *",
    run=look,
    when=lambda settings: settings.private_folders,
)
