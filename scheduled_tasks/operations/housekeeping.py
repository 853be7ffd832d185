from datetime import timedelta

from assistant.gate import Gate
from config import Settings
from services.core import instant
from services.core.events import EventLog
from services.core.inbox import Inbox
from services.core.outbox import Outbox
from services.core.scheduler import Done, Job, Occurrence

RECORDINGS_KEPT_FOR = timedelta(days=90)


async def tidy(
    occurrence: Occurrence, *, settings: Settings, inbox: Inbox, outbox: Outbox, events: EventLog, gate: Gate
) -> Done:
    oldest = occurrence.at - RECORDINGS_KEPT_FOR
    for recording in (settings.dayward_home / "recordings").glob("*"):
        # Its name begins with Telegram's date, which is right even if this machine's was not.
        is_recent = recording.name[:4].isdigit() and recording.name >= f"{oldest:%Y-%m-%d}"
        if instant(recording.stat().st_mtime) < oldest and not is_recent:
            recording.unlink()
    return Done(f"Old records removed: {sum(store.prune() for store in (inbox, outbox, events, gate))}.")


HOUSEKEEPING = Job(
    name="housekeeping",
    title="Housekeeping",
    description="Trims the event log, old delivery records and recordings, but never conversations or notes.",
    cron=lambda settings: "40 3 * * *",
    run=tidy,
    needs_true_date=True,
)
