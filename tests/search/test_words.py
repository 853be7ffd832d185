"""Search by words, through the real application."""

import asyncio
import errno
import json
import os
import threading
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest

from services.core import Trust
from services.core.corpus import Corpus, Document
from services.search.scope import Scope, take_operators
from services.search.terms import terms
from tests.support.fake_model import Reply
from tests.support.in_process import shown


async def test_inflected_words_and_scripts_without_spaces_are_found(write, found):
    cases = {
        "Kraków lekarz": "Byłem u lekarza w Krakowie.",
        "lodz": "Pociąg do stacji Łódź.",
        "библиотека": "Мы встретились в библиотеке.",
        "Versicherung": "Die Krankenversicherungen werden teurer.",
        "图书馆": "我昨天去了图书馆看书。",
        "ラーメン": "駅前でラーメンを食べた。",
        "โรงพยาบาล": "เมื่อวานไปโรงพยาบาลกับแม่",
        "مكتبة": "ذهبت إلى المَكتبة أمس",
        "किताब": "मैंने दो किताबें पढ़ीं",
        "학교": "오늘 학교에서 공부했다",
        "crème": unicodedata.normalize("NFD", "Une crème brûlée."),
        "istanbul": "İSTANBUL'da kaldık.",
    }
    write({f"{number}.md": text for number, text in enumerate(cases.values())})
    assert [(await found(query))[:1] for query in cases] == [[f"{number}.md"] for number in range(len(cases))]


async def test_a_changed_note_keeps_the_passages_before_the_change(write, found, monkeypatch):
    write({"a.md": "09:00\nWalnuts.\n\n10:00\nHerring.\n\n11:00\nPlums.\n"})
    assert await found("herring") == ["a.md"]
    read = []
    monkeypatch.setattr("services.search.store.terms", lambda text: read.append(text) or terms(text))
    write({"a.md": "09:00\nWalnuts.\n\n10:00\nQuince.\n"})
    assert [await found(word) for word in ("walnuts", "quince", "herring", "plums")] == [["a.md"]] * 2 + [
        []
    ] * 2
    assert read
    assert not any("Walnuts" in text for text in read)


async def test_titles_aliases_tags_and_dates_count(write, found):
    write({"Sourdough.md": "", "a.md": "---\naliases: [Levain]\n---\nFeed it.", "2026-03-08.md": "Rain."})
    write({"b.md": "---\n: [broken\n---\nWalnuts.", "2026-04-08.md": "Rain."})
    queries = {
        "sourdough": "Sourdough",
        "levain feed": "a",
        "walnuts": "b",
        "rain 8 March 2026": "2026-03-08",
    }
    assert {query: (await found(query))[0].removesuffix(".md") for query in queries} == queries


async def test_a_time_a_folder_or_a_tag_narrows_it(write, found):
    write({"2026-03-08.md": "Dentist.", "2026-07-01.md": "Dentist last March? #Health/teeth"})
    write({"My Work/a.md": "Dentist.", "My Workshop/b.md": "Dentist. #healthy"})
    assert await found("dentist last March") == await found("last March") == ["2026-03-08.md"]
    assert await found('dentist folder:"my work"') == await found('folder:"My Work"') == ["My Work/a.md"]
    assert await found("dentist #health") == await found("tag:health") == ["2026-07-01.md"]
    assert len(await found("dentist yesterday")) == 4
    write({"c.md": "Start with `#include`."})
    assert await found("#include") == ["c.md"]


@pytest.mark.parametrize("query", ["health", "#health", "tag:health", "#health yesterday"])
async def test_a_tag_finds_the_passages_where_it_stands(owner, write, query):
    write({"2027-01-14.md": "09:00\nBought milk.\n\n10:00\nKnee hurts. #health\n\n11:00\nPaid the rent.\n"})
    write({"2027-01-14 Plan.md": "---\ntags: [health]\n---\n# Shopping\nNails."})
    assert {hit.text for hit in await owner.app.index.find(query)} == {
        "10:00\nKnee hurts. #health",
        "---\ntags: [health]\n---",
    }


async def test_a_word_counts_the_same_wherever_it_stands_in_a_line(owner, write):
    write({"a.md": "Anna: lovely weather", "b.md": "Lovely weather, Anna"})
    one, other = await owner.app.index.find("Anna")
    assert one.score == other.score


@pytest.mark.parametrize(
    "query", ["", '"', "a AND NOT b*", "'; DROP TABLE words", "\ud800\0", "9999-99", "x " * 10**5], ids=len
)
async def test_any_query_is_only_text(write, found, query):
    write({"fruit.md": "Plums."})
    assert await found(query) == []


async def test_only_the_owners_daily_entries_are_trusted(owner, write):
    owner.app.notes.append("1", "Plums from me.", owner.app.clock.now())
    owner.app.notes.append("2", "Plums from others.", owner.app.clock.now(), trust=Trust.FOREIGN)
    owner.app.notes.append("3", "Plums again.", owner.app.clock.now())
    write({"Clips/2027-01-15.md": "Plums clipped."})
    trusted = {hit.text.split()[-1]: hit.trust is Trust.OWNER for hit in await owner.app.index.find("plums")}
    assert trusted == {"me.": True, "others.": False, "again.": True, "clipped.": False}


async def test_kinds_and_audiences_limit_a_search(owner, write):
    write({"diary.md": "Plums."})
    index, labels = owner.app.index, ("", "shared", "room:a", "room:b")
    posts = [Document(f"to {label}", "Plums.", audience=label) for label in labels]
    index.corpora["post"] = Corpus(kind="post", documents=lambda keys: posts)
    index.changed("post")
    await index.refresh()

    async def keys(**limits):
        return sorted(hit.key for hit in await index.search("plums", **limits))

    assert len(await keys()) == 5
    assert await keys(audiences=["shared", "room:a"]) == ["to room:a", "to shared"]
    assert await keys(audiences=[]) == await keys(kinds=["note"], audiences=["shared"]) == []


async def test_exclusions_hold(owner, write, found, tmp_path):
    rules = json.dumps({"userIgnoreFilters": ["archive/", r"/draft\d/", "/(/", 5]})
    names = ["kept.md", "Archive/a.md", "x/Draft1.md", ".trash/b.md", "c.txt", "../outside.md"]
    write(dict.fromkeys(names, "Plums.") | {".obsidian/app.json": rules})
    (owner.vault / "link.md").symlink_to(tmp_path / "outside.md")
    assert await found("plums") == ["kept.md"]


async def test_a_folder_is_private_as_soon_as_the_setting_changes(owner, model, write, found):
    write({"Therapy/a.md": "Plums, in secret.", "b.md": "Plums, in the open."})
    assert len(await found("plums")) == 2
    index = owner.restart(PRIVATE_FOLDERS="therapy").index
    index._stale.clear()  # As if the first reading of the vault had not ended.
    assert [hit.path for hit in await index.search("plums")] == ["b.md"]
    model.script(Reply(calls=[("semantic_search", {"query": "plums", "limit": 5})]))
    await owner.say("plums?")
    assert "in the open" in str(model.requests[-1].tool_results)
    assert "in secret" not in str([request.messages for request in model.requests])
    assert "Therapy/a.md" not in await index.paths()


async def test_the_nightly_job_goes_by_content(owner, write, found):
    write({"same.md": "Figs.", "edited.md": "Pears.", "deleted.md": "Limes."})
    await owner.app.index.refresh()
    write({"same.md": "Figs.", "edited.md": "Dates.", "new.md": "Kiwis."})
    (owner.vault / "deleted.md").unlink()
    status = await owner.app.scheduler.run_to_end("search_index")
    assert status.last_result == "2 processed, 1 skipped, 1 deleted."
    assert [await found(word) for word in ("pears", "limes", "dates")] == [[], [], ["edited.md"]]


async def test_evicted_notes_are_deferred_with_one_warning_and_never_dropped(
    owner, write, found, monkeypatch
):
    write({f"{number}.md": "Plums." for number in range(60)} | {"stub.md": "Quinces."})
    await owner.app.index.refresh()
    (owner.vault / "stub.md").rename(owner.vault / ".stub.md.icloud")
    read_bytes, readers = Path.read_bytes, set()

    def evicted(path):
        if path.stem.isdigit():
            readers.add(threading.current_thread())
            raise OSError(errno.EDEADLK, "Resource deadlock avoided")
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", evicted)
    for _ in range(2):
        assert str(await owner.app.index.audit()) == "0 processed, 0 skipped, 0 deleted, 61 left for later"
    [warning] = owner.delivered()
    assert "iCloud" in warning.text
    assert threading.main_thread() not in readers
    assert len(await owner.app.index.find("plums", 100)) == 60
    assert await found("quinces") == ["stub.md"]


async def test_a_vault_or_folder_out_of_reach_is_not_taken_for_deleted(owner, write, found, monkeypatch):
    write({"Locked/a.md": "Plums."})
    await owner.app.index.refresh()
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: scandir(f"{path}-no" if "Locked" in str(path) else path))
    assert await found("plums") == ["Locked/a.md"]
    owner.vault.rename(owner.vault.with_name("unplugged"))
    assert await found("plums") == ["Locked/a.md"]


async def test_a_vault_that_stays_away_is_told_of_once(owner, found):
    owner.vault.rmdir()
    notices = []
    for _ in range(4):
        await found("plums")
        notices.append(len(owner.delivered()))
        owner.time.advance(minutes=10)
    assert notices == [0, 0, 1, 0]
    owner.vault.mkdir()
    await found("plums")
    assert not owner.app.outages.current()


@pytest.mark.parametrize("content", [b"", b"no database" * 1000], ids=len)
async def test_a_damaged_index_is_built_again(owner, write, found, content):
    write({"a.md": "Plums."})
    await found("plums")
    for file in owner.app.settings.dayward_home.glob("index/*.*/index.db*"):
        file.unlink()
        file.write_bytes(content)
    owner.restart()
    assert await found("plums") == ["a.md"]


async def test_a_reply_does_not_wait_for_notes_that_are_being_indexed(owner, model, write, monkeypatch):
    write({f"{number}.md": "Plums." for number in range(24)})
    replied, read_bytes = threading.Event(), Path.read_bytes
    monkeypatch.setattr(
        Path, "read_bytes", lambda path: (path.stem == "5" and replied.wait(30), read_bytes(path))[1]
    )
    indexing = asyncio.create_task(owner.app.index.refresh("note"))
    model.script(Reply("Hello."))
    [reply] = await owner.say("Any news about plums?")
    assert (reply.text, indexing.done()) == ("Hello.", False)
    replied.set()
    assert (await indexing).processed == 24


async def test_search_obsidian_has_buttons_that_show_the_note(owner, write):
    name = "Bardzo długa nazwa " * 5
    write(
        {
            f"{name}.md": "---\ntags: [fruit]\n---\n*Plums* [x](y)\n\n# More\nAnd pears.",
            "Long.md": "Plums. " * 2000,
        }
    )
    [results] = await owner.command("/search_obsidian plums")
    assert "*Plums* [x](y)" in shown(results)
    buttons = {button.label[3:7]: button for [button] in results.buttons[:-1]}
    assert all(len(f"{button.action}:{button.argument}".encode()) <= 64 for button in buttons.values())
    [note] = await owner.tap(results, buttons["Bard"].label)
    assert "And pears." in shown(note)
    [long] = await owner.tap(results, buttons["Long"].label)
    assert long.file.data == b"Plums. " * 2000
    (owner.vault / "Long.md").unlink()
    [gone] = await owner.tap(results, buttons["Long"].label)
    assert "moved or deleted" in gone.text


async def test_a_long_note_leaves_the_others_their_places_in_the_list(owner, write):
    visits = "".join(f"# Visit {number}\nThe dentist looked at tooth {number}.\n\n" for number in range(120))
    write({f"{name}.md": "Call the dentist." for name in "abc"} | {"teeth.md": visits})
    [results] = await owner.command("/search_obsidian dentist")
    assert {button.label[3:] for [button] in results.buttons[:-1]} == {"a", "b", "c", "teeth"}


async def test_a_kind_that_is_kept_apart_takes_no_places(owner, write, found):
    moods = [Document(str(number), "Happy birthday") for number in range(200)]
    index = owner.app.index
    index.corpora["mood"] = Corpus(kind="mood", documents=lambda keys: moods, apart=True)
    index.changed("mood")
    write({"Ada.md": "Her birthday is in May."})
    assert await found("happy birthday") == ["Ada.md"]
    assert [hit.path for hit in await index.search("happy birthday", kinds=["note", "mood"])] == ["Ada.md"]
    assert len(await index.search("happy birthday", kinds=["mood"])) == 10


async def test_the_watcher_follows_folders_odd_names_and_a_replaced_vault(owner, write, tmp_path):
    index, vault = owner.app.index, owner.vault

    async def comes_to_hold(*paths):
        async with asyncio.timeout(20):
            while not (index.watched and set(await index.paths()) == set(paths)):
                await index.refresh("note")
                await asyncio.sleep(0.05)

    write({"Node.md/a.md": "Plums."})
    watching = asyncio.create_task(owner.app.job("watch_vault").run())
    try:
        await comes_to_hold("Node.md/a.md")
        (vault / "Node.md").rename(vault / "Żółć.md")
        await comes_to_hold("Żółć.md/a.md")
        with suppress(OSError):  # macOS refuses the name.
            (vault / os.fsdecode(b"caf\xe9.txt")).touch()
        write({unicodedata.normalize("NFD", "crème.md"): "Figs."})
        await comes_to_hold("Żółć.md/a.md", "crème.md")
        (vault / "Żółć.md").rename(tmp_path / "taken out")
        await comes_to_hold("crème.md")
        next(vault.glob("cr*.md")).rename(vault / "Figs.md")
        await comes_to_hold("Figs.md")
        vault.rename(tmp_path / "old")
        write({"b.md": "Pears."})
        await comes_to_hold("b.md")
        write({"c.md": "Limes."})
        await comes_to_hold("b.md", "c.md")
    finally:
        watching.cancel()
        await asyncio.wait([watching])


def test_punctuation_after_a_lone_tag_is_no_wording():
    assert take_operators("#health.", Scope()) == ("", Scope(tags=("health",)))
