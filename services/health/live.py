"""What a live source of health data offers, and the runner that takes its steps."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

from services.core import Clock, Database, Period, Unavailable, instant

log = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=2)


@dataclass(frozen=True)
class FetchStep:
    """A short piece of fetching that stores its result, and is not planned again once it is done."""

    period: Period
    run: Callable[[], None]


class LiveSource(Protocol):
    """Its methods and steps block, and raise Unavailable. Steps are listed newest first."""

    name: str

    @property
    def configured(self) -> bool: ...

    @property
    def watch_synced_at(self) -> datetime | None: ...

    def plan_figures(self) -> list[FetchStep]: ...

    def plan_samples(self) -> list[FetchStep]: ...

    def check(self) -> str: ...


def stored_instant(db: Database, key: str) -> datetime | None:
    seconds = db.get_state(key)
    return None if seconds is None else instant(seconds)


class Feed:
    """Takes one source's steps one at a time, so that a question can slip in between those of a backfill."""

    def __init__(self, source: LiveSource, db: Database, clock: Clock) -> None:
        self.source, self._db, self._clock = source, db, clock
        self.failure: str | None = None
        self.pending: list[FetchStep] = []
        self._turn = asyncio.Lock()
        self._tried_at: datetime | None = None
        self._state_key = f"health.refreshed_at.{source.name}"

    @property
    def refreshed_at(self) -> datetime | None:
        return stored_instant(self._db, self._state_key)

    async def catch_up(self, max_age: timedelta, periods: list[Period]) -> None:
        """Fetch the figures of these periods. A failure is kept in `failure`."""
        if self._due(max_age):
            async with self._turn:
                if self._due(max_age):
                    await self._attempt(self._plan)
                    self._tried_at = self._clock.now()
                    # Still under the lock, as "refreshed" promises that the newest days are stored.
                    if self.pending and not self.failure:
                        await self._take(self.pending[0])
                    if not self.failure:
                        self._db.set_state(self._state_key, self._clock.now().timestamp())
        while self._next(periods):
            async with self._turn:
                if step := self._next(periods):
                    await self._take(step)

    async def fetch_samples(self) -> None:
        steps: list[FetchStep] = []
        if not self.failure:
            await self._attempt(lambda: steps.extend(self.source.plan_samples()))
        for step in steps:
            async with self._turn:
                if not self.failure:
                    await self._attempt(step.run)

    def _due(self, max_age: timedelta) -> bool:
        wait = min(max_age, RETRY_AFTER) if self.failure else max_age
        return self._tried_at is None or not timedelta(0) <= self._clock.now() - self._tried_at < wait

    def _plan(self) -> None:
        self.pending = self.source.plan_figures()

    def _next(self, periods: list[Period]) -> FetchStep | None:
        wanted = (step for step in self.pending if any(_overlap(step.period, period) for period in periods))
        return None if self.failure else next(wanted, None)

    async def _take(self, step: FetchStep) -> None:
        await self._attempt(step.run)
        if not self.failure:
            self.pending.remove(step)

    async def _attempt(self, work: Callable[[], None]) -> None:
        try:
            await asyncio.to_thread(work)
            self.failure = None
        except Unavailable as error:
            if str(error) != self.failure:
                log.warning("%s", error)
            self.failure, self._tried_at = str(error), self._clock.now()


def _overlap(one: Period, other: Period) -> bool:
    return one.first <= other.last and other.first <= one.last
