"""The product's rules and experiments, replayed on histories whose truth is known."""

from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from random import Random

import numpy as np

from services.alerts.rules import (
    DAYS_READ,
    HIGH_STRESS,
    MIN_BASELINE_DAYS,
    RULES,
    RuleInputs,
    starts_episode,
    stress_spike,
)
from services.experiments import statistics
from services.experiments.design import MIN_PAIRS_FOR_A_RESULT, draw_schedule, pair_differences, worth_finding
from services.health.metrics import METRICS
from tests.support.simulated_lives import wander

ARMED_AFTER = MIN_BASELINE_DAYS + 3


def days_of(table):
    rows = table.to_dict("index").items()
    days = {date.fromordinal(day): {k: v for k, v in row.items() if not np.isnan(v)} for day, row in rows}
    return {day: figures for day, figures in days.items() if figures}


def stress_hours(chance, days):
    """From 08:00 to 22:00: a level for each day, a midday swell, and heavy-tailed swings that last hours."""
    usual, swing = chance.uniform(25, 45), chance.uniform(7, 14)
    hours = {}
    for day, level in zip(days, usual + 5 * wander(chance, len(days), 0.4), strict=True):
        halves = level + 8 * np.sin(np.arange(28) / 9) + swing * wander(chance, 28, 0.7, freedom=5)
        averages = np.convolve(halves.clip(0, 99), [0.5, 0.5], "valid")
        hours[day] = {
            at(day, 9) + index * timedelta(minutes=30): value for index, value in enumerate(averages)
        }
    return hours


def at(day, hour):
    return datetime.combine(day, time(hour), UTC)


def hourly_signals(day, hours):
    high = [end for end, level in hours.get(day, {}).items() if level >= HIGH_STRESS]
    earlier = (hours.get(day - timedelta(age), {}) for age in range(1, 29) if high)
    before = {end: level for each in earlier for end, level in each.items()}
    return (stress_spike(RuleInputs(end, {}, before | {end: hours[day][end]})) for end in high)


def alerts_in(days, hours=None):
    """(day, rule) for each message. On a day without figures, the watch did not sync."""
    last_seen, told, known, synced = {}, [], {}, None
    for ordinal in range(min(days).toordinal(), max(days).toordinal() + 1):
        day = date.fromordinal(ordinal)
        if day in days:
            known[day], synced = days[day], at(day, 20)
            known.pop(day - timedelta(DAYS_READ), None)
        readings = RuleInputs(at(day, 21), known, watch_synced_at=synced)
        signals = [(rule.name, rule.test(readings)) for rule in RULES]
        for name, signal in signals + [("stress_spike", each) for each in hourly_signals(day, hours or {})]:
            if signal:
                if starts_episode(signal, last_seen.get(name)):
                    told.append((day, name))
                last_seen[name] = max(signal.day, last_seen.get(name, date.min))
    return told


def monthly_alerts(histories):
    """By rule, for 30 days with figures, after the first weeks in which the rules are not yet armed."""
    counts, watched = Counter(), 0
    for days, hours in histories:
        armed = sorted(days)[ARMED_AFTER:]
        watched += len(armed)
        counts.update(name for day, name in alerts_in(days, hours) if day >= armed[0])
    return {rule.name: 30 * counts[rule.name] / watched for rule in RULES}


EPISODES = {
    "HRV 2 deviations down for 4 nights": ("hrv_falling", "hrv", 4, lambda spread: -2 * spread),
    "HRV 3 deviations down for 4 nights": ("hrv_falling", "hrv", 4, lambda spread: -3 * spread),
    "resting heart rate 8 bpm up for 3 days": ("resting_hr_up", "resting_hr", 3, lambda spread: 8),
    "2.5 hours less sleep for 4 nights": ("sleep_debt", "sleep_hours", 4, lambda spread: -2.5),
    "a day's stress 30 points up": ("stress_spike", "stress", 1, lambda spread: 30),
}


def catches(chance, table, episode):
    """Whether the planted episode's rule holds during it. None if the history has no room for it."""
    name, metric, length, shift = EPISODES[episode]
    known = table[metric].notna()
    whole = (known.rolling(length).sum() == length) & (known.rolling(28, 1).sum().shift(length) >= 20)
    if not whole.any():
        return None
    last = int(chance.choice(table.index[whole]))
    table = table.loc[last - DAYS_READ : last, [metric]].copy()
    table.loc[last - length + 1 :] += shift(table[metric][:-length].std())
    [rule], days = [rule for rule in RULES if rule.name == name], days_of(table)
    during = (date.fromordinal(last - age) for age in range(length))
    return any(rule.test(RuleInputs(at(day, 21), days)) for day in during)


def experiment_trial(chance, series, planning_days, block_days=2, adherence=1.0):
    """Plan on the first days and run on the rest, with an effect of the size that the plan promises to show.

    Returns whether the interval covers the truth, whether it excludes zero, and the length; or None.
    """
    values = [None if np.isnan(value) else value for value in series]
    sized = statistics.size(values[:planning_days], block_days, worth_finding(METRICS[series.name]))
    if not sized:
        return None
    pairs = min(sized[0], (len(values) - planning_days) // (2 * block_days))
    schedule, effect = draw_schedule(pairs, block_days, Random(int(chance.integers(2**32)))), sized[1]
    outcomes = [
        None if value is None else value + effect * (changed and chance.random() < adherence)
        for changed, value in zip(schedule, values[planning_days:], strict=False)
    ]
    differences = pair_differences(schedule, outcomes, block_days)
    if len(differences) < MIN_PAIRS_FOR_A_RESULT:
        return None
    _, low, high = statistics.estimate(differences)
    return low <= effect * adherence <= high, low > 0, len(schedule)
