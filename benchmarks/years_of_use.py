"""A data folder and a vault as years of use leave them, at the usual size times a factor."""

import json
import random
import time
from datetime import date, datetime, timedelta

from benchmarks.search import NOTES, TURNS, fill, install
from benchmarks.search_data import sentences
from services.core import Period
from services.core.events import KEPT_EVENTS
from services.health.metrics import METRICS
from services.intake.log import Intake
from services.memory.fact import HEADINGS, new_fact
from tests.calendars.support import event, ics
from tests.support.chat_exports import chatgpt
from tests.support.in_process import Owner
from tests.support.two_clones import git

HEALTH_DAYS, FACTS, EVENTS, OLD_CHATS, REMINDERS = 730, 100, 1000, 200, 20
HABITS = ("wine", "coffee", "sauna", "reading", "late_meal", "yoga")


def write_table(path, days, chance):
    names = ("sleep_score", "sleep_hours", "hrv", "resting_hr", "stress", "body_battery", "steps")
    rows = [",".join(("date", *names, *HABITS))]
    for day in days:
        figures = (chance.triangular(METRICS[name].low, METRICS[name].high) for name in names)
        habits = (int(chance.random() < 0.25) for _ in HABITS)
        rows.append(",".join(map(str, (day, *map(round, figures), *habits))))
    path.write_text("\n".join(rows))


def write_calendar(path, days, count, chance):
    starts = (f"DTSTART;TZID=Europe/Warsaw:{chance.choice(days):%Y%m%d}T100000" for _ in range(count))
    events = (
        event(f"Meeting {number}", start, "DURATION:PT45M", *["RRULE:FREQ=WEEKLY"] * (number < 10))
        for number, start in enumerate(starts)
    )
    path.write_text(ics(*events))


async def live(folder, data, factor):
    """Gives the times of /ping while the bot first indexed it all."""
    bot, chance, texts = install(folder, {}), random.Random(11), sentences(data)
    owner = Owner(folder, time.time)
    app = owner.app
    days = Period.ending(app.clock.today(), factor * HEALTH_DAYS).days()
    write_table(folder / "table.csv", days, chance)
    write_calendar(folder / "calendar.ics", days, factor * EVENTS, chance)
    chats = [chatgpt(str(n), f"Chat {n}", *chance.sample(texts, 10)) for n in range(factor * OLD_CHATS)]
    (folder / "conversations.json").write_text(json.dumps(chats))
    for name in ("table.csv", "conversations.json"):
        bot.run("import", folder / name)
    app.intake.store([logged for day in days for logged in _intake(app.clock.start_of(day), chance)])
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
    pings = fill(bot, data, factor * NOTES, factor * TURNS)
    git(bot.vault, "init")
    git(bot.vault, "add", "-A")
    git(bot.vault, "commit", "-m", "Years of notes")
    return pings


def _intake(midnight: datetime, chance):
    for hour in (8, 13, 19):
        at = midnight + timedelta(hours=hour)
        yield Intake(str(at), "food", at, f"Dish {chance.randrange(30)}", None, "High", "Small", "Medium")
    yield Intake(str(midnight), "drug", midnight + timedelta(hours=9), "Vitamin D", 1)
