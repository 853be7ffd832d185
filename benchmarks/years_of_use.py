"""A data folder and a vault as years of use leave them, at the usual size times a factor."""

import asyncio
import json
import random
import shutil
import time
from datetime import date, datetime, timedelta

from benchmarks.made_up_life import workouts, write_table
from benchmarks.search import NOTES, TURNS, fill, install
from benchmarks.search_data import mixed_vault, sentences
from services.core import Period
from services.core.events import KEPT_EVENTS
from services.health.metrics import METRICS
from services.intake.log import Intake
from services.memory.fact import HEADINGS, new_fact
from services.search.store import FORMAT
from tests.calendars.support import event, ics
from tests.support.chat_exports import chatgpt
from tests.support.in_process import Owner
from tests.support.two_clones import git

HEALTH_DAYS, FACTS, EVENTS, OLD_CHATS, REMINDERS = 730, 100, 1000, 200, 20
HABITS = ("wine", "coffee", "sauna", "reading", "late_meal", "yoga")


def health_rows(days, chance):
    names = ("sleep_score", "sleep_hours", "hrv", "resting_hr", "stress", "body_battery", "steps")
    for day in days:
        figures = {name: round(chance.triangular(METRICS[name].low, METRICS[name].high)) for name in names}
        yield {"date": day} | figures | {habit: int(chance.random() < 0.25) for habit in HABITS}


def rated_notes(data, count, today, chance):
    """Daily notes have a mood, a symptom and two habits. Every twentieth of the others has a task."""
    for number, (path, text) in enumerate(mixed_vault(data, count).items()):
        if "/" not in path:
            rated = f"---\nmood: {chance.randint(1, 5)}\nheadache: {int(chance.random() < 0.15)}\n---\n"
            ticked = f"- [{chance.choice(' x')}] Walk\n" + "#meditation\n" * (chance.random() < 0.2)
            yield f"{today - timedelta(number // 3 + 1)}.md", rated + text + ticked
        else:
            due = today + timedelta(chance.randrange(400))
            yield path, text + f"- [ ] Chore {number} 📅 {due}\n" * (number % 20 == 0)


def write_calendar(path, days, count, chance):
    starts = (f"DTSTART;TZID=Europe/Warsaw:{chance.choice(days):%Y%m%d}T100000" for _ in range(count))
    events = (
        event(f"Meeting {number}", start, "DURATION:PT45M", *["RRULE:FREQ=WEEKLY"] * (number < 10))
        for number, start in enumerate(starts)
    )
    path.write_text(ics(*events))


def built(kept, data, factor):
    """The folder of that size under `kept`. It is built unless one with today's kind of index is there."""
    folder = kept / f"times{factor}"
    mark = folder / "built"
    if not mark.exists() or mark.read_text() != str(FORMAT):
        shutil.rmtree(folder, ignore_errors=True)
        pings = asyncio.run(live(folder, data, factor))
        print(f"{factor}x: the slowest /ping while first indexing took {max(pings):.0f} ms", flush=True)
        mark.write_text(str(FORMAT))
    return folder


async def live(folder, data, factor):
    """Gives the times of /ping while the bot first indexed it all."""
    bot, chance, texts = install(folder, {}), random.Random(11), sentences(data)
    owner = Owner(folder, time.time)
    app = owner.app
    period = Period.ending(app.clock.today(), factor * HEALTH_DAYS)
    days = period.days()
    write_table(folder / "table.csv", list(health_rows(days, chance)))
    write_table(folder / "workouts.csv", list(workouts(period, chance)))
    write_calendar(folder / "calendar.ics", days, factor * EVENTS, chance)
    chats = [chatgpt(str(n), f"Chat {n}", *chance.sample(texts, 10)) for n in range(factor * OLD_CHATS)]
    (folder / "conversations.json").write_text(json.dumps(chats))
    for name in ("table.csv", "workouts.csv", "conversations.json"):
        bot.run("import", folder / name)
    app.intake.store([logged for day in days for logged in logged_on(app.clock.start_of(day), chance)])
    facts = [
        new_fact(text[:200], chance.choice(list(HEADINGS)), "normal", date(2026, 5, 1), "chat")
        for text in chance.sample(sorted({text[:200] for text in texts}), factor * FACTS)
    ]
    app.memory.edit(lambda edit: [edit.add(fact) for fact in facts], for_model=False)
    for number in range(factor * REMINDERS):
        await owner.command(f"/remind in {number + 2} days: errand {number}")
    with app.db.transaction():
        for _ in range(KEPT_EVENTS):
            app.events.record("job", name="vault_sync", failed=False, by_hand=False, result="Nothing new.")
    pings = fill(bot, data, dict(rated_notes(data, factor * NOTES, period.last, chance)), factor * TURNS)
    git(bot.vault, "init")
    git(bot.vault, "add", "-A")
    git(bot.vault, "-c", "gc.autoDetach=false", "commit", "-m", "Years of notes")
    return pings


def logged_on(midnight: datetime, chance):
    for hour in (8, 13, 19):
        at = midnight + timedelta(hours=hour)
        yield Intake(str(at), "food", at, f"Dish {chance.randrange(30)}", None, "High", "Small", "Medium")
    yield Intake(str(midnight), "drug", midnight + timedelta(hours=9), "Vitamin D", 1)
