"""Precision and recall of the habit extraction job, with the model that the LLM_* variables name.

`python -m benchmarks.extraction FILE [--check]`. FILE is YAML with `passages`, each with a `date`, a `text`,
and the `habits` and `symptoms` in it (see `Label`); `known` lists names that are tracked already.
The passages become daily notes of an empty vault, and the job reads them as it does older notes.
"""

import asyncio
import datetime as dt
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from services.core import DaywardError, Period
from services.core.factor_source import factor_name
from services.core.yaml_file import read_yaml
from services.factors.outcome_words import sense_of
from tests.support.in_process import Owner

KINDS = ("habits", "symptoms")
MAX_RUNS = 12


class Label(BaseModel, extra="forbid"):
    name: str
    also: list[str] = []
    """Other right names. A found name matches if it holds all the words of one."""
    day: dt.date | None = None
    happened: bool = True
    rating: float | None = None
    optional: bool = False
    """It counts neither as a miss nor as a false find."""


class Labelled(BaseModel, extra="forbid"):
    date: dt.date
    text: str
    habits: list[Label] = []
    symptoms: list[Label] = []


class LabelledFile(BaseModel, extra="forbid"):
    known: list[str] = []
    passages: list[Labelled]


class Found(NamedTuple):
    name: str
    day: dt.date
    happened: bool
    rating: float | None


def words(name):
    return {word.removesuffix("s") for word in factor_name(name).split("_")}


def matches(label, written, found):
    return (
        any(words(name) <= words(found.name) for name in (label.name, *label.also))
        and (found.day, found.happened) == (label.day or written, label.happened)
        and found.rating == label.rating
    )


def write_notes(owner, labelled):
    """Returns the digest of each passage."""
    for passage in labelled.passages:
        with (owner.vault / f"{passage.date}.md").open("a") as note:
            note.write(f"{' '.join(passage.text.split())}\n\n")
    first = min(passage.date for passage in labelled.passages) - dt.timedelta(days=30)
    properties = (f"{name}: {3 if sense_of(name) else 'true'}\n" for name in labelled.known)
    (owner.vault / f"{first}.md").write_text(f"---\n{''.join(properties)}---\n")
    pages = owner.app.diary.pages(Period(first, owner.app.clock.today()))
    digests = {(it.written, it.text): it.digest for page in pages for it in page.passages}
    keys = [(passage.date, " ".join(passage.text.split())) for passage in labelled.passages]
    if odd := [key for key in keys if key not in digests or keys.count(key) > 1]:
        raise DaywardError(f"Not one plain paragraph of a past day, or there twice: {odd[0][1]}")
    return [digests[key] for key in keys]


async def extract(owner):
    owner.app.habits.set_backfilling(True)
    for _ in range(MAX_RUNS):
        print((await owner.app.scheduler.run_to_end("habit_extraction")).last_result, file=sys.stderr)
        if not owner.app.habits.backfilling:
            break


def stored(owner, kind, digest):
    """What counts: a mention whose quote is not in its passage has no value."""
    sql = {
        "habits": "SELECT name, day, value, NULL FROM habit_mentions WHERE value NOT NULL",
        "symptoms": "SELECT name, day, present, rating FROM feeling_mentions WHERE present NOT NULL",
    }[kind]
    rows = owner.app.db.all(f"{sql} AND digest = ?", digest)
    return list(
        dict.fromkeys(
            Found(name, dt.date.fromisoformat(day), bool(value) or rating is not None, rating)
            for name, day, value, rating in rows
        )
    )


def score(labels, written, found):
    """The labels that were hit and missed, and the finds that no label bears out. Each is used once."""
    hit, missed, left = [], [], list(found)
    for label in sorted(labels, key=lambda label: (label.optional, -len(words(label.name)))):
        if fitting := [each for each in left if matches(label, written, each)]:
            left.remove(min(fitting, key=lambda each: len(each.name)))
        if not label.optional:
            (hit if fitting else missed).append(label)
    return hit, missed, left


def report(owner, labelled, digests):
    counts = {kind: Counter() for kind in KINDS}
    for passage, digest in zip(labelled.passages, digests, strict=True):
        faults = []
        for kind in KINDS:
            hit, missed, false = score(getattr(passage, kind), passage.date, stored(owner, kind, digest))
            counts[kind].update(hit=len(hit), missed=len(missed), false=len(false))
            faults += [f"missed in {kind}: {it.model_dump_json(exclude_defaults=True)}" for it in missed]
            faults += [
                f"false in {kind}: {it.name}, {it.day}, happened {it.happened}, rating {it.rating}"
                for it in false
            ]
        if faults:
            print("\n  ".join([f"{passage.date} {passage.text}", *faults]))
    print(f"\n{len(digests)} passages, {len(owner.app.habits.unread())} of them not read")
    for kind, count in counts.items():
        shares = (
            f"{name} {count['hit']}/{total} ({count['hit'] / max(total, 1):.0%})"
            for name, total in (
                ("precision", count["hit"] + count["false"]),
                ("recall", count["hit"] + count["missed"]),
            )
        )
        print(f"{kind}: {', '.join(shares)}")


async def main(path, settings, check=False):
    labelled = read_yaml(path, LabelledFile)
    with tempfile.TemporaryDirectory() as folder:
        owner = Owner(Path(folder), time.time, **settings, DAILY_TOKEN_LIMIT="0")
        digests = write_notes(owner, labelled)
        if check:
            print(f"{len(digests)} passages are in order.")
            return
        await extract(owner)
        report(owner, labelled, digests)


if __name__ == "__main__":
    model = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("LLM_") or name.endswith("_API_KEY")
    }
    try:
        asyncio.run(main(Path(sys.argv[1]), model, "--check" in sys.argv))
    except DaywardError as error:
        sys.exit(str(error))
