"""No two watches measure alike, so a figure is only ever compared with those of the same watch."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from itertools import groupby

from services.health.readings import Days

MIN_DAYS_WORN = 7
"""A shorter spell only fills a gap."""

type Watch = tuple[str, int]
"""The maker, and how many changes of watch the owner had announced by then."""
type ByWatch = Mapping[str, Mapping[date, Mapping[Watch, float]]]
"""By metric and day, oldest first. Of a day's watches, the first is the one that counts."""


def of_latest_watch(figures: ByWatch) -> Days:
    """Of each metric, the values from the watch that gave its last one."""
    days: defaultdict[date, dict[str, float]] = defaultdict(dict)
    for name, values in figures.items():
        watch = next(iter(values[max(values)]))
        for day, by_watch in values.items():
            if watch in by_watch:
                days[day][name] = by_watch[watch]
    return dict(sorted(days.items()))


def first_days(figures: ByWatch) -> set[date]:
    """On which some metric began to come from another watch."""
    changes = set()
    for values in figures.values():
        spells = [(watch, [*days]) for watch, days in groupby(values, lambda day: next(iter(values[day])))]  # noqa: B023
        worn: list[Watch] = []
        for place, (watch, days) in enumerate(spells, 1):
            is_new = place == len(spells) and all(watch != other for other, _ in spells[:-1])
            if len(days) >= MIN_DAYS_WORN or is_new:
                if worn and watch != worn[-1]:
                    changes.add(days[0])
                worn.append(watch)
    return changes
