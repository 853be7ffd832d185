from datetime import timedelta

from assistant.gate import Gate
from config import Settings
from services.clock import instant
from services.events import EventLog
from services.inbox import Inbox
from services.outbox import Outbox
from services.scheduler import Done, Job, Occurrence

RECORDINGS_KEPT_FOR = timedelta(days=90)


async def tidy(
    occurrence: Occurrence, *, settings: Settings, inbox: Inbox, outbox: Outbox, events: EventLog, gate: Gate
) -> Done:
    for recording in (settings.dayward_home / "recordings").glob("*"):
        if occurrence.at - instant(recording.stat().st_mtime) > RECORDINGS_KEPT_FOR:
            recording.unlink()
    return Done(f"Old records removed: {sum(store.prune() for store in (inbox, outbox, events, gate))}.")


HOUSEKEEPING = Job(
    name="housekeeping",
    title="Housekeeping",
    description="Trims the event log, old delivery records and recordings, but never conversations or notes.",
    cron=lambda settings: "40 3 * * *",
    run=tidy,
)
