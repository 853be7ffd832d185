"""The one source of time, and the dated history of the owner's time zones."""

import time
from bisect import bisect_right
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from services.core.database import Database

REREAD_SECONDS = 1
"""How soon a change of zone made by another process is seen."""
CLOCK_READINGS = "clock"
LONG_JUMP, DOUBTED_FOR = timedelta(days=3), timedelta(days=1)


def instant(seconds: float) -> datetime:
    """A stored Unix time as a datetime."""
    return datetime.fromtimestamp(seconds, UTC)


class Clock:
    def __init__(self, db: Database, home_zone: str, source: Callable[[], float] = time.time) -> None:
        self._db, self._source, self.home = db, source, ZoneInfo(home_zone)
        last_zone = db.value("SELECT zone FROM zones ORDER BY since DESC")
        # A journey outlasts a restart, but not a new value of the setting.
        is_new = db.get_state("home_zone", last_zone) != home_zone
        self._unsaved = [(source() if last_zone else 0.0, self.home)] if is_new else []
        self._read_zones()

    def remember_zone(self) -> None:
        """The bot does this at its start. A command run with other settings changes no later dates."""
        with self._db.transaction():
            for since, zone in self._unsaved:
                self._save(since, zone)
            self._db.set_state("home_zone", self.home.key)
        self._unsaved = []

    def move_to(self, zone: ZoneInfo, since: datetime) -> None:
        """The owner has been in this zone since that moment. Earlier moments keep their dates."""
        with self._db.transaction():
            self.remember_zone()
            self._save(max(since.timestamp(), self._db.value("SELECT max(since) FROM zones")), zone)
        self._read_zones()

    def _save(self, since: float, zone: ZoneInfo) -> None:
        if (readings := self._db.get_state(CLOCK_READINGS, {})).get("behind") and since:
            since = max(since, readings["latest"])  # or days that are over would change their dates
        self._db.execute("INSERT OR REPLACE INTO zones VALUES (?, ?)", since, zone.key)

    def _read_zones(self) -> None:
        saved = [(since, ZoneInfo(key)) for since, key in self._db.all("SELECT since, zone FROM zones")]
        self._zones = sorted(saved + self._unsaved, key=lambda change: change[0])
        self._read_at = self._source()

    def now(self) -> datetime:
        """In UTC, so that adding three hours means three real hours."""
        return instant(self._source())

    def surely_past(self) -> datetime:
        """The time for judging what is old. A long jump ahead may be false, and counts after a day."""
        now, readings = self._source(), self._db.get_state(CLOCK_READINGS, {})
        jumps = [*readings.get("jumps", []), (readings.get("latest", now), now)]
        long, doubted = LONG_JUMP.total_seconds(), DOUBTED_FOR.total_seconds()
        return instant(
            min([now, *(start for start, end in jumps if end - start > long and now - end < doubted)])
        )

    def zone(self, moment: datetime | None = None) -> ZoneInfo:
        """The zone the owner was in at that moment, by default now."""
        if abs(self._source() - self._read_at) >= REREAD_SECONDS:
            self._read_zones()
        later = bisect_right(self._zones, (moment or self.now()).timestamp(), key=lambda change: change[0])
        return self._zones[max(later - 1, 0)][1]

    def zones(self) -> list[tuple[float, ZoneInfo]]:
        """Each zone with the Unix time from which it holds."""
        self.zone()
        return self._zones

    def local(self, moment: datetime | None = None) -> datetime:
        """The owner's wall-clock time at that moment, by default now."""
        moment = moment or self.now()
        return moment.astimezone(self.zone(moment))

    def today(self) -> date:
        return self.local().date()

    def with_zone(self, wall: datetime) -> datetime:
        """This zoneless time in the owner's zone. If a journey skipped or repeated it, in the later zone."""
        zones = self.zones()
        for (since, zone), (_, before) in pairwise(reversed(zones)):
            if any(wall.replace(tzinfo=either).timestamp() >= since for either in (zone, before)):
                return wall.replace(tzinfo=zone)
        return wall.replace(tzinfo=zones[0][1])

    def first_showing(self, wall: datetime, since: datetime | None) -> datetime:
        """As `with_zone`, but of a time that came twice: the first, unless that was before `since`."""
        options = (wall.replace(tzinfo=zone, fold=fold) for _, zone in self.zones() for fold in (0, 1))
        shown = sorted((it for it in options if self.zone(it) == it.tzinfo), key=datetime.timestamp)
        later = [it for it in shown if not since or it.timestamp() >= since.timestamp()]
        return (later or shown or [self.with_zone(wall)])[0]

    def from_wall(self, wall: datetime) -> datetime:
        """The instant at which the owner's clock showed this zoneless time."""
        return self.with_zone(wall).astimezone(UTC)

    def start_of(self, day: date) -> datetime:
        return self.from_wall(datetime.combine(day, datetime.min.time()))
