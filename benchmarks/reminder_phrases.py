"""Labelled phrases through /remind in the real app: python -m benchmarks.reminder_phrases FILE

FILE is a YAML list. Each item has `phrase`, `now` (local time) and `zone`, then either `text` and `times`
(the first three occurrences at most, in local time) or `ambiguous: true`.
"""

import asyncio
import re
import sys
import tempfile
from collections import Counter
from datetime import datetime
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import yaml

from tests.support.driven_time import DrivenTime
from tests.support.in_process import Owner, shown

TARGET_SHARE = 0.9


def words(text):
    return Counter(re.findall(r"\w+", text.casefold()))


async def outcome(owner, case):
    """The verdict, and what the app did."""
    zone = ZoneInfo(case["zone"])
    owner.time.set(datetime.fromisoformat(case["now"]).replace(tzinfo=zone).isoformat())
    answers = await owner.command(f"/remind {case['phrase']}")
    if not (stored := owner.app.reminders.timed()):
        return "rightly asked" if case.get("ambiguous") == "true" else "asked", " ".join(map(shown, answers))
    [reminder] = stored
    owner.app.reminders.close(reminder.id, "deleted")
    times = [
        each.due.astimezone(zone).replace(tzinfo=None) for each in islice(reminder.schedule.occurrences(), 3)
    ]
    did = f"{reminder.text!r} at {', '.join(f'{each:%Y-%m-%d %H:%M}' for each in times)}"
    if case.get("ambiguous") == "true":
        return "guessed", did
    if times != [datetime.fromisoformat(each) for each in case["times"]]:
        return "wrong", did
    if words(case["text"]) - words(reminder.text):
        return "lost words", did
    return "set with further words" if words(reminder.text) - words(case["text"]) else "set", did


async def run(cases):
    counts = Counter()
    for zone in sorted({case["zone"] for case in cases}):
        # In order, so that the clock never goes back.
        own = sorted((case for case in cases if case["zone"] == zone), key=lambda case: case["now"])
        with tempfile.TemporaryDirectory() as folder:
            start = datetime.fromisoformat(own[0]["now"]).replace(tzinfo=ZoneInfo(zone))
            owner = Owner(Path(folder), DrivenTime(start), TIMEZONE=zone)
            for case in own:
                verdict, did = await outcome(owner, case)
                counts[verdict] += 1
                if verdict not in ("set", "rightly asked"):
                    label = "" if "times" not in case else f"{case['text']!r} at {', '.join(case['times'])}"
                    print(f"{verdict}: {case['phrase']!r} ({case['now']}, {zone})")
                    print(f"  label: {label or 'ambiguous'}\n  app:   {' '.join(did.split())}")
    return counts


def main():
    cases = yaml.load(Path(sys.argv[1]).read_text(), yaml.BaseLoader)
    counts = asyncio.run(run(cases))
    right, ambiguous = (
        counts["set"] + counts["set with further words"],
        counts["guessed"] + counts["rightly asked"],
    )
    print(f"\n{len(cases)} phrases, {ambiguous} of them labelled as ambiguous")
    print(f"Wrong: {counts['wrong']}, and {counts['guessed']} ambiguous ones set unasked (target: 0)")
    print(f"Lost words: {counts['lost words']} (target: 0)")
    print(f"Asked: {counts['asked']} clear ones and {counts['rightly asked']} ambiguous ones")
    print(f"Set: {right}, {counts['set with further words']} of them with further words in the text")
    print(
        f"That is {right / len(cases):.1%} of all "
        f"and {right / max(len(cases) - ambiguous, 1):.1%} of the clear ones "
        f"(target: {TARGET_SHARE:.0%})"
    )


if __name__ == "__main__":
    main()
