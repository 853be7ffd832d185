"""Our own time from a settled work message to its draft, with a real Synapse and an instant model.

Needs `synapse_homeserver` on PATH. With --meaning the index also searches with the embedding model.
"""

import asyncio
import random
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median, quantiles

from config import Settings
from services.twin.chat import WorkMessage
from tests.support.driven_time import DrivenTime
from tests.support.fake_model import FakeModel
from tests.twin.office import Office, offer_knowledge
from tests.twin.synapse import running_synapse

MESSAGES, DOCUMENTS, ROOMS, QUESTIONS = 10_000, 2_000, 20, 60
chance = random.Random(7)
WORDS = ["".join(chance.choices("aeioubdklmnprst", k=chance.randint(3, 9))) for _ in range(5000)]
WEIGHTS = [1 / rank for rank in range(1, len(WORDS) + 1)]


def sentence(length):
    return " ".join(chance.choices(WORDS, WEIGHTS, k=length))


async def fill(office, room):
    app = office.app
    with app.db.transaction():
        for number in range(MESSAGES):
            place = f"!{number % ROOMS}:work.test" if number % ROOMS else room
            person, author = chance.choice([(office.me, "owner"), (office.ana, "other")])
            app.work_chat.add(
                WorkMessage(0, f"${number}", place, "", person.id, "A", sentence(12), 0, False, author, None)
            )
    shared = ["jira:OPS", "confluence:OPS", "gitlab:ops/app", "code:app"]
    offer_knowledge(app, {name: [sentence(80) for _ in range(DOCUMENTS // len(shared))] for name in shared})
    office.rules(settle_seconds=0, rooms={room: {"share": shared}})
    app.index.changed("work_chat")
    await app.index.refresh()
    await app.index.embed(hurry=True)


async def measure(office):
    room, wall, cpu = await office.room(), [], []
    await fill(office, room)
    for _ in range(QUESTIONS + 1):
        office.ana.say(room, f"{sentence(12)}?")
        await office.listen()
        started, cpu_started = time.perf_counter(), time.process_time()
        await office.app.replier.step()
        wall.append(1000 * (time.perf_counter() - started))
        cpu.append(1000 * (time.process_time() - cpu_started))
        assert office.delivered()[-1].buttons[0][0].label == "Approve" and office.prompts()[-1]["sources"]
    office.app.index.close()
    print(f"{MESSAGES:,} messages and {DOCUMENTS:,} documents; the stand-in model's two answers are included")
    for name, times in {"Settled message to draft": wall[1:], "CPU of this process": cpu[1:]}.items():
        print(f"{name}: median {median(times):.1f} ms, p95 {quantiles(times, n=20)[-1]:.1f}")


if __name__ == "__main__":
    meaning = {"EMBEDDING_MODEL": Settings.model_fields["embedding_model"].default}
    settings = {"DAILY_TOKEN_LIMIT": "0"} | (meaning if "--meaning" in sys.argv else {})
    with tempfile.TemporaryDirectory() as name, running_synapse(Path(name)) as url, FakeModel() as model:
        asyncio.run(measure(Office(url, Path(name), DrivenTime(datetime.now(UTC)), model, **settings)))
