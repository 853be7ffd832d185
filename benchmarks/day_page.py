"""The dashboard's Day page and charts over HTTP, on 20 years of figures, notes, events and meals.

Run: python -m benchmarks.day_page
"""

import asyncio
import random
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.made_up_life import write_table
from benchmarks.years_of_use import EVENTS, HABITS, HEALTH_DAYS, health_rows, logged_on, write_calendar
from services.core import Period
from services.health.daily_table import import_daily_table
from tests.dashboard.conftest import Served
from tests.support.in_process import Owner

FACTOR = 10


async def live(folder, chance):
    owner = Owner(folder, time.time, CALENDARS=str(folder / "calendar.ics"))
    app = owner.app
    days = Period.ending(app.clock.today(), FACTOR * HEALTH_DAYS).days()
    write_table(folder / "table.csv", list(health_rows(days, chance)))
    import_daily_table(folder / "table.csv", app.health)
    write_calendar(folder / "calendar.ics", days, FACTOR * EVENTS, chance)
    app.intake.store([it for day in days for it in logged_on(app.clock.start_of(day), chance)])
    for day in days:
        entries = "".join(f"{hour}:00\nA line on #{chance.choice(HABITS)}.\n\n" for hour in (10, 15, 20))
        (owner.vault / f"{day}.md").write_text(f"---\nmood: {chance.randint(1, 10)}\n---\n\n{entries}")
    await app.calendars.agenda(Period(days[0], days[-1]), patient=True)
    return owner, days


async def main(folder):
    chance = random.Random(3)
    owner, days = await live(folder, chance)
    served = await Served(owner).start()
    pages = {"/day/DATE": [f"/day/{day}?wait=1" for day in chance.sample(days, 21)]}
    pages |= {path: [path] * 4 for path in ("/year", "/", "/health", "/health?days=all")}
    print(
        "| Page | First, ms | Its processor time | Later, median | Its processor time |\n"
        + "| --- " * 5
        + "|"
    )
    for name, paths in pages.items():
        walls, busy = [], []
        for path in paths:
            started, worked = time.perf_counter(), time.process_time()
            await served.text(path)
            walls.append(1000 * (time.perf_counter() - started))
            busy.append(1000 * (time.process_time() - worked))
        print(
            f"| {name} | {walls[0]:.0f} | {busy[0]:.0f} | {median(walls[1:]):.0f} | {median(busy[1:]):.0f} |"
        )
    await served.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
