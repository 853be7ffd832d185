import asyncio

from config import Settings
from services.clock import Clock
from services.scheduler import Done, Job, Occurrence


async def back_up_nightly(occurrence: Occurrence, *, settings: Settings, clock: Clock) -> Done:
    from services.operations.backup import back_up, folder_of_backups

    folder = folder_of_backups(settings)
    target = folder / f"nightly-{clock.local(occurrence.at):%Y-%m-%d}.zip"
    await asyncio.to_thread(back_up, settings, target)
    for old in sorted(folder.glob("nightly-*.zip"))[: -settings.backups_kept]:
        old.unlink()
    return Done(f"Saved {target.name}, {target.stat().st_size / 1e6:.1f} MB.")


BACKUP = Job(
    name="backup",
    title="Backup",
    description="Saves all state outside the vault to backups/ in the data folder, and keeps the latest few.",
    cron=lambda settings: "50 3 * * *",
    run=back_up_nightly,
    when=lambda settings: settings.backups_kept,
)
