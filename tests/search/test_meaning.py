"""Search with the real model and the real Chroma."""

import asyncio
import json
import time

import numpy as np
import psutil
import pytest

from benchmarks.search_data import write_notes
from scheduled_tasks.search import SearchJobs
from services.core.corpus import Document
from services.search.neighbours import Neighbours
from services.search.results import is_weak
from services.search.scope import Scope
from services.search.store import Store
from services.search.tokens import load_tokenizer
from tests.search.conftest import MODEL
from tests.support.bot_process import Installation
from tests.support.fake_model import Reply

NOTES = {
    "dog.md": "Our puppy chewed the sofa.",
    "money.md": "The bank raised the mortgage rate.",
    "teeth.md": "Byłem u dentysty, bolał mnie ząb.",
}


@pytest.fixture
async def index(owner, write):
    write(NOTES)
    index = owner.restart(EMBEDDING_MODEL=MODEL).index
    yield index
    index.close()


async def test_words_answer_first_then_meaning_across_languages(owner, index, found):
    [early] = await index.find("puppy")
    assert (early.path, early.similarity) == ("dog.md", None)
    assert await index.embed() == 3
    assert [(await found(query))[0] for query in ("toothache", "собака", "贷款利率")] == [
        "teeth.md",
        "dog.md",
        "money.md",
    ]
    assert not await index.search("toothache", kinds=["fact"])
    assert [is_weak(hit) for hit in await index.find("toothache")] == [False, True, True]

    (owner.vault / "dog.md").rename(owner.vault / "pet.md")
    (owner.vault / "money.md").unlink()
    assert str(await index.audit()) == "1 processed, 1 skipped, 2 deleted"
    assert await index.embed() == 0
    assert await found("собака") == ["pet.md", "teeth.md"]


async def test_the_entries_beside_a_tagged_one_gain_nothing_from_its_tag(index, write):
    tagged, related = "10:00\nKnee hurts. #health", "The doctor says that I am fit and well."
    write({"2027-01-14.md": f"09:00\nBought nails.\n\n{tagged}\n\n11:00\nPaid the rent.\n", "a.md": related})
    await index.refresh()
    await index.embed()
    assert [hit.text for hit in await index.find("health", 2)] == [tagged, related]
    assert [hit.text for hit in await index.find("#health")] == [tagged]


async def test_after_a_restart_a_search_waits_for_the_model_but_not_for_chroma(
    owner, index, found, monkeypatch
):
    monkeypatch.setattr("services.search.model._HEAD_START_SECONDS", 600)
    monkeypatch.setattr("services.search.model._SCAN_SECONDS", 60)
    await index.refresh()
    await index.embed()
    index.close()
    [graph] = owner.app.settings.dayward_home.glob("index/*.*/chroma")
    graph.rename(graph.with_name("away"))
    assert (await found("собака"))[0] == "dog.md"
    assert await index.model.meaning("toothache", 1, Scope(), timeout=0)
    assert not graph.exists()


async def test_the_model_ends_when_idle_and_a_message_or_a_search_then_finds_as_much(
    owner, model, write, monkeypatch
):
    async def until(is_so):
        async with asyncio.timeout(60):
            while not is_so():
                await asyncio.sleep(0.05)

    write(NOTES)
    monkeypatch.setattr("services.search.index.WAKE_SECONDS", 60)
    monkeypatch.setattr("assistant.tools.memory.recall.TIMEOUT_SECONDS", 60)
    index = owner.restart(EMBEDDING_MODEL=MODEL, KEEP_LOADED_MINUTES="0.025").index
    await index.refresh()
    daemon = asyncio.create_task(SearchJobs(index, owner.app.vault, owner.app.outbox, list).embed_passages())
    try:
        await until(lambda: index.model.is_settled)
        await until(lambda: not index.model.loaded)
        await asyncio.sleep(1.1)  # The daemon looks again, and finds nothing to do.
        assert not index.model.loaded
        model.script(Reply("Oh no."))
        await owner.say("Nasz szczeniak pogryzł kanapę")
        assert "[Perhaps relevant" in model.requests[-1].messages[-1]["content"]
        assert (await index.find("puppy"))[0].similarity > 0.3
    finally:
        daemon.cancel()
        index.close()


async def test_chat_alone_does_not_load_the_model(owner, model, write, monkeypatch):
    index, woken = owner.restart(EMBEDDING_MODEL=MODEL).index, []
    monkeypatch.setattr(index.model, "wake", woken.append)
    for text in ("hi", "How are you today?"):
        model.script(Reply("Fine."))
        await owner.say(text)
        await index.refresh()
    assert (await index.unembedded(), await index.wants_model(), woken) == (2, False, [])
    write(NOTES)
    await index.audit()
    await index.search("How are you today?")
    assert await index.wants_model()
    assert woken


async def test_text_beyond_the_models_window_counts(index):
    from services.search.embedder import Embedder

    await index.model.files.prepare()
    folder = index.model.files.folder
    embedder, filler = Embedder(folder, load_tokenizer(folder)), "It was late. " * 35
    assert embedder.passage(filler + "Our puppy barks. " * 15) @ embedder.query("dog") > (
        embedder.passage(filler + "The bank lends. " * 20) @ embedder.query("dog") + 0.05
    )


async def test_a_damaged_graph_is_made_again_from_the_stored_vectors(owner, index, found):
    await index.refresh()
    await index.embed()
    index.close()
    [file] = owner.app.settings.dayward_home.glob("index/*.*/chroma/chroma.sqlite3")
    file.write_bytes(b"damaged" * 1000)
    assert await index.embed() == 0
    assert (await found("toothache"))[0] == "teeth.md"
    assert not owner.delivered()


async def test_a_failed_download_is_one_outage_while_words_answer(owner, write, found, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    index = owner.restart(EMBEDDING_MODEL=MODEL, DAYWARD_CACHE=str(tmp_path / "cache")).index
    assert (await found("puppy"), await index.embed()) == ([], 0)
    assert not (tmp_path / "cache").exists()
    write(NOTES)
    for _ in range(2):
        assert await found("puppy") == ["dog.md"]
        with pytest.raises(Exception, match="could not be downloaded"):
            await index.embed()
    [notice] = owner.delivered()
    assert "words alone" in notice.text


def test_the_graph_follows_the_stored_vectors_in_one_process_at_a_time(tmp_path):
    Store.begin(tmp_path / "index", None)
    store, directions = Store(tmp_path / "index"), np.eye(50, dtype=np.float16)
    for number, direction in enumerate(directions, 1):
        store.put("note", Document(str(number), f"Text {number}"), "")
        store.execute("UPDATE vectors SET vector = ? WHERE id = ?", direction.tobytes(), number)
    first, second = Neighbours(store, False), Neighbours(store, False)
    while first.catch_up(20):
        pass
    assert (first.complete, second.catch_up(20), second.complete) == (True, False, False)
    assert first.nearest(directions[6].astype(np.float32), 1) == [7]
    store.remove("note", "7")
    assert first.catch_up(20)
    assert 7 not in first.nearest(directions[6].astype(np.float32), 10)


def first_path(installation, query):
    return json.loads(installation.run("search", "--json", query).stdout)["results"][0]["path"]


def test_indexing_resumes_after_a_kill_and_follows_a_change_of_model(tmp_path):
    with Installation(tmp_path) as installed:
        write_notes(installed.vault, NOTES | {f"{number}.md": f"Parcel {number}." for number in range(400)})
        assert first_path(installed, "puppy") == "dog.md"
        installed.settings["EMBEDDING_MODEL"] = MODEL
        installed.start("index")
        while "Embedded" not in installed.output.read_text():
            assert installed.process.poll() is None, installed.output.read_text()
            time.sleep(0.01)
        installed.kill()
        counts = json.loads(installed.run("index", "--json").stdout)
        assert (counts["skipped"], counts["processed"]) == (403, 0)
        assert counts["embedded"] < 403
        answers = installed.run("search", "--json", "--limit", 1, typed="toothache\nсобака\n").stdout
        assert [json.loads(line)["results"][0]["text"] for line in answers.splitlines()] == [
            NOTES["teeth.md"],
            NOTES["dog.md"],
        ]


def test_the_running_bot_follows_edits_and_shares_the_index(installation, telegram):
    def bot_finds(query, name):
        deadline = time.monotonic() + 60
        while True:
            after = len(telegram.sent)
            telegram.say(f"/search_obsidian {query}")
            if telegram.wait_for("", after=after).text.startswith(f"1. {name}"):
                return
            assert time.monotonic() < deadline
            time.sleep(0.3)

    installation.settings["EMBEDDING_MODEL"] = MODEL
    installation.start()
    telegram.say("hi")
    telegram.wait_for("")
    time.sleep(3)
    assert not psutil.Process(installation.process.pid).children()
    write_notes(installation.vault, NOTES)
    bot_finds("toothache", "teeth")
    write_notes(installation.vault, {"New/sea.md": "We sailed along the coast."})
    bot_finds("Segelboot", "New/sea")
    assert first_path(installation, "собака") == "dog.md"
    installation.run("index", "--rebuild")
    bot_finds("собака", "dog")
