"""/factors, searches, links and /tasks in the real process at ten times the usual size, also after a change.

Run: python -m benchmarks.large_vault [FOLDER]. A folder keeps the data for the next run.
DAYWARD_TEST_DATA names the folder of public data, from which the texts are drawn.
"""

import asyncio
import os
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import psutil

from benchmarks.years_of_use import live
from tests.support.bot_process import Installation
from tests.support.fake_model import FakeModel, Reply
from tests.support.fake_telegram import FakeTelegram
from tests.support.in_process import says_the_least

FACTOR, RUNS, TARGET_MS, TIMEOUT = 10, 5, 100, 120


def command(telegram, text, answer):
    started = time.perf_counter()
    return 1000 * (telegram.ask(text, answer, TIMEOUT).at - started)


def tool(telegram, model, name, /, **arguments):
    """From the model's call to the request that carries its result."""

    def respond(request):
        if not request.tool_names:
            return says_the_least(request)
        return Reply("Finished.") if request.tool_results else Reply(calls=[(name, arguments)])

    telegram.ask("/new", timeout=TIMEOUT)
    model.respond, before = respond, len(model.requests)
    telegram.ask("Some wine.", "Finished.", TIMEOUT)
    asked, told = (request for request in model.requests[before:] if request.tool_names)
    assert not told.tool_results[0].startswith("Error"), told.tool_results
    return 1000 * (told.at - asked.answered_at)


def processor_ms(bot):
    return 1000 * sum(psutil.Process(bot.process.pid).cpu_times()[:2])


def wait_until_idle(bot):
    before = -1000
    while (now := processor_ms(bot)) - before > 20:
        before = now
        time.sleep(0.4)


def main(folder):
    if not (folder / "vault").exists():
        folder.mkdir(exist_ok=True)
        asyncio.run(live(folder, Path(os.environ["DAYWARD_TEST_DATA"]), FACTOR))
    with (
        FakeTelegram() as telegram,
        FakeModel() as model,
        Installation(folder, telegram, model, DAILY_TOKEN_LIMIT="0") as bot,
    ):
        model.respond, use = says_the_least, partial(tool, telegram, model)

        def edit():
            with (bot.vault / "2019-03-03.md").open("a") as note:
                note.write("\n22:00\nA ferry, and #wine\n")

        def move():
            new, moved = (f"{folder}/Trip {time.time_ns()}.md" for folder in ("Plans", "Done"))
            use("create_note", path=new, content="Take the train.")
            return use("change_note", action="move", path=new, destination=moved)

        changes = {
            "nothing changed": lambda: None,
            "after a save": partial(use, "log_daily_note", note_content="Some wine.", tags=["wine"]),
            "after an outside edit": edit,
            "after a move": move,
        }
        asks = {
            "/factors": partial(command, telegram, "/factors", "known day"),
            "/search_obsidian painting": partial(
                command, telegram, "/search_obsidian painting", "these words"
            ),
            **{
                f"search_vault {it}": partial(use, "search_vault", text=it)
                for it in ("ferry", "painting", "the")
            },
        }
        FakeTelegram._update_ids = count(int(time.time()))  # A kept folder has seen the usual ones.
        bot.start()
        print(f"/tasks, from the start of the process: {command(telegram, '/tasks', 'asks'):.0f} ms")
        for name, ask in asks.items():
            wait_until_idle(bot)
            print(f"{name}, the first time: {ask():.0f} ms")
            for state, change in changes.items():
                times, used = [], []
                for _ in range(RUNS):
                    wait_until_idle(bot)
                    change()
                    before = processor_ms(bot)
                    times.append(ask())
                    used.append(processor_ms(bot) - before)
                verdict = "met" if median(times) < TARGET_MS else "MISSED"
                figures = f"{median(times):.0f} ms, processor for the whole turn {median(used):.0f}"
                print(f"  {state}: {figures}: {verdict}", flush=True)
        backlinks = partial(use, "read_note", path="2019-03-03", show="backlinks")
        for name, ask in {"read_note backlinks": backlinks, "change_note move": move}.items():
            times = []
            for _ in range(RUNS):
                wait_until_idle(bot)
                times.append(ask())
            print(f"{name}: {median(times):.0f} ms", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve())
