"""When the lack of a record means "no", and when it means "unknown"."""

from collections.abc import Collection, Iterator
from datetime import date
from functools import cache
from itertools import pairwise

USUAL_GAPS = 10
MIN_PAUSE_DAYS, MAX_PAUSE_DAYS = 14, 90
_day = cache(date.fromordinal)
"""So that all factors share one object for each day."""


def tracked_days(recorded: Collection[date], until: date) -> Iterator[date]:
    """The days between records, and after the last one, on which the owner was still tracking this.

    A gap far longer than their usual one is left out whole: they may have stopped doing it, or only stopped
    writing it down. Calling that "no" would compare one season of their life with another.
    """
    days = sorted(day.toordinal() for day in recorded)
    if not days:
        return
    usual_gap = (days[-1] - days[0]) / max(len(days) - 1, 1)
    pause = min(max(USUAL_GAPS * usual_gap, MIN_PAUSE_DAYS), MAX_PAUSE_DAYS)
    for before, after in pairwise([*days, until.toordinal() + 1]):
        if after - before - 1 <= pause:
            yield from map(_day, range(before + 1, after))
