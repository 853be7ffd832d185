"""The one source of time, and the dated history of the owner's time zones."""

import time
from bisect import bisect_right
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from services.database import Database


def instant(seconds: float) -> datetime:
    """A stored Unix time as a datetime."""
    return datetime.fromtimestamp(seconds, UTC)


def describe_span(span: timedelta) -> str:
    """A rough length of time, as in "synced 3 h ago"."""
    minutes = max(0, round(span.total_seconds() / 60))
    if minutes < 90:
        return f"{minutes} min" if minutes else "under a minute"
    return f"{round(minutes / 60)} h" if minutes < 48 * 60 else f"{round(minutes / 1440)} days"


class Clock:
    def __init__(self, db: Database, home_zone: str, source: Callable[[], float] = time.time) -> None:
        self._db, self._source = db, source
        rows = db.all("SELECT since, zone FROM zones ORDER BY since")
        self._zones = [(row["since"], ZoneInfo(row["zone"])) for row in rows]
        if not self._zones or self._zones[-1][1].key != home_zone:
            self._zones.append((source(), ZoneInfo(home_zone)))

    def remember_zone(self) -> None:
        """Only the bot does this, so that a command run with other settings changes no later dates."""
        since, zone = self._zones[-1]
        self._db.execute("INSERT OR REPLACE INTO zones VALUES (?, ?)", since, zone.key)

    def now(self) -> datetime:
        """In UTC, so that adding three hours means three real hours."""
        return instant(self._source())

    def zone(self, moment: datetime | None = None) -> ZoneInfo:
        """The zone the owner was in at that moment, by default now."""
        later = bisect_right(self._zones, (moment or self.now()).timestamp(), key=lambda change: change[0])
        return self._zones[max(later - 1, 0)][1]

    def local(self, moment: datetime | None = None) -> datetime:
        """The owner's wall-clock time at that moment, by default now."""
        moment = moment or self.now()
        return moment.astimezone(self.zone(moment))

    def today(self) -> date:
        return self.local().date()

    def from_wall(self, wall: datetime) -> datetime:
        """The instant at which the owner's clock showed this zoneless time."""
        return wall.replace(tzinfo=self.zone(wall.replace(tzinfo=UTC))).astimezone(UTC)

    def start_of(self, day: date) -> datetime:
        return self.from_wall(datetime.combine(day, datetime.min.time()))
