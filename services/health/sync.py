"""The single entry point to the live sources of health data."""

import asyncio
from collections.abc import Coroutine
from datetime import date, datetime, timedelta
from typing import Any

from config import Settings
from services.core import Clock, Database, Period, Unavailable, describe_span
from services.core.tasks import spawn
from services.health.garmin.account import GarminAccount
from services.health.garmin.api_source import GarminSource
from services.health.garmin.influx_source import InfluxSource
from services.health.history import HealthHistory
from services.health.live import Feed, LiveSource

RECENT_DAYS = 35
"""Enough for a week's figures and their baselines."""
REFRESH_TIMEOUT_SECONDS = 15
_EVER = Period(date(1900, 1, 1), date(2200, 1, 1))


class HealthSync:
    def __init__(self, settings: Settings, db: Database, clock: Clock, history: HealthHistory) -> None:
        self._clock = clock
        self.garmin = GarminAccount(settings, db, clock)
        sources: list[LiveSource] = [
            InfluxSource(settings, db, clock, history),
            GarminSource(self.garmin, db, clock, history),
        ]
        self._feeds = [Feed(source, db, clock) for source in sources]

    @property
    def feeds(self) -> list[Feed]:
        return [feed for feed in self._feeds if feed.source.configured]

    @property
    def configured(self) -> bool:
        return bool(self.feeds)

    @property
    def names(self) -> str:
        return " and ".join(feed.source.name for feed in self.feeds)

    @property
    def watch_synced_at(self) -> datetime | None:
        """When the watch last uploaded, as of the last refresh that worked."""
        return max(filter(None, (feed.source.watch_synced_at for feed in self.feeds)), default=None)

    @property
    def refreshed_at(self) -> datetime | None:
        """Every source has answered since then."""
        moments = [feed.refreshed_at for feed in self.feeds]
        return min(filter(None, moments)) if moments and all(moments) else None

    @property
    def backfill_waiting(self) -> bool:
        """Days older than those of a refresh are still to be fetched."""
        return any(
            feed.pending
            and feed.pending[-1].period.last < self._recent().first
            and not feed.failure
            and feed.source.configured
            for feed in self._feeds
        )

    async def refresh(self, max_age: timedelta = timedelta(minutes=10), period: Period | None = None) -> None:
        """Fetch the recent weeks, and `period`. Raises Unavailable, once the other sources are done.

        A failure is repeated without asking again for two minutes or `max_age`.
        """
        recent = self._recent()
        await self._each([feed.catch_up(max_age, [recent, period or recent]) for feed in self.feeds])

    async def try_refresh(self, period: Period) -> str | None:
        """For someone who is waiting: in place of an error, why the stored history may be behind."""
        try:
            async with asyncio.timeout(REFRESH_TIMEOUT_SECONDS):
                await self.refresh(period=period)
        except TimeoutError:
            return f"Figures are still being fetched from {self.names}, so days may be missing."
        except Unavailable:
            return self.failures
        return None

    @property
    def failures(self) -> str:
        return " ".join(f"{feed.failure} {self.last_read(feed)}" for feed in self.feeds if feed.failure)

    def last_read(self, feed: Feed) -> str:
        if not feed.refreshed_at:
            return "It has never been read."
        return f"It was last read {describe_span(self._clock.now() - feed.refreshed_at)} ago."

    async def backfill(self) -> None:
        """Fetch all the figures that are missing, and then samples. Raises Unavailable."""

        async def fill(feed: Feed) -> None:
            await feed.catch_up(timedelta(0), [_EVER])
            await feed.fetch_samples()

        await self._each([fill(feed) for feed in self.feeds])

    def _recent(self) -> Period:
        today = self._clock.today()
        return Period(today - timedelta(days=RECENT_DAYS), today + timedelta(days=1))

    async def _each(self, work: list[Coroutine[Any, Any, None]]) -> None:
        # A caller that gives up must not cut a step short for the others.
        await asyncio.gather(*(asyncio.shield(spawn(part)) for part in work))
        if failures := [feed.failure for feed in self.feeds if feed.failure]:
            raise Unavailable(" ".join(failures))
