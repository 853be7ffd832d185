"""Whether saving slows as the day's note grows. Run: python -m benchmarks.saving"""

import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks.bot import saves_with_a_reply
from tests.support.bot_process import Installation
from tests.support.fake_model import FakeModel
from tests.support.fake_telegram import FakeTelegram
from tests.support.in_process import Owner

BATCH, BATCHES, MESSAGES = 400, 4, 40
CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("abcdefghiklmnoprstuw", k=CHANCE.randint(2, 9))) for _ in range(3000)]
TEXTS = {
    "Entries that differ": lambda number: " ".join(CHANCE.sample(WORDS, 15)),
    "Entries that are alike": lambda number: f"Today I did thing number {number} of my list.",
}


def save(app, text, numbers):
    began = time.perf_counter(), time.process_time()
    for number in numbers:
        app.notes.append(str(number), text(number), app.clock.now())
    return f"{time.perf_counter() - began[0]:.2f} s ({time.process_time() - began[1]:.2f})"


def batches(folder, name):
    app = Owner(folder, time.time).app
    times = [
        save(app, TEXTS[name], range(start, start + BATCH)) for start in range(0, BATCH * BATCHES, BATCH)
    ]
    print(f"{name}, {BATCH} at a time (processor time): {', '.join(times)}", flush=True)


def messages(folder, entries):
    """In the real process, where git, the index, the tasks and the look for vanished entries follow."""
    text, owner = TEXTS["Entries that differ"], Owner(folder, time.time)
    save(owner.app, text, range(entries))
    subprocess.run(["git", "init", "-q", owner.vault], check=True)
    places = {"DAYWARD_HOME": str(owner.app.settings.dayward_home), "VAULT_PATH": str(owner.vault)}
    with (
        FakeTelegram() as telegram,
        FakeModel() as model,
        Installation(folder, telegram, model, DAILY_TOKEN_LIMIT="0", **places) as bot,
    ):
        model.respond, times = saves_with_a_reply, []
        bot.start()
        telegram.ask(text(0), "Noted")
        time.sleep(3)
        before = sum(psutil.Process(bot.process.pid).cpu_times()[:2])
        for number in range(MESSAGES):
            started = time.perf_counter()
            times.append(1000 * (telegram.ask(text(number), "Noted").at - started))
            time.sleep(0.3)
        used = 1000 * (sum(psutil.Process(bot.process.pid).cpu_times()[:2]) - before) / MESSAGES
    print(
        f"A message after {entries:,} entries: median {median(times):.0f} ms, processor {used:.0f} ms in all"
    )


if __name__ == "__main__":
    for measure, case in [*((batches, name) for name in TEXTS), (messages, 0), (messages, 1200)]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), case)
