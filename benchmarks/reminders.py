"""Simulated years of reminders, and how soon a real bot sends one that the terminal has set.

Run: python -m benchmarks.reminders
"""

import asyncio
import tempfile
from collections import Counter
from pathlib import Path

from tests.reminders.live import delays_from_the_terminal
from tests.reminders.year import simulate

YEARS, LIVE_REMINDERS = 10, 10


def verdict(met):
    return "met" if met else "MISSED"


def main():
    counts = Counter()
    for seed in range(YEARS):
        with tempfile.TemporaryDirectory() as folder:
            counts.update(asyncio.run(simulate(Path(folder), seed)))
    print(
        f"{YEARS} years, each with both clock changes, two journeys and random downtime: "
        f"{counts['occurrences']} occurrences, {counts['in_downtime']} of them in downtime"
    )
    for name, fault in {
        "missed": "missed",
        "doubled": "doubled",
        "mistimed": "on the wrong day or at the wrong time",
        "wrongly_marked": "wrongly marked as late or on time",
    }.items():
        print(f"  {fault}: {counts[name]} (target: 0, {verdict(not counts[name])})")
    with tempfile.TemporaryDirectory() as folder:
        delays = delays_from_the_terminal(Path(folder), LIVE_REMINDERS)
    print(
        f"Due time to Telegram, {len(delays)} reminders set in the terminal: "
        f"at most {max(delays):.2f} s (target: 2 s, {verdict(max(delays) <= 2)})"
    )


if __name__ == "__main__":
    main()
