import asyncio

from config import Settings
from services.core import Clock
from services.core.scheduler import Done, Job, Occurrence


async def back_up_nightly(occurrence: Occurrence, *, settings: Settings, clock: Clock) -> Done:
    from services.operations.backup import back_up, folder_of_backups, nightly_backups

    folder = folder_of_backups(settings)
    target = folder / f"nightly-{clock.local(occurrence.at):%Y-%m-%d}.zip"
    await asyncio.to_thread(back_up, settings, target)
    others = [path for path in nightly_backups(settings, clock.today()) if path != target]
    for old in others[settings.backups_kept - 1 :]:
        old.unlink()
    return Done(f"Saved {target.name}, {target.stat().st_size / 1e6:.1f} MB.")


BACKUP = Job(
    name="backup",
    title="Backup",
    description="Saves the data folder's state to backups/ in the data folder, and keeps the latest few.",
    cron=lambda settings: "50 3 * * *",
    run=back_up_nightly,
    needs_true_date=True,
    when=lambda settings: settings.backups_kept,
)
