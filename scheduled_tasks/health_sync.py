from datetime import timedelta

from services.clock import Clock, describe_span
from services.health.sync import HealthSync
from services.scheduler import Done, Job, Occurrence


async def sync_health(occurrence: Occurrence, *, health_sync: HealthSync, clock: Clock) -> Done:
    await health_sync.refresh(max_age=timedelta(0))
    synced = health_sync.watch_synced_at
    watch = f" The watch last synced {describe_span(clock.now() - synced)} ago." if synced else ""
    return Done(f"Up to date with InfluxDB.{watch}")


HEALTH_SYNC = Job(
    name="health_sync",
    title="Health sync",
    description="Copies new Garmin data from InfluxDB into the local history.",
    cron=lambda settings: "*/30 * * * *",
    run=sync_health,
    tell_after=timedelta(hours=6),
    when=lambda settings: settings.influxdb_url,
)
