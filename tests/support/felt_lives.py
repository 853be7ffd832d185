"""Histories of how people feel: simulated ratings and symptoms, or real ones, with invented habits."""

from datetime import date
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from services.factors.outcomes import as_outcome
from services.health.metrics import METRICS
from services.insights.tables import Roles
from tests.support.simulated_lives import FIRST_DAY, Life, habit, habits, simulated_life, wander

RATINGS = ["mood", "fatigue", "stress", "readiness"]


def roles_of(life, names=None):
    names = names or [name for name in life.metrics if name in RATINGS or name not in METRICS]
    return Roles({name: as_outcome(name, life.metrics[name].dropna().tolist()) for name in names})


def spells(chance, days):
    """How the person is underneath, with unit variance: a memory of days, a drift and a weekly round."""
    level = wander(chance, days, chance.uniform(0.2, 0.75)) + chance.uniform(0, 0.8) * wander(
        chance, days, 0.97
    )
    level += chance.uniform(0, 0.4) * chance.normal(size=7)[np.arange(days) % 7]
    return (level - level.mean()) / level.std()


def rating(chance, level):
    """From 1 to 5. Some people give the same answer on nine days in ten."""
    return (chance.uniform(3, 3.8) + chance.uniform(0.25, 0.8) * level).round().clip(1, 5)


def felt_life(chance, days=180):
    """Two ratings, a common complaint and a rare one, with a fifth of the days unanswered."""
    form = spells(chance, days)
    mood, energy, sore, headache = (0.9 * spells(chance, days) + 0.44 * form for _ in range(4))
    table = pd.DataFrame(
        {
            "mood": rating(chance, mood),
            "energy": rating(chance, energy),
            "sore": sore < ndtri(chance.uniform(0.08, 0.5)),
            "headache": headache < ndtri(chance.uniform(0.03, 0.15)),
        },
        FIRST_DAY + np.arange(days),
        dtype=float,
    )
    table[(chance.random(days) < 0.12) | (habit(chance, days, 0.08, stickiness=0.8) > 0)] = np.nan
    return Life(table, habits(chance, days))


def watched_life(chance, days=180, habit_count=10):
    """The same, with four figures of a watch that have no bearing on them."""
    life = simulated_life(chance, days, habit_count, metric_count=4)
    life.metrics = life.metrics.join(felt_life(chance, days).metrics)
    return life


@cache
def players(test_data):
    rows = pd.read_csv(test_data / "soccermon" / "daily.csv")
    rows.index = [date.fromisoformat(day).toordinal() for day in rows.date]
    rows["sore"] = (rows.soreness <= 2).astype(float).mask(rows.soreness.isna())
    return [player[[*RATINGS, "sore"]] for _, player in rows.groupby("person")]


def player_life(chance, test_data, days=180, among=slice(None)):
    """Some days in a row of one SoccerMon player, of which 7 in 10 or more have answers."""
    while True:
        chosen = players(test_data)[among]
        player = chosen[chance.integers(len(chosen))]
        first = chance.choice(player.index)
        first -= (first - 1) % 7
        table = player.reindex(range(first, first + days))
        if table.mood.count() >= 0.7 * days:
            table.index = FIRST_DAY + np.arange(days)
            return Life(table, habits(chance, days))


@cache
def patients(test_data):
    rows = pd.read_csv(test_data / "migraine" / "daily.csv").drop_duplicates(["person", "day"])
    diaries = [patient.set_index("day")[["headache"]] for _, patient in rows.groupby("person")]
    return [diary.sort_index() for diary in diaries if len(diary) >= 28]


def patient_life(chance, test_data):
    """One headache diary of four weeks or more, as recorded."""
    diary = patients(test_data)[chance.integers(len(patients(test_data)))]
    table = diary.reindex(range(diary.index[0], diary.index[-1] + 1)).astype(float)
    table.index = FIRST_DAY + np.arange(len(table))
    return Life(table, habits(chance, len(table)))


def _struck(chance, life, factor, share):
    return (life.factors[factor].shift(1) > 0) & (chance.random(len(life.factors)) < share)


def lower(chance, life, factor, outcome="mood", share=0.5):
    """By a point on the next day, so often. Returns the true effect."""
    before = life.metrics[outcome]
    life.metrics[outcome] = (before - _struck(chance, life, factor, share)).clip(lower=1)
    return -share * (before.dropna() > 1).mean()


def bring(chance, life, factor, outcome="sore", share=0.4):
    """A yes on the next day, so often. Returns the true change in probability."""
    before = life.metrics[outcome]
    life.metrics[outcome] = before.mask(_struck(chance, life, factor, share) & before.notna(), 1)
    return share * (1 - before.mean())


def take_remedy(chance, life, bad_days):
    """A useless one. It is taken on bad days, most of all on those of a spell that will go on."""
    bad = bad_days.to_numpy()
    odds = np.where(bad, np.where(np.roll(bad, -1), chance.uniform(0.6, 0.95), 0.6), 0.03)
    life.factors["blue_pill"] = (chance.random(len(bad)) < odds).astype(float)


def worst_moment(chance, badness):
    """A day in the middle of the history that follows its worst 3 to 21 days there."""
    spell = badness.rolling(int(chance.choice([3, 7, 14, 21])), min_periods=2).mean()
    return date.fromordinal(int(spell.iloc[len(spell) // 3 : -len(spell) // 6].idxmax()) + 1)


def late_coffee(chance, life):
    """It delays bedtime by 45 minutes, and the alarm is fixed. Returns the true effect on sleep."""
    days = len(life.factors)
    life.factors = life.factors.rename(columns={"random": "late_coffee"})
    later = 0.75 * life.factors.late_coffee + 0.6 * wander(chance, days, 0.3)
    life.factors["bedtime"] = 23 + later
    life.metrics["sleep_hours"] = 7.5 + 0.5 * (life.metrics.sleep_hours - 7.2) - later.shift(1)
    return -0.75
