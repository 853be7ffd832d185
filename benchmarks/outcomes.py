"""The insights engine on moods and symptoms whose truth is known.

Run: DAYWARD_TEST_DATA=<folder> python -m benchmarks.outcomes [--size 1] [--seed 2] [SECTION...]
"""

import os
import time
from functools import partial

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from scipy.stats import linregress

from benchmarks.statistics import HABIT_KINDS, main, share
from services.insights.differences import before_and_after
from services.insights.effects import analyse, estimates
from tests.support import felt_lives
from tests.support.felt_lives import bring, felt_life, lower, patient_life, player_life, roles_of
from tests.support.simulated_lives import simulated_life


def sources(bench, diaries=False):
    found = {"simulated": felt_life}
    if bench.test_data:
        found["players"] = partial(player_life, test_data=bench.test_data)
        if diaries:
            found["headache diaries"] = partial(patient_life, test_data=bench.test_data)
    return found.items()


def report_of(life):
    return analyse(life.metrics, life.factors, roles_of(life))


def false_findings(bench):
    """Histories with any finding, of 10 habits and all outcomes with no true effect"""
    for name, make in (*sources(bench, diaries=True), ("simulated, with a watch", felt_lives.watched_life)):
        reports = [report_of(make(chance)) for chance in bench.chances(name, 600)]
        reports = [report for report in reports if report.tests]
        share(name, [bool(report.findings) for report in reports], "at most 5%")
        share("  or any other link", [bool(it.findings or it.tangled or it.same_day) for it in reports])


def plain_regression_finds(life, outcome):
    """For comparison: each habit alone against the next day, with Bonferroni's correction."""
    pairs = life.metrics.assign(dose=life.factors.random.shift(1)).dropna()
    return linregress(pairs.dose, pairs[outcome]).pvalue < 0.05 / len(life.factors.columns)


def power(bench):
    """A habit on a quarter of 180 days is found. It lowers mood half the time, or brings 4 sore days in 10"""
    for name, make in sources(bench):
        for outcome, plant, target in (("mood", lower, "at least 90%"), ("sore", bring, "at least 55%")):
            together, alone, plain = [], [], []
            for chance in bench.chances(f"power {name} {outcome}", 300):
                life = make(chance)
                plant(chance, life, "random")
                for found, metrics in ((together, life.metrics), (alone, life.metrics[[outcome]])):
                    life.metrics = metrics
                    keys = {(one.factor, one.metric, one.lag) for one in report_of(life).findings}
                    found.append(("random", outcome, 1) in keys)
                plain.append(plain_regression_finds(life, outcome))
            share(f"{name}, {outcome} among {len(make(chance).metrics.columns)} outcomes", together, target)
            share(f"{name}, {outcome} alone", alone)
            share(f"{name}, {outcome} alone, by a plain regression", plain)


def coverage(bench):
    """95% intervals that hold the truth, before selection, and true effects cleared with too low a bound"""
    for name, make in sources(bench, diaries=True):
        wrongly_cleared = []
        for outcome, plant in (("mood", lower), ("sore", bring), ("headache", bring)):
            covered = []
            for run, chance in enumerate(bench.chances(f"coverage {name} {outcome}", 600)):
                life, habit = make(chance), HABIT_KINDS[run % 3]
                if outcome not in life.metrics:
                    break
                truth = plant(chance, life, habit, outcome, chance.choice([0, 0.1, 0.2, 0.4]))
                for one in estimates(life.metrics, life.factors, habit, outcome, roles_of(life)):
                    if one.lag == 1:
                        covered.append(one.low <= truth <= one.high)
                        beyond = abs(truth) > max(-one.low, one.high)
                        wrongly_cleared += [beyond and not one.more_days] * bool(truth)
            if covered:
                share(f"{name}, {outcome}", covered, "93-97%")
        share(f"{name}, cleared though beyond the bound", wrongly_cleared, "at most 5%")


def bedtime(bench):
    """In a year, an effect that runs wholly through bedtime"""
    found, explained, covered = [], [], []
    for chance in bench.chances("bedtime", 150):
        life = simulated_life(chance, 365)
        truth = felt_lives.late_coffee(chance, life)
        findings = analyse(life.metrics, life.factors).findings
        key = "late_coffee", "sleep_hours", 1
        hits = [one for one in findings if (one.factor, one.metric, one.lag) == key]
        found.append(bool(hits))
        explained += ["bedtime" in one.through for one in hits]
        covered += [one.low <= truth <= one.high for one in hits]
    share("is found", found, "at least 90%")
    share("is said to run through bedtime", explained)
    share("has the truth in its interval", covered)


def remedies(bench):
    """A useless remedy, under a name that does not give it away"""
    for name, make in sources(bench, diaries=True):
        blamed, credited, helped, harmed = [], [], [], []
        for run, chance in enumerate(bench.chances(f"remedies {name}", 400)):
            life = make(chance)
            outcome = life.metrics.columns[-1 if run % 2 else 0]
            badness = life.metrics[outcome] * (worse := -1 if outcome == "mood" else 1)
            start = felt_lives.worst_moment(chance, badness)
            if step := before_and_after(life.metrics, outcome, start, roles_of(life)).difference:
                helped.append(step.p < 0.05 and step.effect * worse < 0)
                harmed.append(step.p < 0.05 and step.effect * worse > 0)
            felt_lives.take_remedy(chance, life, badness > min(badness.median(), badness.max() - 1))
            findings = report_of(life).findings
            signs = [
                one.effect * worse > 0
                for one in findings
                if (one.factor, one.metric) == ("blue_pill", outcome)
            ]
            blamed.append(True in signs)
            credited.append(False in signs)
        share(f"{name}, taken on bad days: blamed", blamed, "at most 5%")
        share(f"{name}, taken on bad days: credited", credited, "at most 5%")
        share(f"{name}, started at the worst: blamed", harmed, "at most 5%")
        share(f"{name}, started at the worst: credited", helped, "at most 5%")


def real_remedies(bench):
    """A remedy that is started at the worst, and raises mood by a point from then on"""
    for name, make in sources(bench):
        found, covered = [], []
        for chance in bench.chances(f"real remedies {name}", 400):
            life = make(chance)
            start = felt_lives.worst_moment(chance, -life.metrics.mood)
            life.metrics.loc[start.toordinal() :, "mood"] += 1
            if step := before_and_after(life.metrics, "mood", start, roles_of(life)).difference:
                found.append(step.low > 0)
                covered.append(step.low <= 1 <= step.high)
        share(f"{name}, credited", found)
        share(f"{name}, the interval holds the truth", covered)


def speed(bench):
    """Speed"""
    life = felt_lives.watched_life(chance := np.random.default_rng(0), 1826, habit_count=50)
    lower(chance, life, "random")
    life.plant("random", "sleep_hours", 1, -0.5)
    start = time.process_time()
    report_of(life)
    print(f"  Five years, 50 factors, 4 metrics, 4 outcomes: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    main(false_findings, power, coverage, bedtime, remedies, real_remedies, speed)
