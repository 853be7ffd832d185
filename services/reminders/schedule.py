"""When a reminder is due: once at a fixed instant, or again and again by a rule."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from services.core import long_date

DAY = timedelta(days=1)
_UNTIL = re.compile(r";UNTIL=(\d{8}T\d{6})")


@dataclass(frozen=True)
class Schedule:
    wall: datetime
    """The occurrence that is owed next, as a clock in `zone` shows it."""
    zone: str
    follows_owner: bool = False
    """A routine keeps its wall-clock time in whichever zone the owner is."""
    rule: str | None = None
    """iCalendar recurrence rules, one a line. They have no count, so they can start from any occurrence."""
    wording: str = ""
    """The rule as the owner reads it."""
    began: datetime | None = field(default=None, compare=False)
    """The first occurrence that was sent, from which those that a wrong clock used up are found again."""
    planned: datetime | None = field(default=None, compare=False)
    """This occurrence before any journey moved it, with the offset of its zone."""
    set_at: float = field(default=0, compare=False)
    phrase: dict[str, dict[str, str]] | None = field(default=None, compare=False)
    """When and in which words it was asked for, to be recalculated if the clock was wrong then."""

    @classmethod
    def once(cls, moment: datetime) -> "Schedule":
        return cls(moment.astimezone(UTC).replace(tzinfo=None), "UTC")

    @classmethod
    def from_json(cls, stored: str) -> "Schedule":
        values = json.loads(stored)
        times = filter(values.get, ("wall", "began", "planned"))
        return cls(**values | {name: datetime.fromisoformat(values[name]) for name in times})

    def as_json(self) -> str:
        return json.dumps(asdict(self), default=datetime.isoformat)

    @property
    def due(self) -> datetime:
        """A time that the clocks skip comes an hour later, and one that they repeat comes the first time."""
        return self.wall.replace(tzinfo=ZoneInfo(self.zone)).astimezone(UTC)

    def moved_to(self, zone: ZoneInfo) -> "Schedule":
        """The same date stays owed, unless that puts a daily pill over half a day early or late."""
        if not self.follows_owner or zone.key == self.zone:
            return self
        planned = self.planned or self.wall.replace(tzinfo=ZoneInfo(self.zone))
        wall = planned.replace(tzinfo=None)
        nearest = wall + DAY * round((planned.astimezone(UTC) - wall.replace(tzinfo=zone)) / DAY)
        is_under_way = self.began or planned.timestamp() - self.set_at <= DAY.total_seconds()
        if is_under_way and self.rule and nearest != wall:
            walls = rrulestr(_UNTIL.sub("", self.rule), dtstart=wall - DAY)
            wall = nearest if all(each in walls for each in (wall - DAY, wall, nearest)) else wall
        return replace(self._with_end_moved(wall - self.wall), wall=wall, zone=zone.key, planned=planned)

    def _with_end_moved(self, by: timedelta) -> "Schedule":
        """A course "for 10 days" keeps its ten doses. An end that was given as a date stays."""
        until, end = _UNTIL.search(self.rule or ""), (self.phrase or {}).get("end", {})
        if not until or end.keys().isdisjoint(("span", "one", "times")):
            return self
        last = datetime.fromisoformat(until[1])
        old, new = (long_date(each, weekday=False) for each in (last, last + by))
        rule = _UNTIL.sub(f";UNTIL={last + by:%Y%m%dT%H%M%S}", until.string)
        return replace(self, rule=rule, wording=self.wording.replace(old, new))

    def occurrences(self) -> Iterator["Schedule"]:
        walls = rrulestr(self.rule, dtstart=self.wall) if self.rule else [self.wall]
        last = None
        for each in (replace(self, wall=wall, planned=None) for wall in walls):
            # On the night that skips an hour, 02:00 and 03:00 are one moment.
            if last is None or each.due > last:
                last = each.due
                yield each

    def after(self, moment: datetime) -> "Schedule | None":
        return next((each for each in self.occurrences() if each.due > moment), None)
