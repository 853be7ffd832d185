from datetime import timedelta

from services.core import Clock, describe_span
from services.core.outbox import Outbox
from services.core.scheduler import Done, Job, Occurrence
from services.health.sync import HealthSync


def health_sync_job(health_sync: HealthSync, clock: Clock, outbox: Outbox) -> Job:
    async def sync_health(occurrence: Occurrence) -> Done:
        if not health_sync.configured:  # the job is always there, as /connect_garmin needs no restart
            return Done("No live source is set up. /connect_garmin adds one.")
        await health_sync.backfill()
        synced = health_sync.watch_synced_at
        watch = f" The watch last synced {describe_span(clock.now() - synced)} ago." if synced else ""
        return Done(f"Up to date with {health_sync.names}.{watch}")

    def has_work() -> bool:
        """Only the bot backfills, as a command in the terminal would have to wait for it."""
        return outbox.channel == "telegram" and health_sync.backfill_waiting

    return Job(
        "health_sync",
        "Health sync",
        "Copies new data from Garmin or InfluxDB into the local history.",
        cron="*/30 * * * *",
        run=sync_health,
        has_work=has_work,
        tell_after=timedelta(hours=6),
    )
