"""Apple Health's spans of sleep as nights. They may overlap, lie inside each other, or leave gaps."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, timedelta
from heapq import heappop, heappush
from itertools import chain, pairwise
from typing import NamedTuple

from services.health.readings import is_nap

AWAKE, UNSTAGED = "Awake", "Asleep"
STAGES = {"AsleepDeep": "deep_sleep_hours", "AsleepCore": "light_sleep_hours", "AsleepREM": "rem_sleep_hours"}
MAX_BREAK, MAX_BREAK_AT_NIGHT = timedelta(hours=2), timedelta(hours=5)
_NIGHT_HOURS = {22, 23, *range(8)}
_HOUR = timedelta(hours=1)


class SleepSpan(NamedTuple):
    start: datetime
    end: datetime
    stage: str
    zone: str = ""
    """Where it was recorded, if the record says so."""


type Sleep = list[SleepSpan]
"""In order and without overlaps. It starts and ends asleep."""
type WallClock = Callable[[datetime, str], datetime]


def nights_of(sources: Iterable[list[SleepSpan]], wall: WallClock) -> dict[date, Sleep]:
    """For each date of waking, the longest sleep. Where sources overlap, the best one counts alone."""
    kept: list[Sleep] = []
    sleeps = [sleep for spans in sources for sleep in _sleeps(_flattened(spans), wall)]
    for sleep in sorted(sleeps, key=_worth, reverse=True):
        place = bisect(kept, sleep[0].start, key=lambda other: other[0].start)
        beside = kept[max(place - 1, 0) : place + 1]
        if not any(it[0].start < sleep[-1].end and sleep[0].start < it[-1].end for it in beside):
            kept.insert(place, sleep)
    nights = {}
    for sleep in sorted(_sleeps(chain(*kept), wall), key=_worth):
        woke = wall(sleep[-1].end, zone_of(sleep[::-1]))
        if not is_nap(night_figures(sleep)["sleep_hours"] * 3600, woke):
            nights[woke.date()] = sleep
    return nights


def zone_of(sleep: Sleep) -> str:
    return next((span.zone for span in sleep if span.zone), "")


def night_figures(sleep: Sleep) -> dict[str, float]:
    hours: defaultdict[str, float] = defaultdict(float)
    for span in sleep:
        hours[span.stage] += (span.end - span.start) / _HOUR
    awake = hours.pop(AWAKE, 0)
    figures = {"sleep_hours": sum(hours.values())}
    if hours.keys() & STAGES.keys():
        figures |= {name: hours[stage] for stage, name in STAGES.items()} | {"awake_hours": awake}
    return {name: round(value, 4) for name, value in figures.items()}


def _worth(sleep: Sleep) -> float:
    """Stages count, but a watch that ran flat after an hour does not outrank an app with the whole night."""
    figures = night_figures(sleep)
    return figures["sleep_hours"] * (1.5 if len(figures) > 1 else 1)


def _flattened(spans: list[SleepSpan]) -> Iterator[SleepSpan]:
    """One source's. Some apps write the whole night, and its stages on top: the innermost span counts."""
    waiting = sorted(set(spans), reverse=True)
    running: list[tuple[bool, timedelta, bool, SleepSpan]] = []
    for start, end in pairwise(sorted({moment for span in waiting for moment in span[:2]})):
        while waiting and waiting[-1].start <= start:
            span = waiting.pop()
            is_vague = span.stage != AWAKE and span.stage not in STAGES
            heappush(running, (is_vague, span.end - span.start, span.stage == "AsleepCore", span))
        while running and running[0][-1].end <= start:
            heappop(running)
        if running:
            yield SleepSpan(start, end, *running[0][-1][2:])


def _sleeps(spans: Iterable[SleepSpan], wall: WallClock) -> list[Sleep]:
    sleeps: list[Sleep] = []
    awake: list[SleepSpan] = []
    for span in spans:
        if span.stage == AWAKE:
            awake.append(span)
            continue
        if sleeps and _is_break(sleeps[-1][-1], awake, span, wall):
            sleeps[-1] += [*awake, span]
        else:
            sleeps.append([span])
        awake = []
    return sleeps


def _is_break(before: SleepSpan, awake: list[SleepSpan], after: SleepSpan, wall: WallClock) -> bool:
    """Whether the same sleep goes on: soon, or still in the night, or after lying awake on record."""
    gap = after.start - before.end
    if gap <= MAX_BREAK or gap > MAX_BREAK_AT_NIGHT:
        return gap <= MAX_BREAK
    zone = zone_of([before, after])
    at_night = {wall(before.end, zone).hour, wall(after.start, zone).hour} <= _NIGHT_HOURS
    return at_night or sum((span.end - span.start for span in awake), timedelta(0)) > 0.75 * gap
