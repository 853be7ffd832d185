"""Every command, tool, job and page on the real process, at the usual size and at ten times that.

Run: python -m benchmarks.everything [FACTOR...]. Prints the table of docs/timings.md.
DAYWARD_TEST_DATA names the folder of public data, from which the texts are drawn.
"""

import asyncio
import json
import os
import re
import sqlite3
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks.search import install
from benchmarks.tool_calls import tool_calls
from benchmarks.years_of_use import live
from tests.dashboard.test_pages import PAGES
from tests.support.fake_model import FakeModel, Reply
from tests.support.fake_telegram import FakeTelegram
from tests.support.in_process import says_the_least
from tests.support.influx import free_port

RUNS, TIMEOUT = 3, 120
SKILLS = {"skills": dict.fromkeys(("garden", "paint", "timeout", "lantern", "journal", "stickers"), True)}
ARGUMENTS = {
    "search_obsidian": "a trip with the family",
    "remind": "in 3 days: call the bank",
    "read_env": "TIMEZONE",
    "memory": "painting",
}
NOT_TIMED = ("restart", "speak", "retry", "get_logs", "quiet")
"""They wait for a model or a new process, or would change what is timed after them."""


def took(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - started)


class Timer:
    def __init__(self, bot, telegram, model):
        self.bot, self.telegram, self.model, self.rows = bot, telegram, model, {}

    def ask(self, text, answer=""):
        return self.telegram.ask(text, answer, TIMEOUT)

    def repeat(self, part, name, measure):
        first, *later = (measure() for _ in range(RUNS + 1))
        self.rows[part, name] = (first, median(later))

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
        self.ask("/cancel"), self.ask("/ping", "Pong")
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
            for path in PAGES:
                self.repeat("Page", path, partial(took, lambda path=path: http.get(path).raise_for_status()))

    def command_line(self):
        today = datetime.now(UTC).date()
        week = f"--from {today - timedelta(days=6)} --to {today}"
        for line in (
            *("--help", "note Tea", "jobs", f"context {week}", f"agenda {week}", "search concert", "index"),
            *("insights", "import table.csv", "backup saved.zip"),
        ):
            self.repeat("Command line", line.split()[0], partial(took, self.bot.run, *line.split()))


def time_all(folder, data, factor):
    pings = asyncio.run(live(folder, data, factor))
    with FakeTelegram() as telegram, FakeModel() as model, install(folder, {}, telegram, model) as bot:
        bot.settings |= {"DASHBOARD_PORT": str(free_port()), "DAILY_TOKEN_LIMIT": "0"}
        bot.settings |= {"CALENDARS": str(folder / "calendar.ics")}
        (bot.home / "persona.yaml").write_text(json.dumps(SKILLS))
        model.respond, timer = says_the_least, Timer(bot, telegram, model)
        bot.run("jobs", "calendar_refresh")
        bot.start()
        while "Nothing" in timer.ask("/search_obsidian живопись").text:  # Only the model can answer this.
            time.sleep(1)
        timer.jobs(), timer.commands(), timer.tools(), timer.pages()
        process = psutil.Process(bot.process.pid)
        memory = sum(each.memory_info().rss for each in (process, *process.children())) / 2**20
        timer.files(data), timer.command_line()
    print(
        f"{factor}x: {memory:.0f} MiB after all of it; slowest /ping while first indexing {max(pings):.0f} ms"
    )
    return timer.rows


if __name__ == "__main__":
    columns = []
    for times in map(int, sys.argv[1:] or ["1", "10"]):
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(time_all(Path(scratch), Path(os.environ["DAYWARD_TEST_DATA"]), times))
    for row in columns[0]:
        figures = (f"{figure:,.0f}" for column in columns for figure in column[row])
        print("|", " | ".join([*row, *figures]), "|")
