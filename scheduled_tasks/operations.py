"""The nightly backup, housekeeping and update."""

import asyncio
from datetime import timedelta

from assistant.gate import Gate
from config import Settings
from services.core import Clock, Trust, instant, literal
from services.core.events import EventLog
from services.core.inbox import Inbox
from services.core.outbox import Message, Outbox, Urgency
from services.core.scheduler import Done, Job, Occurrence
from services.operations.restart import Restarter
from services.operations.update import CHECKOUT, RolledBack, Updater

RECORDINGS_KEPT_FOR = timedelta(days=90)


def backup_job(settings: Settings, clock: Clock) -> Job:
    async def back_up_nightly(occurrence: Occurrence) -> Done:
        from services.operations.backup import back_up, folder_of_backups, nightly_backups

        folder = folder_of_backups(settings)
        target = folder / f"nightly-{clock.local(occurrence.at):%Y-%m-%d}.zip"
        await asyncio.to_thread(back_up, settings, target)
        others = [path for path in nightly_backups(settings, clock.today()) if path != target]
        for old in others[settings.backups_kept - 1 :]:
            await asyncio.to_thread(old.unlink)
        return Done(f"Saved {target.name}, {target.stat().st_size / 1e6:.1f} MB.")

    return Job(
        "backup",
        "Backup",
        "Saves the data folder's state to backups/ in the data folder, and keeps the latest few.",
        cron="50 3 * * *",
        run=back_up_nightly,
        needs_true_date=True,
        when=lambda settings: settings.backups_kept,
    )


def housekeeping_job(settings: Settings, inbox: Inbox, outbox: Outbox, events: EventLog, gate: Gate) -> Job:
    async def tidy(occurrence: Occurrence) -> Done:
        oldest = occurrence.at - RECORDINGS_KEPT_FOR
        for recording in (settings.dayward_home / "recordings").glob("*"):
            # Its name begins with Telegram's date, which is right even if this machine's was not.
            is_recent = recording.name[:4].isdigit() and recording.name >= f"{oldest:%Y-%m-%d}"
            if instant(recording.stat().st_mtime) < oldest and not is_recent:
                recording.unlink()
        return Done(f"Old records removed: {sum(store.prune() for store in (inbox, outbox, events, gate))}.")

    return Job(
        "housekeeping",
        "Housekeeping",
        "Trims the event log, old delivery records and recordings, but never conversations or notes.",
        cron="40 3 * * *",
        run=tidy,
        needs_true_date=True,
    )


def update_job(updater: Updater, restarter: Restarter) -> Job:
    async def update(occurrence: Occurrence) -> Done:
        try:
            updated = await asyncio.to_thread(updater.update)
        except RolledBack as error:
            notice = Message(
                f"⚠️ {literal(str(error))}",
                trust=Trust.FOREIGN,
                urgency=Urgency.NOTICE,
                expires_at=occurrence.at + timedelta(days=30),
            )
            return Done("The newest commit failed its check, so the earlier one stays.", notice)
        if not updated:
            return Done("There is no new commit to try.")
        restarter.request(f"✅ I am back, updated to {updated}.", occurrence.urgency)
        return Done(f"{updated} passed its check, and runs after the restart that follows.")

    return Job(
        "auto_update",
        "Update",
        "Fast-forwards the checkout, checks it and restarts. Goes back if the check fails.",
        cron="40 4 * * *",
        run=update,
        tell_after=timedelta(hours=36),
        when=lambda settings: settings.auto_update and (CHECKOUT / ".git").exists(),
    )
