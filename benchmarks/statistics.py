"""False findings, power, coverage and speed of the insights engine, on histories whose truth is known.

Run: DAYWARD_TEST_DATA=<folder> python -m benchmarks.statistics [--size 1] [--seed 2] [SECTION...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import zlib
from datetime import date, timedelta
from functools import partial
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np

from services.core import Period
from services.insights.differences import compare_periods
from services.insights.effects import analyse, estimates
from services.insights.results import FIRM_P, MIN_DAYS
from services.insights.unusual import unusual_night
from tests.support.simulated_lives import FIRST_DAY, real_life, simulated_life

HABIT_KINDS = ("random", "weekend", "streak")
DAYWARD = Path(sys.executable).with_name("dayward")


class Bench:
    def __init__(self, size, seed):
        self._size, self._seed = size, seed
        self.sources = {"simulated": simulated_life}
        self.test_data = Path(folder) if (folder := os.environ.get("DAYWARD_TEST_DATA")) else None
        if self.test_data:
            self.sources["real"] = lambda chance, days: real_life(chance, self.test_data, days)
        else:
            print("Real histories are skipped, as DAYWARD_TEST_DATA is not set.")

    def chances(self, name, count):
        stream = zlib.crc32(name.encode())
        return [np.random.default_rng([self._seed, stream, run]) for run in range(round(count * self._size))]


def share(name, outcomes, target=""):
    mean = np.mean(outcomes)
    error = np.sqrt(mean * (1 - mean) / len(outcomes))
    print(f"  {name:<52}{mean:>7.1%} ± {error:.1%} of {len(outcomes):<6}{target}", flush=True)


def plant_one(chance, life, habit):
    """0.8 standard deviations, a day later, on any metric and in either direction."""
    metric = str(chance.choice(life.metrics.columns))
    return metric, life.plant(habit, metric, 1, chance.choice([-0.8, 0.8]))


def false_findings(bench):
    """Histories with any finding, of 10 habits and 5 metrics with no true effect"""
    makers = {f"{name}, 180 days": partial(make, days=180) for name, make in bench.sources.items()}
    makers["simulated, 90 days"] = partial(simulated_life, days=90)
    if bench.test_data:
        makers["real, one person as recorded"] = partial(real_life, test_data=bench.test_data)
    for name, make in makers.items():
        lives = map(make, bench.chances(name, 400))
        share(name, [bool(analyse(life.metrics, life.factors).findings) for life in lives], "at most 5%")


def power(bench):
    """An effect of 0.8 SD from a habit on a quarter of 180 days is found, at its lag"""
    for name, make in bench.sources.items():
        stray = []
        for habit in HABIT_KINDS:
            found = []
            for chance in bench.chances(f"power {name} {habit}", 300 if habit == "random" else 150):
                life = make(chance, 180)
                truth = habit, plant_one(chance, life, habit)[0], 1
                keys = {
                    (one.factor, one.metric, one.lag) for one in analyse(life.metrics, life.factors).findings
                }
                found.append(truth in keys)
                stray.append(bool(keys - {truth}))
            share(f"{name}, {habit} habit", found, "at least 85%")
        share(f"{name}, some other finding beside it", stray)


def coverage(bench):
    """95% intervals that hold the truth, before selection"""
    for name, make in bench.sources.items():
        covered, ratios, alike = [], [], []
        for run, chance in enumerate(bench.chances(f"coverage {name}", 900)):
            life, habit = make(chance, 180), HABIT_KINDS[run % 3]
            if run % 2:
                first = date.fromordinal(FIRST_DAY + int(chance.integers(70)))
                periods = (Period.ending(first + timedelta(days=later), 10) for later in (10, 100))
                compared = compare_periods(life.metrics.sample(axis=1, random_state=chance), *periods)
                alike += [one.difference.p > 0.05 for one in compared if one.difference]
            metric, truth = plant_one(chance, life, habit)
            life.forget(chance, chance.choice([0, 0.2]))
            for one in estimates(life.metrics, life.factors, habit, metric):
                if one.lag == 1:
                    covered.append(one.low <= truth <= one.high)
                    ratios.append(one.effect / truth)
        share(f"{name}, effects (mean {np.mean(ratios):.3f} of the truth)", covered, "93-97%")
        share(f"{name}, two periods of 10 days", alike)


def nightly(bench):
    """A year of nightly runs with no true effect"""
    for name, make in bench.sources.items():
        told, listed, unusual = [], [], []
        for chance in bench.chances(f"nightly {name}", 100):
            life, seen, days = make(chance, 365), [], MIN_DAYS
            while days <= 365:
                so_far = life.first(days)
                report = analyse(so_far.metrics, so_far.factors)
                seen += report.findings
                # Nights on which every test is far from the bar are skipped, to save time.
                days += 1 if report.closest < 10 * FIRM_P else 3 if report.closest < 40 * FIRM_P else 6
            told.append(len({(one.factor, one.metric, one.effect > 0) for one in seen if one.firm}))
            listed.append(len({(one.factor, one.metric, one.effect > 0) for one in seen}))
            nights = chance.choice(life.metrics.index[60:], 60, replace=False)
            unusual += [bool(unusual_night(life.metrics, date.fromordinal(night))) for night in nights]
        error = np.std(told) / np.sqrt(len(told))
        print(
            f"  {name}: {np.mean(told):.2f} ± {error:.2f} false findings announced (at most 0.25),"
            f" {np.mean(listed):.2f} ever listed, in {len(told)} lives"
        )
        share(f"{name}, nights called unusual, before the cooldown", unusual)


def timed(*arguments):
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        done = subprocess.run(
            [DAYWARD, *arguments], env=os.environ | {"DAYWARD_HOME": home}, capture_output=True, check=True
        )
        return time.perf_counter() - start, done.stdout.decode()


def speed(bench):
    """Speed"""
    chance = np.random.default_rng(0)
    life = simulated_life(chance, 1826, habit_count=50, metric_count=7)
    for habit, metric in zip(life.factors.columns[:14], [*life.metrics.columns] * 2, strict=True):
        life.plant(habit, metric, 1, 0.4)
    life.forget(chance, 0.1)
    start, cpu = time.perf_counter(), time.process_time()
    analyse(life.metrics, life.factors)
    print(
        f"  Five years, 50 factors, 7 metrics, 14 effects: {time.perf_counter() - start:.2f} s (under 2 s),"
        f" {time.process_time() - cpu:.2f} s of CPU"
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.csv") for number in range(101)]
        for path in paths:
            path.write_text((life if path is paths[0] else simulated_life(chance)).table())
        print(f"  The same as a CSV, through `dayward insights`: {timed('insights', paths[0])[0]:.2f} s")
        print(f"  100 files of 180 days in one call: {timed('insights', '--json', *paths[1:])[0]:.2f} s")


def demo(bench):
    """The demo"""
    seconds, printed = timed("demo")
    [line] = [line for line in printed.splitlines() if line.startswith("Found")]
    print(f"  {line} False findings: {printed.count('Not planted')}. ({seconds:.1f} s)")


def main(*runs):
    sections = {run.__name__: run for run in runs}
    parser = argparse.ArgumentParser()
    parser.add_argument("sections", nargs="*", choices=list(sections))
    parser.add_argument("--size", type=float, default=1, help="multiplies the number of histories")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    bench = Bench(options.size, options.seed)
    for section in map(sections.get, options.sections or sections):
        print(section.__doc__)
        section(bench)


if __name__ == "__main__":
    main(false_findings, power, coverage, nightly, speed, demo)
