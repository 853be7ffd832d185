"""/tasks in the real process, on a vault of 20,000 notes: python -m benchmarks.tasks"""

import random
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from tests.support.bot_process import Installation
from tests.support.fake_telegram import FakeTelegram

NOTES, DAILY_NOTES, TARGET_MS, RUNS = 20_000, 3_650, 100, 20


def fill(vault):
    """Ten years of daily notes with three habits each. Every tenth note has an open and a done task."""
    chance, today = random.Random(1), date.today()  # noqa: DTZ011
    (vault / ".obsidian").mkdir(parents=True, exist_ok=True)
    (vault / ".obsidian/daily-notes.json").write_text('{"folder": "Daily"}')
    for number in range(NOTES):
        text, day = f"Some words on subject {number}.\n\n", today - timedelta(days=number + 1)
        path = vault / f"Notes/{number % 200}/Note {number}.md"
        if number < DAILY_NOTES:
            path = vault / f"Daily/{day.year}/{day}.md"
            text += "".join(f"- [{chance.choice(' x')}] {name}\n" for name in ("Walk", "Read", "Floss"))
        if number % 10 == 0:
            due = today + timedelta(days=chance.randrange(400))
            text += f"- [ ] Chore {number} 📅 {due}\n- [x] Errand {number}\n"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def ask(telegram):
    telegram.wait_polling()
    after, started = len(telegram.sent), time.perf_counter()
    telegram.say("/tasks")
    reply = telegram.wait_for("Tap one", after=after, timeout=120)
    return reply.text, 1000 * (reply.at - started)


def report(name, times):
    verdict = "met" if median(times) < TARGET_MS else "MISSED"
    print(
        f"{name}: median {median(times):.0f} ms, slowest {max(times):.0f}; target {TARGET_MS} ms: {verdict}"
    )


def main(folder):
    with FakeTelegram() as telegram, Installation(folder, telegram) as installation:
        fill(installation.vault)
        started = time.perf_counter()
        installation.run("note", "Tea.")
        print(f"dayward note, the day's first: {time.perf_counter() - started:.2f} s")
        installation.run("index")
        installation.start()
        text, first = ask(telegram)
        print(f"{text.splitlines()[0]}. The first answer, straight after a start: {first / 1000:.1f} s")
        time.sleep(15)  # The search index compares itself with the vault after a start.
        report("Nothing changed", [ask(telegram)[1] for _ in range(RUNS)])
        notes = [installation.vault / "Notes/7/Note 4007.md", max(installation.vault.glob("Daily/*/*.md"))]
        added, ticked = [], []
        for run in range(RUNS):
            note = notes[run % 2]
            note.write_text(f"- [ ] Urgent {run} 📅 2001-01-01\n")
            time.sleep(0.7)
            text, took = ask(telegram)
            assert f"Urgent {run}" in text
            added.append(took)
            note.write_text(f"- [x] Urgent {run} 📅 2001-01-01\n")
            text, took = ask(telegram)
            assert "Urgent" not in text
            ticked.append(took)
        report("0.7 s after a box was added", added)
        report("Straight after a box was ticked", ticked)
        installation.kill()
        installation.start()
        time.sleep(15)
        report("The first answer, 15 s after a start", [ask(telegram)[1]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
