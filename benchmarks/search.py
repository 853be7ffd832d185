"""Search quality, speed and memory. Run: python -m benchmarks.search [quality] [speed] [scale] [VAULT]

DAYWARD_TEST_DATA names the folder that holds locomo/ and xquad/. Without arguments: quality and speed.
For a VAULT, which is any folder of Markdown notes, indexing is timed.
"""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import batched
from pathlib import Path

import numpy as np
import psutil

from benchmarks.search_data import locomo, mixed_vault, sentences, unique_words, write_notes, xquad
from config import Settings
from services.core.database import DATABASE
from services.core.prepared_models import LocalModel
from services.search import conversion
from services.search.passages import passages
from services.search.store import FORMAT, Store
from tests.support.bot_process import DAYWARD, Installation
from tests.support.fake_model import FakeModel, Reply
from tests.support.fake_telegram import FakeTelegram

MODEL = Settings.model_fields["embedding_model"].default
NOTES, TURNS, NOTES_FOR_SPEED = 2000, 5000, 700


def report(name, figure, target, met):
    print(f"{name:<58}{figure:>12}   target {target:<10}{'met' if met else 'MISSED'}", flush=True)


def at_least(name, figure, target):
    report(name, f"{figure:.3f}", f">= {target}", figure >= target)


def at_most(name, figure, target):
    report(name, f"{figure:.2f}", f"<= {target}", figure <= target)


def install(folder, notes, *stand_ins):
    installation = Installation(folder, *stand_ins, EMBEDDING_MODEL=MODEL)
    write_notes(installation.vault, notes)
    return installation


def ask(installation, queries, limit):
    typed = "".join(f"{' '.join(query.split())}\n" for query in queries)
    lines = installation.run("search", "--json", "--limit", limit, typed=typed).stdout.splitlines()
    return [json.loads(line)["results"] for line in lines]


def quality(data, folder):
    found = []
    for number, (notes, questions) in enumerate(locomo(data)):
        answers = ask(install(folder / f"talk{number}", notes), [question for question, _ in questions], 60)
        for (_, evidence), results in zip(questions, answers, strict=True):
            shown = "".join(result["text"] for result in results)[:4000]
            found.append([turn in shown for turn in evidence])
    at_least("LoCoMo evidence, mean of questions", statistics.mean(map(statistics.mean, found)), 0.86)
    print(f"The same, with all turns pooled: {sum(map(sum, found)) / sum(map(len, found)):.3f}")
    for file in sorted((data / "xquad").glob("*.json")):
        notes, questions = xquad(file)
        cases = questions + unique_words(notes, 300)
        answers = ask(install(folder / file.stem, notes), [query for query, _ in cases], 5)
        places = [
            [result["path"] == path for result in results]
            for (_, path), results in zip(cases, answers, strict=True)
        ]
        first = [any(row[:1]) for row in places[: len(questions)]]
        at_least(f"{file.stem}: right note first", statistics.mean(first), 0.93)
        at_least(
            f"{file.stem}: unique word in the top five",
            statistics.mean(map(any, places[len(questions) :])),
            0.98,
        )


def milliseconds(call, queries):
    times = []
    for query in queries:
        start = time.perf_counter()
        call(query)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def query_time(installation, queries):
    """From writing a line to `dayward search` until its answer is read."""
    command = [DAYWARD, "search", "--json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, env=installation.environment, **pipes) as process:

        def search(query):
            process.stdin.write(f"{query}\n")
            assert json.loads(process.stdout.readline())["results"]

        milliseconds(search, queries[:50])
        return milliseconds(search, queries[50:])


def bot_memory(folder):
    """In MiB, of the bot and its children, after some searches."""
    with FakeTelegram() as telegram, FakeModel() as model, install(folder, {}, telegram, model) as bot:
        bot.start()
        while "Nothing" in telegram.ask("/search_obsidian живопись").text:  # Only the model can answer this.
            time.sleep(1)
        for query in ("painting", "a trip with the family", "who won the game") * 5:
            telegram.ask(f"/search_obsidian {query}")
            time.sleep(1)
        process = psutil.Process(bot.process.pid)
        return sum(each.memory_info().rss for each in (process, *process.children())) / 2**20


def waking(folder):
    """From a message that follows a silence until the reply. Only the model can recall this note for it."""
    with (
        FakeTelegram() as telegram,
        FakeModel() as model,
        install(folder, {"dog.md": "Our puppy chewed the sofa."}, telegram, model) as bot,
    ):
        for file in bot.home.glob(f"{DATABASE}*"):  # It would take this Telegram's updates for old ones.
            file.unlink()
        bot.run("index")
        bot.settings["KEEP_LOADED_MINUTES"] = "0.05"
        process, times, recalled = psutil.Process(bot.start().process.pid), [], 0
        telegram.ask("/ping")
        for _ in range(7):
            time.sleep(6)
            while process.children():
                time.sleep(1)
            model.script(Reply("Oh no."))
            times.append(milliseconds(telegram.ask, ["Nasz szczeniak pogryzł kanapę"]))
            recalled += "Perhaps relevant" in model.requests[-1].messages[-1]["content"]
    print(
        f"A reply after a silence: {statistics.median(times):.0f} ms; recalled by meaning in {recalled} of 7"
    )


def sample_queries(data):
    return [question for _, questions in locomo(data) for question, _ in questions][::2][:250]


def plain_model():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MODEL, device="cpu")


def indexing(notes, folder, library):
    """The library is loaded and warm, and embeds a passage that repeats only once, as we do."""
    install(folder / "warm", {"a.md": "The model is prepared before anything is timed."}).run("index")
    installation = install(folder / "usual", notes)
    ours = milliseconds(installation.run, ["index"]) / 1000
    texts = [*dict.fromkeys(passage.text for text in notes.values() for passage in passages(text, "owner"))]
    library.encode(texts[:32])
    theirs = milliseconds(library.encode, [texts]) / 1000
    print(f"{len(texts)} passages: `dayward index` {ours:.1f} s, sentence-transformers {theirs:.1f} s")
    at_least("Indexing, times faster", theirs / ours, 3)
    return installation


def own_vault(vault, folder):
    """A copy of its notes is indexed."""
    files = sorted(filter(Path.is_file, vault.rglob("[!.]*.md")))
    notes = {str(file.relative_to(vault)): file.read_text(encoding="utf-8") for file in files}
    notes = {path: text for path, text in notes.items() if "/." not in f"/{path}"}
    if not notes:
        sys.exit(f"{vault} is neither a folder of notes nor one of: {', '.join(PARTS)}.")
    print(f"{vault}: {len(notes)} notes, {sum(len(text.split()) for text in notes.values()):,} words")
    indexing(notes, folder, plain_model())


def speed(data, folder):
    library, queries = plain_model(), sample_queries(data)
    installation = indexing(mixed_vault(data, NOTES_FOR_SPEED), folder, library)
    write_notes(installation.vault, mixed_vault(data, NOTES))
    installation.run("index")
    ours, theirs = query_time(installation, queries), milliseconds(library.encode, queries[50:])
    print(f"A query in {NOTES} notes {ours:.1f} ms; sentence-transformers embeds it in {theirs:.1f} ms")
    at_most("Warm query, share of that", ours / theirs, 0.5)
    at_most(f"MiB with search loaded, {NOTES} notes", bot_memory(folder / "usual"), 500)
    waking(folder / "usual")


def fill(installation, data, notes, turns):
    """Notes and chat turns with made-up vectors, in clusters as a model's are. Gives /ping's times."""
    write_notes(installation.vault, notes)
    installation.run("jobs")
    draw, texts = random.Random(3), sentences(data)
    with closing(sqlite3.connect(installation.home / DATABASE)) as db, db:
        for turn in range(turns):
            asked, answer = draw.choice(texts), draw.choice(texts)
            items = json.dumps([{"role": "user", "content": asked}, {"role": "assistant", "content": answer}])
            db.execute(
                """INSERT INTO history (conversation, at, label, trust, owner_text, items, summarised)
                   VALUES (1, ?, 'chat', 'owner', ?, ?, 1)""",
                (1.7e9 + 1000 * turn, asked, items),
            )
    # The bot finds the words while it is pinged, and the model's index then starts from that one.
    with (
        FakeTelegram() as telegram,
        FakeModel() as model,
        Installation(installation.folder, telegram, model) as bot,
    ):
        bot.start()
        telegram.ask("/ping")
        times, done = [], 0
        while done < len(notes) + turns:
            times.append(milliseconds(telegram.ask, ["/ping"]))
            time.sleep(1.1)  # The outbox paces what it sends.
            for link in installation.home.glob(f"index/words-v{FORMAT}"):
                store = Store(link.resolve())
                done = store.value("SELECT count(*) FROM documents")
    random_numbers = np.random.default_rng(4)
    basis = random_numbers.normal(size=(24, 384))
    for ids in batched([row[0] for row in store.all("SELECT id FROM vectors")], 5000, strict=False):
        vectors = random_numbers.normal(size=(len(ids), 24)) @ basis
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)
        store.execute_many(
            "UPDATE vectors SET vector = ? WHERE id = ?", zip(map(bytes, vectors), ids, strict=True)
        )
    name = LocalModel(Path(), MODEL, conversion.prepare).folder.name
    (installation.home / "index" / f"{name}-v{FORMAT}").symlink_to(
        store.folder.rename(store.folder.with_name(f"{name}-v{FORMAT}.made-up"))
    )
    subprocess.run([DAYWARD, "index"], env=installation.environment, check=True)
    return times


def scale(data, folder):
    times = []
    for factor in (1, 10):
        installation = install(folder / f"times{factor}", {})
        pings = fill(installation, data, mixed_vault(data, factor * NOTES), factor * TURNS)
        times.append(query_time(installation, sample_queries(data)))
        print(
            f"{factor * NOTES} notes and {factor * TURNS} turns: a query takes {times[-1]:.1f} ms", flush=True
        )
    at_most("Ten times the size, times slower", times[1] / times[0], 3)
    at_most(f"Slowest of {len(pings)} /pings during indexing, ms", max(pings), 100)
    at_most("MiB with search loaded, ten times the size", bot_memory(installation.folder), 600)


PARTS = {"quality": quality, "speed": speed, "scale": scale}

if __name__ == "__main__":
    for part in sys.argv[1:] or ["quality", "speed"]:
        with tempfile.TemporaryDirectory() as scratch:
            if part in PARTS:
                PARTS[part](Path(os.environ["DAYWARD_TEST_DATA"]), Path(scratch))
            else:
                own_vault(Path(part), Path(scratch))
