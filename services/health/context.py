"""Nights and days from the local health history, refreshed first."""

import asyncio
from datetime import date, timedelta

from services.core import Clock, Period
from services.core.section import ContextSource, Section
from services.core.wording import describe_day, describe_span
from services.health.figures import NO_DATA
from services.health.history import HealthHistory
from services.health.summary import Summary
from services.health.sync import HealthSync

OLD_SYNC = timedelta(hours=3)


def _section(
    period: Period, health: HealthHistory, sync: HealthSync, clock: Clock, failure: str | None
) -> Section:
    summary, latest = Summary.of(health, period), health.latest(clock.today())
    if latest is None and summary.empty:
        empty = f"{sync.names} holds no health data yet." if sync.configured else NO_DATA
        return Section(data=summary.as_json(), unavailable=failure or empty)
    causes = filter(None, [failure, _behind(period, latest, sync, clock)])
    return Section(data=summary.as_json(), render=summary.render, stale=" ".join(causes) or None)


def _behind(period: Period, latest: date | None, sync: HealthSync, clock: Clock) -> str | None:
    """How old the newest data is, if that is old and the period reaches beyond it."""
    if synced_at := sync.watch_synced_at:
        age, local = clock.now() - synced_at, clock.local(synced_at)
        if age > OLD_SYNC and period.last >= local.date():
            return f"The watch last synced {describe_span(age)} ago, at {local:%F %H:%M}."
    elif latest and latest < min(period.last, clock.today()):
        return f"The latest figures are from {describe_day(latest, clock.today())}."
    return None


def health_context(health: HealthHistory, health_sync: HealthSync, clock: Clock) -> ContextSource:
    async def load(period: Period, open_foreign: bool) -> Section:
        failure = await health_sync.try_refresh(period)
        return await asyncio.to_thread(_section, period, health, health_sync, clock, failure)

    return ContextSource(name="health", title="Health", load=load)
