"""False alerts, caught episodes, and the intervals of experiments.

Run: DAYWARD_TEST_DATA=<folder> python -m benchmarks.alerts [SEED]
"""

import os
import sys
from pathlib import Path

import numpy as np

from tests.alerts import trials
from tests.support.simulated_lives import real_people, simulated_life

LIVES, EPISODES, EXPERIMENTS = 50, 300, 3000


def verdict(met):
    return "met" if met else "MISSED"


def count_alerts(kind, histories):
    rates = trials.monthly_alerts(histories)
    silences = rates.pop("watch_silent")
    total = sum(rates.values())
    print(f"{kind}: {total:.2f} false alerts a month (target: at most 1, {verdict(total <= 1)})")
    print("  " + ", ".join(f"{name} {rate:.2f}" for name, rate in rates.items()))
    print(f"  besides, {silences:.2f} a month rightly tell of two days or more without any data")


def count_caught(chance, tables):
    for episode in trials.EPISODES:
        runs = (trials.catches(chance, tables[run % len(tables)], episode) for run in range(EPISODES))
        caught = [result for result in runs if result is not None]
        print(f"  caught {np.mean(caught):.0%} of {len(caught)}: {episode}")


def count_covered(kind, chance, tables, planning_days, **design):
    series = [table[name] for table in tables for name in table]
    runs = (
        trials.experiment_trial(chance, series[run % len(series)], planning_days, **design)
        for run in range(EXPERIMENTS)
    )
    covered, shown, days = np.array([result for result in runs if result]).T
    met = verdict(0.93 <= covered.mean() <= 0.97)
    print(
        f"{kind}: {covered.mean():.1%} of {len(covered)} cover the truth (target: 93-97%, {met}); "
        f"{shown.mean():.0%} show the effect; median {np.median(days):.0f} days"
    )


def main(seed=2027):
    chance = np.random.default_rng(seed)
    lives = [simulated_life(chance, 365, habit_count=1).metrics for _ in range(LIVES)]
    stable = [trials.days_of(table) for table in lives]
    count_alerts(f"{LIVES} simulated years", [(days, trials.stress_hours(chance, days)) for days in stable])
    count_caught(chance, lives)
    folder = os.environ.get("DAYWARD_TEST_DATA")
    people = real_people(Path(folder)) if folder else []
    if people:
        histories = [(trials.days_of(table), None) for table in people]
        count_alerts(f"{len(people)} real histories, taken as free of episodes", histories)
        count_caught(chance, people)
    else:
        print("Real histories: skipped, as DAYWARD_TEST_DATA is not set")

    print()
    count_covered("Experiments, simulated", chance, lives, 120)
    count_covered("  7-day blocks", chance, lives, 120, block_days=7)
    count_covered("  plan kept on 70% of days", chance, lives, 120, adherence=0.7)
    if people:
        count_covered("Experiments, real histories (cut short where they end)", chance, people, 21)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
