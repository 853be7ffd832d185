"""An experiment as it is fixed before its first day."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from statistics import fmean

from services.core import Period, Trust
from services.health.metrics import Metric

MIN_PAIRS, MAX_DAYS = 6, 84
MIN_PAIRS_FOR_A_RESULT = 3
USUAL_BLOCK_DAYS, MAX_BLOCK_DAYS = 2, 7


@dataclass(frozen=True)
class Experiment:
    id: int
    trust: Trust
    change: str
    metric: Metric
    first_day: date
    block_days: int
    schedule: tuple[bool, ...]
    """For each day, whether it has the change."""
    detectable: float
    next_day: bool = False
    """A day is judged by the next day's figure. A night carries the next date anyway."""

    @property
    def period(self) -> Period:
        return Period(self.first_day, self.first_day + timedelta(days=len(self.schedule) - 1))

    @property
    def plan(self) -> dict[date, bool]:
        return dict(zip(self.period.days(), self.schedule, strict=True))

    @property
    def outcome_period(self) -> Period:
        return Period.ending(
            self.period.last + timedelta(days=self.metric.night or self.next_day), len(self.schedule)
        )


def worth_finding(metric: Metric) -> float:
    """The difference that an experiment is sized for, unless the owner names one."""
    return 1.5 * metric.noise


def least_step(metric: Metric, block_days: int) -> float:
    """What one day's answer can change in a block's average."""
    return (metric.kind != "figure") / block_days


def draw_schedule(pairs: int, block_days: int, random: Random) -> tuple[bool, ...]:
    blocks = (changed for _ in range(pairs) for changed in random.sample((True, False), 2))
    return tuple(changed for changed in blocks for _ in range(block_days))


def block_difference(pair: Sequence[float | None]) -> float | None:
    """The first block's average minus the second's. None if either has no figure."""
    half = len(pair) // 2
    first, second = ([value for value in block if value is not None] for block in (pair[:half], pair[half:]))
    return fmean(first) - fmean(second) if first and second else None


def pair_differences(
    schedule: Sequence[bool], outcomes: Sequence[float | None], block_days: int
) -> list[float]:
    """With minus without, for each pair that has figures. Days count as planned, whatever the owner did."""
    return [
        difference if schedule[start] else -difference
        for start in range(0, len(schedule), 2 * block_days)
        if (difference := block_difference(outcomes[start : start + 2 * block_days])) is not None
    ]
