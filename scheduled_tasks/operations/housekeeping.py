from dataclasses import dataclass
from datetime import timedelta

from assistant.gate import Gate
from config import Settings
from services.core import instant
from services.core.events import EventLog
from services.core.inbox import Inbox
from services.core.outbox import Outbox
from services.core.scheduler import Daemon, Done, Job, Occurrence

RECORDINGS_KEPT_FOR = timedelta(days=90)


@dataclass
class HousekeepingJobs:
    settings: Settings
    inbox: Inbox
    outbox: Outbox
    events: EventLog
    gate: Gate

    async def tidy(self, occurrence: Occurrence) -> Done:
        oldest = occurrence.at - RECORDINGS_KEPT_FOR
        for recording in (self.settings.dayward_home / "recordings").glob("*"):
            # Its name begins with Telegram's date, which is right even if this machine's was not.
            is_recent = recording.name[:4].isdigit() and recording.name >= f"{oldest:%Y-%m-%d}"
            if instant(recording.stat().st_mtime) < oldest and not is_recent:
                recording.unlink()
        return Done(
            "Old records removed:"
            f" {sum(store.prune() for store in (self.inbox, self.outbox, self.events, self.gate))}."
        )

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "housekeeping",
                "Housekeeping",
                "Trims the event log, old delivery records and recordings, but never conversations or notes.",
                cron="40 3 * * *",
                run=self.tidy,
                needs_true_date=True,
            )
        ]
