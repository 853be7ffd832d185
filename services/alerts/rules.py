"""The alert rules: pure functions that compare the latest figures with the owner's own recent weeks.

Each threshold has two parts. Counted in the owner's spread, it keeps noise from firing; in real units, it
keeps a very steady owner from hearing of trifles.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from math import sqrt
from statistics import fmean, median

from services.core.wording import clock_span, describe_list, describe_span, weekday_name
from services.health.baseline import BASELINE_DAYS
from services.health.history import DaysView
from services.health.metrics import METRICS

DAYS_READ = 90
MIN_BASELINE_DAYS = 14
HIGH_STRESS = 60
STRESS_IS_NEWS_FOR = timedelta(hours=2)
SILENT_AFTER, SILENCE_IS_NEWS_FOR = timedelta(hours=36), timedelta(days=14)
CALM_DAYS = 4
"""An episode is over once its rule has not held for this many days."""

HRV, RESTING_HR, SLEEP, STRESS = (METRICS[name] for name in ("hrv", "resting_hr", "sleep_hours", "stress"))


class Priority(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True)
class RuleInputs:
    now: datetime
    """In the owner's zone, as are the other times here."""
    days: DaysView
    stress_hours: Mapping[datetime, float] = field(default_factory=dict)
    """Average stress at rest, by the hour's end."""
    watch_synced_at: datetime | None = None
    """Only from a live source that has just answered."""


@dataclass(frozen=True)
class Signal:
    day: date
    priority: Priority
    reason: str


@dataclass(frozen=True)
class AlertRule:
    name: str
    title: str
    test: Callable[[RuleInputs], Signal | None]


@dataclass(frozen=True)
class MetricRun:
    """A metric's latest days, and what was usual before them."""

    last_day: date
    values: list[float]
    usual: float
    spread: float
    """How much an average of so many days varies, so that ordinary streaks are allowed for."""

    @property
    def change(self) -> float:
        return fmean(self.values) - self.usual


def starts_episode(signal: Signal, last_seen: date | None) -> bool:
    return last_seen is None or (signal.day - last_seen).days > CALM_DAYS


def hrv_falling(readings: RuleInputs) -> Signal | None:
    run = _latest_run(readings, HRV.name, 3)
    if not run:
        return None
    far = max(0.1 * run.usual, 2.4 * run.spread)
    stays_low = -run.change >= far and run.usual - run.values[-1] >= far / 2
    keeps_falling = run.values == sorted(run.values, reverse=True) and run.usual - run.values[-1] >= 1.6 * far
    # One very low night must not carry two ordinary ones.
    all_down = max(run.values) < run.usual and run.usual - median(run.values) >= far / 2
    if not all_down or not (stays_low or keeps_falling):
        return None
    reason = (
        f"Your HRV has been down for three nights: {describe_list(map(HRV.number, run.values))} ms, "
        f"against your usual {HRV.format(run.usual)}. An easy day and an early night may help."
    )
    return Signal(run.last_day, Priority.HIGH if -run.change >= 0.3 * run.usual else Priority.MEDIUM, reason)


def resting_hr_up(readings: RuleInputs) -> Signal | None:
    for days, beats, spreads in ((2, 4, 2.8), (1, 10, 4.5)):
        run = _latest_run(readings, RESTING_HR.name, days)
        # Twice the smallest rise is worth knowing of, however much this heart has wandered before.
        if (
            run
            and min(run.values) - run.usual >= beats
            and run.change >= min(spreads * run.spread, 2 * beats)
        ):
            when = "on the last two days" if days == 2 else _when(run.last_day, readings)
            reason = (
                f"Your resting heart rate was {describe_list(map(RESTING_HR.number, run.values))} bpm "
                f"{when}, against your usual {RESTING_HR.format(run.usual)}. "
                "Hard training, alcohol or an infection can do this."
            )
            return Signal(run.last_day, Priority.HIGH if run.change >= 8 else Priority.MEDIUM, reason)
    return None


def sleep_debt(readings: RuleInputs) -> Signal | None:
    for nights, fewest, hours in ((3, 3, 4.5), (7, 5, 7)):
        run = _latest_run(readings, SLEEP.name, nights, fewest)
        # One bad night is not a run of short ones, and a good last night means that recovery has begun.
        if not run or max(median(run.values), run.values[-1]) > run.usual - SLEEP.noise:
            continue
        count = len(run.values)
        debt = -run.change * count
        if debt >= max(hours, 2.8 * run.spread * count):
            reason = (
                f"You are {SLEEP.format(debt)} short over your last {count} recorded nights: "
                f"{SLEEP.format(fmean(run.values))} a night, against your usual {SLEEP.format(run.usual)}."
            )
            return Signal(run.last_day, Priority.HIGH if debt >= 8 else Priority.MEDIUM, reason)
    return None


def stress_spike(readings: RuleInputs) -> Signal | None:
    return _stressful_hour(readings) or _stressful_day(readings)


def watch_silent(readings: RuleInputs) -> Signal | None:
    synced = readings.watch_synced_at
    if not synced or not SILENT_AFTER <= readings.now - synced <= SILENCE_IS_NEWS_FOR:
        return None
    reason = (
        f"Your watch last synced {describe_span(readings.now - synced)} ago, on {weekday_name(synced)} "
        f"at {synced:%H:%M}. Check that it is charged, and open Garmin Connect on your phone."
    )
    return Signal(readings.now.date(), Priority.LOW, reason)


def recent_high_stress(hours: Mapping[datetime, float], now: datetime) -> list[datetime]:
    return [end for end, level in hours.items() if level >= HIGH_STRESS and now - end <= STRESS_IS_NEWS_FOR]


def _stressful_hour(readings: RuleInputs) -> Signal | None:
    """Compared with each earlier day's worst hour, as every day has one."""
    hours, today = readings.stress_hours, readings.now.date()
    peaks: dict[date, float] = {}
    for end, level in hours.items():
        if end.date() < today:
            peaks[end.date()] = max(level, peaks.get(end.date(), 0))
    recent = recent_high_stress(hours, readings.now)
    if not recent or len(peaks) < MIN_BASELINE_DAYS:
        return None
    end = max(recent, key=lambda end: hours[end])
    usual, spread = median(peaks.values()), _spread(list(peaks.values()))
    if hours[end] - usual < max(20, 4 * spread):
        return None
    start = (end.astimezone(UTC) - timedelta(hours=1)).astimezone(end.tzinfo)
    reason = (
        f"Your stress averaged {hours[end]:.0f} from {clock_span(start, end, ' to ')}, with "
        f"no workout recorded. Your day's highest hour is usually {usual:.0f}. Time for a short break?"
    )
    return Signal(today, Priority.MEDIUM, reason)


def _stressful_day(readings: RuleInputs) -> Signal | None:
    run = _latest_run(readings, STRESS.name, 1)
    if not run or run.change < max(15, 3.8 * run.spread):
        return None
    reason = (
        f"Your stress averaged {run.values[0]:.0f} {_when(run.last_day, readings)}, "
        f"against your usual {run.usual:.0f}."
    )
    return Signal(run.last_day, Priority.MEDIUM, reason)


def _latest_run(readings: RuleInputs, metric: str, days: int, fewest: int | None = None) -> MetricRun | None:
    """None if the run has gaps, ended before yesterday, or has too little to be compared with."""
    today = readings.now.date()
    known = {day: figures[metric] for day, figures in readings.days.items() if metric in figures}
    last = next((day for day in (today, today - timedelta(days=1)) if day in known), None)
    if last is None:
        return None
    back = [known.get(last - timedelta(days=age)) for age in range(DAYS_READ - 1)]

    def known_from(age: int, count: int) -> list[float]:
        return [value for value in back[age : age + count] if value is not None]

    values, baseline = known_from(0, days), known_from(days, BASELINE_DAYS)
    if len(values) < (fewest or days) or len(baseline) < MIN_BASELINE_DAYS:
        return None
    averages = [fmean(run) for age in range(days, len(back)) if (run := known_from(age, days))]
    spread = max(_spread(averages), _spread(known_from(days, DAYS_READ)) / sqrt(len(values)))
    return MetricRun(last, values[::-1], median(baseline), spread)


def _spread(values: list[float]) -> float:
    """A standard deviation, from the mean distance: the median one jumps on whole numbers."""
    usual = median(values)
    return 1.2533 * fmean(abs(value - usual) for value in values)


def _when(day: date, readings: RuleInputs) -> str:
    return "today" if day == readings.now.date() else "yesterday"


RULES = (
    AlertRule("hrv_falling", "HRV is down", hrv_falling),
    AlertRule("resting_hr_up", "Resting heart rate is up", resting_hr_up),
    AlertRule("sleep_debt", "Sleep debt", sleep_debt),
    AlertRule("stress_spike", "Stress spike", stress_spike),
    AlertRule("watch_silent", "The watch stopped syncing", watch_silent),
)
