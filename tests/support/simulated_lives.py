"""Histories whose truth is known: simulated metrics or real ones, with invented habits."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from services.health.metrics import METRICS

FIRST_DAY = date(2026, 1, 5).toordinal()
USUAL = {
    "hrv": (55, 8),
    "sleep_hours": (7.2, 0.8),
    "resting_hr": (54, 3),
    "steps": (12000, 2000),
    "stress": (35, 6),
    "sleep_score": (72, 6),
    "body_battery": (60, 8),
}
"""Each metric's mean and standard deviation."""


@dataclass
class Life:
    metrics: pd.DataFrame
    factors: pd.DataFrame

    def plant(self, factor, metric, lag, deviations, lingering=0.0):
        """Add an effect of so many of the metric's standard deviations, and return it in its unit."""
        effect = deviations * self.metrics[metric].std()
        dose = self.factors[factor].shift(lag).fillna(0).to_numpy()
        self.metrics[metric] += effect * lfilter([1], [1, -lingering], dose)
        return effect

    def first(self, days):
        return replace(self, metrics=self.metrics[:days], factors=self.factors[:days])

    def forget(self, chance, share):
        """Make that share of the factors' values unknown."""
        self.factors = self.factors.mask(chance.random(self.factors.shape) < share)

    def table(self):
        """The daily table, as CSV text."""
        joined = self.metrics.join(self.factors).round(2)
        for name in self.metrics:
            joined[name] = joined[name].clip(METRICS[name].low, METRICS[name].high)
        return joined.round({"steps": 0}).rename(index=date.fromordinal).to_csv(index_label="date")


def habit(chance, days, rate=0.25, stickiness=0.0, weekends=False):
    """With `stickiness`, a day repeats the one before that often. `weekends` favours Friday and Saturday."""
    odds = np.where(np.isin(np.arange(days) % 7, (4, 5)), 2.0, 0.6) * rate if weekends else rate
    fresh = chance.random(days) < odds
    redrawn = np.where(chance.random(days) >= stickiness, np.arange(days), 0)
    return fresh[np.maximum.accumulate(redrawn)].astype(float)


def habits(chance, days, count=10):
    """The first three fall on a quarter of the days: at random, mostly at weekends, and in streaks."""
    kinds = {
        "random": lambda: habit(chance, days),
        "weekend": lambda: habit(chance, days, weekends=True),
        "streak": lambda: habit(chance, days, stickiness=0.5),
        "long_streak": lambda: habit(chance, days, 0.4, stickiness=0.9),
        "rare": lambda: habit(chance, days, 0.06),
        "amount": lambda: chance.poisson(1.5, days) * habit(chance, days, 0.5, 0.3),
        "growing": lambda: habit(chance, days, np.linspace(0.05, 0.6, days)),
        "level": lambda: wander(chance, days, 0.7),
        "frequent": lambda: habit(chance, days, 0.6, stickiness=0.7),
        "rare_weekend": lambda: habit(chance, days, 0.12, weekends=True),
    }
    names = [(f"{name}{index // len(kinds) or ''}", name) for index, name in enumerate([*kinds] * count)]
    return pd.DataFrame({name: kinds[kind]() for name, kind in names[:count]}, FIRST_DAY + np.arange(days))


def wander(chance, days, memory, freedom=100):
    """An autoregression of unit variance; fewer degrees of freedom make its tails heavier."""
    shocks = chance.standard_t(freedom, days + 200) * np.sqrt((1 - 2 / freedom) * (1 - memory**2))
    return lfilter([1], [1, -memory], shocks)[200:]


def simulated_life(chance, days=180, habit_count=10, metric_count=5):
    """Each metric has its own memory, tails, weekend and drift, and all share a form and the gaps."""
    weekend = np.arange(days) % 7 >= 5
    form, metrics = wander(chance, days, 0.5), {}
    for name, (mean, deviation) in list(USUAL.items())[:metric_count]:
        own = wander(chance, days, chance.uniform(0.1, 0.7), chance.choice([3, 5, 8, 100]))
        drift = chance.uniform(0, 0.7) * wander(chance, days, 0.98)
        season = chance.uniform(0, 0.5) * np.sin(np.arange(days) / 58 + chance.uniform(0, 7))
        noise = own * (1 + chance.uniform(0, 0.4) * weekend) + 0.4 * form + drift + season
        noise += chance.uniform(-0.8, 0.8) * weekend
        metrics[name] = mean + deviation * (noise - noise.mean()) / noise.std()
    table = pd.DataFrame(metrics, FIRST_DAY + np.arange(days))
    table[(chance.random(days) < 0.06) | (habit(chance, days, 0.04, stickiness=0.8) > 0)] = np.nan
    return Life(table, habits(chance, days, habit_count))


@cache
def real_people(test_data):
    """The LifeSnaps participants with 40 nights or more, each in whole weeks from a Monday."""
    rows = pd.read_csv(test_data / "lifesnaps" / "daily.csv", low_memory=False)
    figures = {
        "hrv": rows.rmssd,
        "sleep_hours": rows.minutesAsleep / 60,
        "resting_hr": rows.resting_hr,
        "steps": rows.steps,
        "stress": rows.stress_score,
        "sleep_score": rows.sleep_efficiency,
    }
    table = pd.DataFrame(figures).replace(0, np.nan)
    table.index = [date.fromisoformat(day).toordinal() for day in rows.date]
    people = []
    for _, person in table.groupby(rows.id.to_numpy()):
        nights = person.sleep_hours.dropna().index
        if len(nights) >= 40:
            days = range(nights.min() - (nights.min() - 1) % 7, nights.max() + 1 + -nights.max() % 7)
            people.append(person[~person.index.duplicated()].reindex(days))
    return people


def real_life(chance, test_data, days=None):
    """One participant as recorded. Nobody has `days` nights, so for that, several are laid end to end."""
    people = real_people(test_data)
    if days is None:
        table = people[chance.integers(len(people))].copy()
    else:
        columns = {}
        for name, (mean, deviation) in list(USUAL.items())[:5]:
            spans = [people[index][name] for index in chance.permutation(len(people))]
            scaled = [(span - span.mean()) / span.std() for span in spans if span.notna().mean() > 0.7]
            columns[name] = mean + deviation * np.concatenate(scaled)[:days]
        table = pd.DataFrame(columns)
    table.index = FIRST_DAY + np.arange(len(table))
    return Life(table, habits(chance, len(table)))
