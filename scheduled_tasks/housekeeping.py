from assistant.gate import Gate
from services.events import EventLog
from services.inbox import Inbox
from services.outbox import Outbox
from services.scheduler import Done, Job, Occurrence


async def tidy(occurrence: Occurrence, *, inbox: Inbox, outbox: Outbox, events: EventLog, gate: Gate) -> Done:
    return Done(f"Old records removed: {sum(store.prune() for store in (inbox, outbox, events, gate))}.")


HOUSEKEEPING = Job(
    name="housekeeping",
    title="Housekeeping",
    description="Trims the event log and old delivery records. Conversations and notes are never removed.",
    cron=lambda settings: "40 3 * * *",
    run=tidy,
)
