from datetime import timedelta

from services.core import Clock
from services.core.clock import describe_span
from services.core.outbox import Outbox
from services.core.scheduler import Done, Job, Occurrence
from services.health.sync import HealthSync


async def sync_health(occurrence: Occurrence, *, health_sync: HealthSync, clock: Clock) -> Done:
    if not health_sync.configured:  # the job is always there, as /connect_garmin needs no restart
        return Done("No live source is set up. /connect_garmin adds one.")
    await health_sync.backfill()
    synced = health_sync.watch_synced_at
    watch = f" The watch last synced {describe_span(clock.now() - synced)} ago." if synced else ""
    return Done(f"Up to date with {health_sync.names}.{watch}")


def backfill_waiting(*, health_sync: HealthSync, outbox: Outbox) -> bool:
    """A command in the terminal would have to wait for it, so it is left to the bot."""
    return outbox.channel == "telegram" and health_sync.backfill_waiting


HEALTH_SYNC = Job(
    name="health_sync",
    title="Health sync",
    description="Copies new data from Garmin or InfluxDB into the local history.",
    cron=lambda settings: "*/30 * * * *",
    run=sync_health,
    has_work=backfill_waiting,
    tell_after=timedelta(hours=6),
)
