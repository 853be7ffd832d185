"""Every command, tool, job and page on the real process, at the usual size and at ten times that.

Run: python -m benchmarks.everything [--keep FOLDER] [FACTOR...]. It prints all its timings and, without a
FACTOR, writes docs/timings.md. With --keep, the made-up years are built once, in that folder.
DAYWARD_TEST_DATA names the folder of public data, from which the texts are drawn.
"""

import argparse
import asyncio
import json
import os
import re
import shutil
import sqlite3
import tempfile
import time
from collections import defaultdict
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import psutil
from mcp import Client, StdioServerParameters

from benchmarks.search import install
from benchmarks.timings_page import full_table, write_page
from benchmarks.tool_calls import QUERIES, tool_calls
from benchmarks.years_of_use import built
from tests.dashboard.test_pages import PAGES
from tests.support.bot_process import DAYWARD
from tests.support.fake_model import FakeModel, Reply
from tests.support.fake_telegram import FakeTelegram
from tests.support.in_process import says_the_least
from tests.support.influx import free_port
from tests.weather.fake_open_meteo import FakeOpenMeteo

RUNS, TIMEOUT, IDLE_SECONDS = 3, 120, 20
SKILLS = {"skills": dict.fromkeys(("garden", "paint", "timeout", "lantern", "journal", "stickers"), True)}
ARGUMENTS = {
    "search_obsidian": "a trip with the family",
    "remind": "in 3 days: call the bank",
    "read_env": "TIMEZONE",
    "memory": "painting",
    "measure": "weight 71 kg",
    "review": "last week",
}
VARIANTS = ("/review last month", "/review last year", "/report last year", "/tasks Buy stamps")
NOT_TIMED = ("restart", "speak", "retry", "get_logs", "quiet", "tasks_clear", "new_watch", "same_watch")
"""They wait for a model or a new process, or would change what is timed after them."""


def took(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - started)


def today():
    return datetime.now(UTC).date()


def mebibytes(pid):
    """Resident in the process and all that it has started."""
    process, total = psutil.Process(pid), 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total / 2**20


class Timer:
    def __init__(self, bot, telegram, model):
        self.bot, self.telegram, self.model, self.rows = bot, telegram, model, {}
        self.most_memory = 0

    def ask(self, text, answer=""):
        return self.telegram.ask(text, answer, TIMEOUT)

    def tap(self, message, label, answer=""):
        after = len(self.telegram.sent)
        self.telegram.tap(message, label)
        return self.telegram.wait_for(answer, TIMEOUT, after)

    def repeat(self, part, name, measure):
        first, *later = (measure() for _ in range(RUNS + 1))
        self.rows[part, name] = (first, median(later))
        self.most_memory = max(self.most_memory, mebibytes(self.bot.process.pid))

    def slowest_ping(self, is_over):
        slowest = 0
        while True:
            slowest = max(slowest, took(self.ask, "/ping", "Pong"))
            if is_over():
                return slowest
            time.sleep(0.02)

    def commands(self):
        def measure(text):
            self.ask("/cancel"), self.ask("/ping", "Pong")
            return took(self.ask, text)

        listed = re.findall(r"(?m)^/(\w+)", self.telegram.ask("/help", "/scheduled_jobs").text)
        for name in sorted(set(listed) - set(NOT_TIMED)):
            self.repeat(
                "Telegram", f"/{name}", partial(measure, f"/{name} {ARGUMENTS.get(name, '')}".strip())
            )
        for text in VARIANTS:
            self.repeat("Telegram", text, partial(measure, text))
        self.repeat(
            "Telegram",
            "The PDF of /report",
            lambda: took(self.tap, self.ask("/report", "your doctor"), "Make the PDF"),
        )
        self.repeat("Telegram", "A chat turn", partial(took, self.ask, "How was the concert?", "Hello."))

    def tools(self):
        def measure(name, arguments):
            self.ask("/new")
            self.model.respond = lambda request: (
                Reply(calls=[(name, arguments)])
                if request.last_user_text.startswith("[") and request.tool_names and not request.tool_results
                else Reply("Finished.")
                if request.tool_results
                else says_the_least(request)
            )
            before = len(self.model.requests)
            self.ask("go", "Finished.")
            asked, *_, told = (request for request in self.model.requests[before:] if request.tool_names)
            assert not told.tool_results[0].startswith("Error"), (name, told.tool_results)
            return 1000 * (told.at - asked.answered_at)

        times = defaultdict(list)
        for run in range(RUNS + 1):
            for name, arguments in tool_calls(run).items():
                times[name].append(measure(name.split()[0], arguments))
        self.rows |= {("Tool", name): (first, median(later)) for name, (first, *later) in times.items()}
        self.model.respond = says_the_least

    def weather(self):
        """Naming a town, and then fetching the weather of all the years."""
        started = time.perf_counter()
        self.ask("/weather Wrocław, Poland", "I follow")
        self.rows["Telegram", "/weather TOWN"] = (1000 * (time.perf_counter() - started), None)

    def jobs(self):
        with closing(sqlite3.connect(self.bot.home / "dayward.db", autocommit=True, timeout=30)) as db:

            def field(column, name):
                return db.execute(f"SELECT {column} FROM jobs WHERE name = ?", [name]).fetchone()[0]

            for (name,) in db.execute("SELECT name FROM jobs ORDER BY name").fetchall():
                runs = field("runs", name)
                db.execute("UPDATE jobs SET requested_by = 'telegram' WHERE name = ?", [name])
                while field("runs", name) == runs:
                    time.sleep(0.002)
                started = time.perf_counter()
                ping = self.slowest_ping(lambda name=name: not field("requested_by", name))
                self.rows["Job", name] = (1000 * (time.perf_counter() - started), ping)
                assert not field("last_failed", name), field("last_result", name)

    def files(self, data):
        sent = {
            "Transcribing a voice note": ("voice", data / "speech" / "fleurs-de-001.ogg", "Hello."),
            "Importing the daily table": ("document", self.bot.folder / "table.csv", "days"),
            "Importing workouts": ("document", self.bot.folder / "workouts.csv", "orkouts"),
            "Importing a chat export": ("document", self.bot.folder / "conversations.json", "onversations"),
        }
        for name, (kind, path, answer) in sent.items():
            after, started = len(self.telegram.sent), time.perf_counter()
            self.telegram.send_media(
                kind, path.read_bytes(), **{"file_name": path.name} if kind != "voice" else {}
            )

            def is_over(answer=answer, after=after):
                return any(answer in message.text for message in self.telegram.sent[after:])

            ping = self.slowest_ping(is_over)
            self.rows["Job", name] = (1000 * (time.perf_counter() - started), ping)

    def pages(self):
        link = self.ask("/dashboard", "token=").text.split()[0]
        with httpx.Client(base_url=link.partition("/login")[0], trust_env=False, timeout=TIMEOUT) as http:
            http.get(link)
            for path in (*PAGES, "/year", f"/day/{today() - timedelta(days=3)}"):
                self.repeat(
                    "Page",
                    re.sub(r"\d.*", "DATE", path),
                    partial(took, lambda path=path: http.get(path).raise_for_status()),
                )

    async def mcp(self):
        calls = {
            "query": {"sql": QUERIES["days"]},
            "search": {"query": "a pottery class"},
            "context": {},
            "findings": {},
        }
        async with Client(
            StdioServerParameters(command=DAYWARD, args=["mcp"], env=self.bot.environment)
        ) as client:
            for name, arguments in calls.items():
                times = []
                for _ in range(RUNS + 1):
                    started = time.perf_counter()
                    result = await client.call_tool(name, arguments)
                    times.append(1000 * (time.perf_counter() - started))
                    assert not result.is_error, result
                self.rows["MCP", name] = (times[0], median(times[1:]))

    def command_line(self):
        """Once each, as every run is a first."""
        week = ("--from", today() - timedelta(days=6), "--to", today())
        for line in (
            *(["--help"], ["jobs"], ["context", *week], ["agenda", *week], ["query", QUERIES["days"]]),
            *(["search", "concert"], ["insights"], ["imports"], ["index"], ["import", "table.csv"]),
            *(["backup", "saved.zip"], ["note", "Tea"]),
        ):
            self.rows["Command line", line[0]] = (took(self.bot.run, *line), None)

    def after_a_silence(self):
        """Gives the memory of the idle bot. What has ended by then is timed as it starts again."""
        process, deadline = psutil.Process(self.bot.process.pid), time.monotonic() + 2 * TIMEOUT
        time.sleep(IDLE_SECONDS)
        is_quiet = False
        while not is_quiet and time.monotonic() < deadline:
            was_alone = not process.children()
            is_quiet = process.cpu_percent(IDLE_SECONDS / 3) < 3 and was_alone and not process.children()
        memory = mebibytes(process.pid)
        for text, answer in (
            ("Where did we camp?", "Hello."),
            ("/search_obsidian a storm", ""),
            ("/factors", ""),
        ):
            name = text.split()[0] if text.startswith("/") else "A chat turn"
            self.repeat("After a silence", name, partial(took, self.ask, text, answer))
        return memory


def time_all(folder, data):
    """Gives the timings, and the memory in use and when idle."""
    with (
        FakeTelegram() as telegram,
        FakeModel() as model,
        FakeOpenMeteo(today) as weather,
        install(folder, {}, telegram, model) as bot,
    ):
        bot.settings |= {"DASHBOARD_PORT": str(free_port()), "DAILY_TOKEN_LIMIT": "0"} | weather.settings
        bot.settings |= {
            "CALENDARS": str(folder / "calendar.ics"),
            "KEEP_LOADED_MINUTES": str(IDLE_SECONDS / 60),
        }
        (bot.home / "persona.yaml").write_text(json.dumps(SKILLS))
        model.respond, timer = says_the_least, Timer(bot, telegram, model)
        with closing(sqlite3.connect(bot.home / "dayward.db", autocommit=True)) as db:
            db.execute("DELETE FROM inbox")  # This run's updates have the same numbers as the build's.
        bot.run("jobs", "calendar_refresh")
        bot.run("index")
        bot.start()
        while "Nothing" in timer.ask("/search_obsidian живопись").text:  # Only the model can answer this.
            time.sleep(1)
        timer.weather(), timer.jobs(), timer.files(data), timer.commands(), timer.tools(), timer.pages()
        idle = timer.after_a_silence()
        bot.kill()
        asyncio.run(timer.mcp())
        timer.command_line()
    return timer.rows, (timer.most_memory, idle)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("factors", type=int, nargs="*")
    parser.add_argument("--keep", type=Path)
    options, data = parser.parse_args(), Path(os.environ["DAYWARD_TEST_DATA"])
    timings, memory = {}, {}
    for factor in options.factors or (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            years = built((options.keep or Path(scratch)).resolve(), data, factor)
            copy = shutil.copytree(years, Path(scratch, "copy"), symlinks=True)
            timings[factor], memory[factor] = time_all(copy, data)
        print(
            "{}x: at most {:.0f} MiB in use, {:.0f} MiB when idle".format(factor, *memory[factor]), flush=True
        )
    print(full_table(timings))
    if not options.factors:
        write_page(timings, memory)


if __name__ == "__main__":
    main()
