from dataclasses import dataclass
from datetime import timedelta

from services.core import Clock, describe_span
from services.core.outbox import Outbox
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.health.sync import HealthSync


@dataclass
class HealthJobs:
    health_sync: HealthSync
    clock: Clock
    outbox: Outbox

    async def sync_health(self, occurrence: Occurrence) -> Done:
        if not self.health_sync.configured:  # the job is always there, as /connect_garmin needs no restart
            return Done("No live source is set up. /connect_garmin adds one.")
        await self.health_sync.backfill()
        synced = self.health_sync.watch_synced_at
        watch = f" The watch last synced {describe_span(self.clock.now() - synced)} ago." if synced else ""
        return Done(f"Up to date with {self.health_sync.names}.{watch}")

    def backfill_waiting(self) -> bool:
        """A command in the terminal would have to wait for it, so it is left to the bot."""
        return self.outbox.channel == "telegram" and self.health_sync.backfill_waiting

    def jobs(self) -> list[Job | Daemon]:
        return [
            Job(
                "health_sync",
                "Health sync",
                "Copies new data from Garmin or InfluxDB into the local history.",
                cron="*/30 * * * *",
                run=self.sync_health,
                has_work=self.backfill_waiting,
                tell_after=timedelta(hours=6),
            )
        ]
