"""How long each page of the dashboard takes over HTTP, after years of use.

Run: python -m benchmarks.dashboard
"""

import asyncio
import random
import tempfile
import time
from datetime import timedelta
from functools import partial
from pathlib import Path

import bot.telegram.daemon  # noqa: F401 - loaded in the bot before any page is asked for
from assistant.transcript import assistant_item, user_item
from benchmarks.life_context import PROSE, measure
from services.events import KEPT_EVENTS
from services.health.metrics import METRICS
from services.life_context.section import Period
from services.memory.fact import new_fact
from services.trust import Trust
from tests.dashboard.conftest import Served
from tests.dashboard.test_pages import PAGES
from tests.support.in_process import Owner

NOTES, HEALTH_DAYS, TURNS, FACTS = 2_000, 730, 5_000, 300


def live(owner):
    app, chance, today = owner.app, random.Random(1), owner.app.clock.today()
    for back in range(NOTES):
        (owner.vault / f"{today - timedelta(days=back)}.md").write_text(PROSE)
    days = Period.ending(today, HEALTH_DAYS).days()
    app.health.save(
        "table", {day: {n: chance.uniform(it.low, it.high) for n, it in METRICS.items()} for day in days}
    )
    facts = [new_fact(f"Knows person number {n}", "people", "normal", today, "chat") for n in range(FACTS)]
    app.memory.edit(lambda edit: [edit.add(fact) for fact in facts], for_model=False)
    app.scheduler.statuses()
    with app.db.transaction():
        for n in range(TURNS):
            app.history.add(1, "your reply", [user_item(PROSE), assistant_item(PROSE)], Trust.OWNER)
            if n < 60:
                row = "INSERT INTO dashboard_chat (at, from_owner, text) VALUES (?, ?, ?)"
                app.db.execute(row, time.time(), n % 2, f"**{n}** {PROSE}")
        # The feed's worst case: a full log, with nothing in it that the first page shows.
        for _ in range(KEPT_EVENTS):
            app.events.record("job", name="vault_sync", failed=False, by_hand=False, result="Nothing new.")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        owner = Owner(Path(folder), time.time)
        live(owner)
        owner.restart()
        served = await Served(owner).start()
        print(f"{'In ms, with the client in the same process':<46}{'Wall':>8}{'CPU':>8}{'Target':>8}")
        for path in [*PAGES, "/health?days=730", "/memory?q=person"]:
            await measure(f"{path}, first", 100, partial(served.text, path), runs=1)
            await measure(f"{path}, median", 100, partial(served.text, path))
        await served.stop()


if __name__ == "__main__":
    asyncio.run(main())
