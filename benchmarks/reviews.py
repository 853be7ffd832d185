"""Reviews a year of a diary twice with `dayward chat`. The LLM_* variables name the model.

    python -m benchmarks.reviews DATA/diary/pepys-1661.jsonl [--period March]

Each line of the file has a `date` and a `text`. The days are moved to last year.
"""

import argparse
import json
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.asking import DAYWARD, environment


def write_diary(file, vault, year):
    for day in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        moved = f"{year}{day['date'][4:]}"
        (vault / f"{moved}.md").write_text(day["text"].replace(day["date"], moved), encoding="utf-8")


def review(home, vault, period):
    """What was shown, and the calls and tokens of all reviews so far."""
    env = environment(home, {"VAULT_PATH": str(vault)})
    typed = f"/review {period}\n/1\n"  # /1 is Start. If nothing was offered, it is refused without a model.
    shown = subprocess.run(
        [DAYWARD, "chat"], input=typed, env=env, capture_output=True, text=True, check=True
    )
    with closing(sqlite3.connect(home / "dayward.db")) as db:
        spent = "SELECT total(calls), total(input_tokens + output_tokens) FROM usage"
        return shown.stdout.partition("There is no /1")[0], *db.execute(spent).fetchone()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("diary", type=Path)
    parser.add_argument("--period", help="A month's name; by default the whole year")
    arguments, year = parser.parse_args(), datetime.now(UTC).year - 1
    period = f"{arguments.period or ''} {year}".strip()
    with tempfile.TemporaryDirectory() as scratch:
        (vault := Path(scratch, "vault")).mkdir()
        write_diary(arguments.diary, vault, year)
        shown, calls, tokens = review(Path(scratch, "home"), vault, period)
        _, all_calls, all_tokens = review(Path(scratch, "home"), vault, period)
        [page] = vault.rglob("* review.md")
        months = set(re.findall(rf"\[\[{year}-(\d\d)-", page.read_text(encoding="utf-8")))
    print(shown)
    print(f"First review: {calls:.0f} calls, {tokens:,.0f} tokens; months cited: {len(months)}")
    print(f"Second review: {all_calls - calls:.0f} calls, {all_tokens - tokens:,.0f} tokens")
