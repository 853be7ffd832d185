import asyncio
from dataclasses import dataclass
from datetime import timedelta

from services.core import Trust, literal
from services.core.outbox import Message, Urgency
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.operations.restart import Restarter
from services.operations.update import CHECKOUT, RolledBack, Updater


@dataclass
class UpdateJobs:
    updater: Updater
    restarter: Restarter

    async def update(self, occurrence: Occurrence) -> Done:
        try:
            updated = await asyncio.to_thread(self.updater.update)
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
        urgency = Urgency.ALWAYS if occurrence.by_hand else Urgency.NOTICE
        self.restarter.request(f"✅ I am back, updated to {updated}.", urgency)
        return Done(f"{updated} passed its check, and runs after the restart that follows.")

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "auto_update",
                "Update",
                "Fast-forwards the checkout, checks it and restarts. Goes back if the check fails.",
                cron="40 4 * * *",
                run=self.update,
                tell_after=timedelta(hours=36),
                when=lambda settings: settings.auto_update and (CHECKOUT / ".git").exists(),
            )
        ]
