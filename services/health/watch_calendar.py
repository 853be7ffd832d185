"""Dates and times as the watch saw them. Its midnights reveal its zone, at home and abroad."""

from bisect import bisect_right
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta

from services.core import Clock

_DAY = timedelta(days=1)


def date_starting(midnight: datetime, clock: Clock) -> date:
    at_home = clock.local(midnight)
    if at_home.time() == time(0):
        return at_home.date()
    # Right in every zone from Hawaii to the Chatham Islands, however far that is from home.
    return (midnight + timedelta(hours=13, minutes=45)).date()


class WatchCalendar:
    def __init__(self, clock: Clock, midnights: Mapping[date, datetime]) -> None:
        self._clock, self._starts = clock, midnights
        self._dates = sorted(midnights)
        self._abroad = {day for day, start in midnights.items() if start != clock.start_of(day)}

    def wall(self, moment: datetime) -> datetime:
        """What the watch showed at that moment, without a zone."""
        later = bisect_right(self._dates, moment, key=self._starts.__getitem__)
        day = self._dates[later - 1] if later else None
        if day is None or self._abroad.isdisjoint((day, day + _DAY)):
            return self._at_home(moment)
        since_midnight = moment - self._starts[day]
        if day + _DAY in self._starts:  # a day of westward travel has more than 24 hours
            since_midnight = min(since_midnight, _DAY - timedelta(seconds=1))
        return datetime.combine(day, time(0)) + since_midnight

    def date_of(self, moment: datetime) -> date:
        return self.wall(moment).date()

    def bedtime(self, asleep: datetime, woke: datetime) -> datetime:
        """On the clock of the place where the night was spent, also after a day of travel."""
        morning = self.wall(woke)
        return self._at_home(asleep) if morning == self._at_home(woke) else morning - (woke - asleep)

    def shift(self, day: date) -> float | None:
        """Hours gained (east) or lost (west) during the day, summer time aside."""
        start, end = self._starts.get(day), self._starts.get(day + _DAY)
        if start is None or end is None:
            return None
        home = self._clock.zone(start)
        at_home = end.astimezone(home).replace(tzinfo=UTC) - start.astimezone(home).replace(tzinfo=UTC)
        return 0 if end - start == _DAY else (_DAY - at_home) / timedelta(hours=1)

    def _at_home(self, moment: datetime) -> datetime:
        return self._clock.local(moment).replace(tzinfo=None)
