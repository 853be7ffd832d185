"""A week's agenda from a calendar of 10,000 events: python -m benchmarks.agenda"""

import asyncio
import random
import statistics
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from services.calendar.wording import for_owner
from services.core import Period
from tests.calendars.support import event, use
from tests.support.in_process import Owner

EVENTS, SERIES, TARGET_MS, RUNS = 10_000, 500, 100, 15
ZONES = ("Europe/Warsaw", "America/New_York", "Pacific Standard Time")


def events(year):
    """All in one year, which is the hard case. Some are weekly series without an end."""
    chance = random.Random(1)
    for number in range(EVENTS):
        day = date(year, 1, 1) + timedelta(days=chance.randrange(365))
        start = f"DTSTART;TZID={chance.choice(ZONES)}:{day:%Y%m%d}T{chance.randrange(7, 20):02}0000"
        yield event(f"Meeting {number}", start, "DURATION:PT45M", *["RRULE:FREQ=WEEKLY"] * (number < SERIES))


async def main():
    with tempfile.TemporaryDirectory() as folder:
        owner = Owner(Path(folder), time.time)
        year = owner.app.clock.today().year
        use(owner, *events(year), APPLE_CALENDAR="false")
        week = Period.ending(date(year, 10, 3), 7)
        began, longest_pause = time.perf_counter(), 0
        loading = asyncio.create_task(owner.app.calendars.agenda(week, patient=True))
        while not loading.done():
            asleep = time.perf_counter()
            await asyncio.sleep(0.005)
            longest_pause = max(longest_pause, time.perf_counter() - asleep)
        assert not loading.result().trouble
        print(f"{EVENTS:,} events, {SERIES} of them weekly; {len(loading.result().events)} fall in the week.")
        print(f"First load: {time.perf_counter() - began:.1f} s; longest pause {1000 * longest_pause:.0f} ms")

        wall, cpu = [], []
        for _ in range(RUNS):
            calendars = owner.restart().calendars
            began = time.perf_counter(), time.process_time()
            for_owner(await calendars.agenda(week))
            wall.append(time.perf_counter() - began[0])
            cpu.append(time.process_time() - began[1])
        took, used = (1000 * statistics.median(times) for times in (wall, cpu))
        verdict = "met" if took < TARGET_MS else "MISSED"
        print(f"A week, once loaded: {took:.0f} ms ({used:.0f} ms of CPU); target {TARGET_MS} ms: {verdict}")


if __name__ == "__main__":
    asyncio.run(main())
