"""Keeps the local history in step with garmin-grafana's InfluxDB.

The server sums up each four-week window, and only windows whose sums changed are read. That one rule
covers the first backfill, rewritten days, a watch that was away, and history fetched long afterwards.
"""

import asyncio
import logging
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from config import Settings
from services.clock import Clock, describe_span, instant
from services.database import Database
from services.errors import DaywardError, Unavailable
from services.health.garmin_grafana import FIELDS, normalise
from services.health.history import Days, HealthHistory, Origin
from services.health.influx import Influx

log = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=2)
_DAY = 86_400
_WINDOW = 28 * _DAY
_MARGIN = 4 * _DAY
"""Read around a window, so that the days at its edges are whole in any zone."""
_CLOCK_SKEW = 300


class HealthSync:
    def __init__(self, settings: Settings, db: Database, clock: Clock, history: HealthHistory) -> None:
        self.configured = settings.influxdb_url is not None
        self._influx = Influx(settings)
        self._db = db
        self._clock = clock
        self._history = history
        self._run: asyncio.Task[None] | None = None
        self._tried_at: datetime | None = None
        self._failure: str | None = None

    @property
    def watch_synced_at(self) -> datetime | None:
        """When the watch last uploaded, as of the last refresh that worked."""
        return self._stored_instant("health.watch_synced_at")

    @property
    def refreshed_at(self) -> datetime | None:
        return self._stored_instant("health.refreshed_at")

    async def refresh(self, max_age: timedelta = timedelta(minutes=10)) -> None:
        """Raises Unavailable. A failure is repeated without asking again for RETRY_AFTER or `max_age`."""
        if not self.configured:
            return
        wait = min(max_age, RETRY_AFTER) if self._failure else max_age
        due = self._tried_at is None or not timedelta(0) <= self._clock.now() - self._tried_at < wait
        if due and self._run is None:
            self._run = asyncio.create_task(self._attempt())
        if self._run:
            await asyncio.shield(self._run)  # a caller that gives up must not cancel it for the others
        if self._failure:
            raise Unavailable(self._failure)

    async def check(self) -> str:
        if not self.configured:
            raise DaywardError("INFLUXDB_URL is not set. Set it to garmin-grafana's InfluxDB.")
        windows, synced_at = await asyncio.to_thread(self._survey)
        name = f"{self._influx.database} at {self._influx.address}"
        if not windows or synced_at is None:
            raise DaywardError(f"{name} holds no Garmin data. Check that garmin-grafana runs and logs in.")
        return f"{name}; the watch synced {describe_span(self._clock.now() - synced_at)} ago"

    def _stored_instant(self, key: str) -> datetime | None:
        seconds = self._db.get_state(key) if self.configured else None
        return None if seconds is None else instant(seconds)

    async def _attempt(self) -> None:
        try:
            await self._pull()
            self._failure = None
        except Unavailable as error:
            if str(error) != self._failure:
                log.warning("%s", error)
            self._failure = str(error)
        finally:
            self._run = None
        self._tried_at = self._clock.now()

    async def _pull(self) -> None:
        windows, synced_at = await asyncio.to_thread(self._survey)
        if synced_at:
            known = self._db.get_state("health.windows", {})
            # Newest first, and a thread each: a long backfill soon has last night, and can be stopped.
            for start in sorted(windows, reverse=True):
                # A later upload finishes the last day even if it adds nothing to it.
                sums = [*windows[start], min(synced_at.timestamp(), start + _WINDOW + _MARGIN)]
                if known.get(str(start)) != sums:
                    await asyncio.to_thread(self._read_window, start, synced_at)
                    known[str(start)] = sums
                    self._db.set_state("health.windows", known)
            self._db.set_state("health.watch_synced_at", synced_at.timestamp())
        self._db.set_state("health.refreshed_at", self._clock.now().timestamp())

    def _survey(self) -> tuple[dict[int, list[Any]], datetime | None]:
        """The sums of each window that has data, by its start; and the watch's last upload."""
        now = self._clock.now()
        until = int(now.timestamp())
        sums = [
            f"SELECT {', '.join(f'sum({field})' for field in fields)} FROM {measurement}"
            f" WHERE time > 0 AND time < {until + _DAY}s GROUP BY time({_WINDOW}s) fill(none)"
            for measurement, fields in FIELDS.items()
        ]
        # A bulk import writes no DeviceSync, but a watch has uploaded no earlier than its newest data.
        newest = [
            f"SELECT * FROM {measurement} WHERE time < {until + _CLOCK_SKEW}s ORDER BY time DESC LIMIT 1"
            for measurement in ("DeviceSync", "SleepSummary", "DailyStats")
        ]
        results = self._influx.query(*sums, *newest)
        windows = defaultdict(list)
        for rows in results[: len(sums)]:
            for row in rows:
                windows[row["time"]].append(row)
        uploads = [instant(row["time"]) for rows in results[len(sums) :] for row in rows]
        return windows, min(max(uploads), now) if uploads else None

    def _read_window(self, start: int, synced_at: datetime) -> None:
        span = f"time >= {start - _MARGIN}s AND time < {start + _WINDOW + _MARGIN}s"
        results = self._influx.query(
            *(f"SELECT {', '.join(fields)} FROM {name} WHERE {span}" for name, fields in FIELDS.items())
        )
        readings = normalise(dict(zip(FIELDS, results, strict=True)), self._clock, synced_at)
        first, last = instant(start - _DAY).date(), instant(start + _WINDOW).date()

        def inside(days: Days) -> Days:
            return {day: values for day, values in days.items() if first <= day <= last}

        self._history.save(
            Origin.INFLUXDB, inside(readings.days), inside(readings.factors), partial=readings.partial
        )
