"""How long a year of life context, and five years of factors, take to assemble.

Run: python -m benchmarks.life_context
"""

import asyncio
import json
import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from services.core import Period
from services.factors.habits import Mention, Mentions
from services.health.metrics import METRICS
from services.intake.log import Intake
from tests.support.in_process import Owner

YEAR, YEARS, RUNS = 365, 5, 9
BOXES = [f"Habit {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
TEMPLATE = "---\ncreated: {{date}}\ntags: [daily]\nmood: 0\n---\n# {{date:dddd, D MMMM}}\n" + "".join(
    f"- [ ] {box}\n" for box in BOXES
)
PROSE = "Walked by the river, then a long afternoon of work and a quiet evening with a book. " * 3


def live(owner):
    """Each day has a 1.5 kB note, eleven metrics, three meals and two doses; there are about 50 factors."""
    app, chance = owner.app, random.Random(1)
    (owner.vault / ".obsidian").mkdir()
    (owner.vault / ".obsidian/daily-notes.json").write_text(json.dumps({"template": "Template"}))
    (owner.vault / "Template.md").write_text(TEMPLATE)
    days, blank = (
        Period.ending(app.clock.today() - timedelta(days=1), YEARS * YEAR).days(),
        app.notes.blank_note(),
    )
    logged = []
    for day in days:
        note = blank(day).replace("mood: 0", f"mood: {chance.randint(1, 5)}")
        for box in chance.sample(BOXES, 5):
            note = note.replace(f"[ ] {box}", f"[x] {box}")
        note += "".join(f"\n{hour}:00\n{PROSE}#tag{chance.randrange(10)}\n" for hour in (10, 13, 17, 21))
        (owner.vault / f"{day}.md").write_text(note)
        for hour in (8, 9, 13, 19, 22):
            key, at = f"{day} {hour}", app.clock.start_of(day) + timedelta(hours=hour)
            meal = Intake(key, "food", at, f"Dish {chance.randrange(6)}", None, "High", "Small", "Medium")
            logged.append(
                Intake(key, "drug", at, f"Pill {chance.randrange(4)}", 1) if hour in (9, 22) else meal
            )
    app.intake.store(logged)
    figures = {day: {name: chance.uniform(it.low, it.high) for name, it in METRICS.items()} for day in days}
    app.health.save("table", figures, {day: {"bedtime": chance.gauss(23, 1)} for day in days})
    passages = app.habits.unread()
    mentions = [
        Mention(passage=number, quote="Walked", habit=f"walk {number % 7}", happened=True, days_ago=0)
        for number in range(1, len(passages), 3)
    ]
    app.habits.store(passages, Mentions(mentions=mentions))


async def measure(title, target_ms, work, runs=RUNS):
    wall, cpu = [], []
    for _ in range(runs):
        began = time.perf_counter(), time.process_time()
        await work()
        wall.append(time.perf_counter() - began[0])
        cpu.append(time.process_time() - began[1])
    took, used = (1000 * statistics.median(times) for times in (wall, cpu))
    print(f"{title:<46}{took:>8.0f}{used:>8.0f}{target_ms:>8}  {'met' if took < target_ms else 'MISSED'}")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        owner = Owner(Path(folder), time.time)
        live(owner)
        app = owner.restart()
        year, ever = (Period.ending(app.clock.today(), days) for days in (YEAR, YEARS * YEAR))
        await app.insights.current()
        sections = (await app.life_context.fetch(year)).sections
        print("Sources:", ", ".join(f"{source.name} ({part.status})" for source, part in sections.items()))

        async def as_json():
            (await app.life_context.fetch(year)).as_json()

        async def for_a_prompt():
            (await app.life_context.fetch(year)).as_markdown(12_000)

        async def first_table():
            owner.restart().factors.table(ever)

        async def next_table():
            owner.app.factors.table(ever)

        async def overview():
            await owner.command("/factors")

        async def overview_after_a_tag():
            with (owner.vault / f"{ever.last - timedelta(days=1)}.md").open("a") as note:
                note.write("\n22:00\nLater. #tag1\n")
            await overview()

        print(f"\n{'Median, in ms':<46}{'Wall':>8}{'CPU':>8}{'Target':>8}")
        await measure("A year of life context, whole", 100, as_json)
        await measure("A year of life context, fitted to a prompt", 100, for_a_prompt)
        app.task_list.finder.changed(())  # The running bot's watcher spares it a look at every note.
        await measure("The same with the vault watched, whole", 100, as_json)
        await measure("The same with the vault watched, fitted", 100, for_a_prompt)
        await measure("Five years of factors, first after a start", 1000, first_table, runs=3)
        await measure("Five years of factors, later", 1000, next_table, runs=3)
        await measure("/factors", 100, overview)
        await measure("/factors, just after a note was saved", 100, overview_after_a_tag)
        print(f"\nFactors: {len(owner.app.factors.all())}")


if __name__ == "__main__":
    asyncio.run(main())
