"""Nights and days from the local health history, refreshed first."""

import asyncio
from datetime import date, timedelta

from services.clock import Clock, describe_span
from services.errors import Unavailable
from services.health.baseline import baselines_before
from services.health.figures import NO_DATA, describe_day
from services.health.history import HealthHistory
from services.health.metrics import METRICS
from services.health.summary import Summary
from services.health.sync import HealthSync
from services.life_context.section import Period, Section, Source

OLD_SYNC = timedelta(hours=3)


async def load(period: Period, *, health: HealthHistory, health_sync: HealthSync, clock: Clock) -> Section:
    failure = None
    try:
        await health_sync.refresh()
    except Unavailable as error:
        failure = str(error)
    return await asyncio.to_thread(_section, period, health, health_sync, clock, failure)


def _section(
    period: Period, health: HealthHistory, sync: HealthSync, clock: Clock, failure: str | None
) -> Section:
    today = clock.today()
    days, partial, factors = health.days(period), health.partial_days(period), health.factors(period)
    data = {
        "days": [{"date": str(day)} | dict.fromkeys(METRICS) | values for day, values in days.items()],
        "partial_days": [{"date": str(day)} | values for day, values in partial.items()],
        "factors": [{"date": str(day)} | values for day, values in factors.items()],
    }
    latest = health.latest(today)
    if latest is None and not (days or factors):
        empty = "InfluxDB holds no Garmin data yet." if sync.configured else NO_DATA
        return Section(data=data, unavailable=failure or empty)

    if failure and sync.refreshed_at:
        failure += f" It was last read {describe_span(clock.now() - sync.refreshed_at)} ago."
    elif failure:
        failure += " It has never been read."
    causes = filter(None, [failure, _behind(period, latest, sync, clock)])
    summary = Summary(period, today, days, partial, factors, baselines_before(health, period.first))
    return Section(data=data, render=summary.render, stale=" ".join(causes) or None)


def _behind(period: Period, latest: date | None, sync: HealthSync, clock: Clock) -> str | None:
    """How old the newest data is, if that is old and the period reaches beyond it."""
    if synced_at := sync.watch_synced_at:
        age, local = clock.now() - synced_at, clock.local(synced_at)
        if age > OLD_SYNC and period.last >= local.date():
            return f"The watch last synced {describe_span(age)} ago, at {local:%F %H:%M}."
    elif latest and latest < min(period.last, clock.today()):
        return f"The latest figures are from {describe_day(latest, clock.today())}."
    return None


source = Source(name="health", title="Health", load=load)
