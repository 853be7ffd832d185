"""How long a query over 20 years takes, and the child's memory. Run: python -m benchmarks.query [YEARS]"""

import asyncio
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import psutil

from benchmarks.asking import dayward
from benchmarks.made_up_life import write_life
from bot.app import App
from config import build_settings
from services.core import DaywardError, Period

QUERIES = {
    "health": "SELECT year(date), median(hrv), avg(sleep_hours) FROM days GROUP BY 1",
    "habit": "SELECT a.alcohol, avg(b.hrv) FROM days a JOIN days b ON b.date = a.date + 1 GROUP BY 1",
    "workouts": "SELECT kind, sum(distance_m) / 1000 FROM workouts GROUP BY 1",
    "diary": "SELECT count(*) FROM entries WHERE text ILIKE '%zebrafish%'",
    "worst nights": "SELECT date, sleep_score, text FROM days JOIN entries USING (date) ORDER BY 2 LIMIT 5",
    "every column": "SELECT * FROM days ORDER BY date DESC LIMIT 30",
    "calendar": "SELECT title, avg(stress) FROM events JOIN days USING (date) GROUP BY 1",
}
RUNAWAYS = ("SELECT sum(hash(n)) FROM range(1000000000000) r(n)", "SELECT repeat('x', 2000000000)")


def with_entry(text, run):
    return f"{text}\n23:00\nA zebrafish.\n"


def with_tag(text, run):
    return "23:00\nSat still." + " #meditation" * (run % 2)


def with_rating(text, run):
    return f"---\nmood: {run + 1}\n---\n"


def processor_time():
    """Of both processes. On a busy machine it says more than the clock."""
    children = (child.cpu_times() for child in psutil.Process().children())
    return time.process_time() + sum(times.user + times.system for times in children)


async def measure(app, note):
    async def timed(sql):
        started = time.perf_counter()
        rows = (await app.life_context.query(sql)).rows
        return 1000 * (time.perf_counter() - started), rows

    async def repeated(name, count, saving=None):
        times, before = [], processor_time()
        for _ in range(count):
            if saving:
                note.write_text(saving(note.read_text() if note.exists() else "", len(times)))
            taken, rows = await timed(QUERIES[name])
            times.append(taken)
            assert not (saving and name == "diary") or rows == [(len(times),)]
        return f"median {median(times):.0f} ms, processor {1000 * (processor_time() - before) / count:.0f} ms"

    for name, sql in QUERIES.items():
        print(f"{name}: first {(await timed(sql))[0]:.0f} ms, then {await repeated(name, 20)}")
    for name in ("diary", "health", "habit", "every column"):
        print(f"{name}, just after a note was saved: {await repeated(name, 5, with_entry)}")
    for title, saving in (("a tag", with_tag), ("a rating", with_rating)):
        print(f"habit, just after {title} changed: {await repeated('habit', 5, saving)}")
    for sql in RUNAWAYS:
        await timed(QUERIES["health"])
        child = max(psutil.Process().children(), key=psutil.Process.create_time)
        started, running, sizes = time.perf_counter(), asyncio.create_task(timed(sql)), [0]
        while not (await asyncio.wait([running], timeout=0.002))[0]:
            with suppress(psutil.Error):
                sizes.append(child.memory_info().rss / 2**20)
        assert isinstance(running.exception(), DaywardError)
        print(f"{sql}: stopped after {time.perf_counter() - started:.1f} s, at {max(sizes):.0f} MiB at most")


if __name__ == "__main__":
    today = datetime.now(UTC).date()
    with tempfile.TemporaryDirectory() as scratch:
        life, home = Path(scratch, "life"), Path(scratch, "home")
        write_life(life, Period.ending(today, round(365.25 * int(sys.argv[1] if sys.argv[1:] else 20))))
        settings = {"VAULT_PATH": str(life / "diary"), "CALENDARS": str(life / "calendar.ics")}
        for table in ("days.csv", "workouts.csv"):
            done = dayward(home, "import", life / table, **settings)
            print((done.stdout or done.stderr).partition("\n")[0])
        app = App(build_settings(settings | {"DAYWARD_HOME": str(home), "TIMEZONE": "UTC"}), "terminal")
        asyncio.run(measure(app, life / "diary" / f"{today}.md"))
