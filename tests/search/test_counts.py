"""A search says how much there is, lists by date, and gives the owner every line."""

import json
from datetime import date, timedelta

import pytest

from tests.support.fake_model import Reply
from tests.support.in_process import shown

DAYS = [date(2026, 1, 1) + timedelta(3 * number) for number in range(57)]
COUNT = " lines (on 57 days, 2026-01-01 to 2026-06-18)"


@pytest.fixture
def diary(owner, write):
    write({f"{day}.md": f"Yoga at dawn, class {day.day}.\nRain.\nMore YOGA after dinner." for day in DAYS})
    write({"Secret/a.md": "Yoga in secret.", "b.md": "A yogurt."})
    owner.restart(PRIVATE_FOLDERS="Secret")


@pytest.fixture
def ask(owner, model):
    async def ask(tool, **arguments):
        model.script(Reply(calls=[(tool, arguments)]), Reply("There."))
        sent = await owner.say("How often?")
        return str(model.requests[-1].tool_results), sent

    return ask


async def test_a_cut_search_gives_the_true_count(diary, ask):
    told, _ = await ask("semantic_search", query="yoga", limit=500)
    assert f"114 note{COUNT}" in told and "Not shown here: 74" in told


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("semantic_search", {"query": "yoga show:all"}), ("search_vault", {"text": "yoga", "show": "all"})],
)
async def test_asked_for_all_the_owner_gets_every_line(diary, ask, tool, arguments):
    told, sent = await ask(tool, **arguments)
    [listed] = [message.file.data.decode() for message in sent if message.file]
    assert (
        "114 " in told
        and COUNT in told
        and len(told) < 7000
        and any(COUNT in shown(message) for message in sent)
    )
    assert listed.lower().count("yoga") == 114 and "secret" not in listed + told
    assert listed.splitlines()[-1].startswith("2026-06-18")


async def test_date_order_reaches_past_the_best_matches(diary, owner, ask):
    for show, days in (("newest", DAYS[::-1]), ("oldest", DAYS)):
        hits = (await owner.app.index.look_up(f"dawn show:{show}", 3)).hits
        assert [hit.day for hit in hits] == days[:3]
    told, _ = await ask("search_vault", text="dawn", show="newest")
    assert told.index("2026-06-18.md") < told.index("2026-06-15.md") and "27 more" in told


async def test_the_command_counts_and_has_a_button_for_every_line(diary, owner):
    [results] = await owner.command("/search_obsidian dawn March 2026")
    assert "10 note lines (on 10 days, 2026-03-02 to 2026-03-29). Not shown here: 5" in shown(results)
    [every] = await owner.tap(results, "Every line")
    assert shown(every).count("Yoga at dawn") == 10


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("lodz", 2),
        ("图书馆", 1),
        ("ยาบาล", 1),
        ("car", 1),
        ("plum", 2),
        ("plum jam", 1),
        ("12", 1),
        ("학교", 1),
        ('"', 0),
    ],
)
async def test_what_counts_as_holding_the_words(owner, write, query, count):
    lines = [
        "Łódź",
        "w LODZ",
        "我去了图书馆看书",
        "ไปโรงพยาบาลกับ",
        "a car",
        "care",
        "Plums",
        "jam of plum",
        "12",
        "123",
    ]
    write({"a.md": "\n".join([*lines, "오늘 학교에서"])})
    assert len((await owner.app.index.look_up(query, 5)).lines) == count


async def test_a_few_shared_letters_are_a_weak_match(diary, ask):
    assert "weak" not in (await ask("semantic_search", query="dinner"))[0]
    told, _ = await ask("semantic_search", query="dinosaur winner")
    assert "weak match" in told and "All are weak" in told


def test_the_command_line_keeps_its_keys_and_counts_the_archive(installation):
    (installation.vault / "2026-01-01.md").write_text("A heron.")
    said = [
        {
            "uuid": str(number),
            "created_at": "2026-02-01T10:00:00Z",
            "sender": "human",
            "text": f"Heron {number}\nand a crow",
        }
        for number in range(30)
    ]
    export = installation.folder / "conversations.json"
    export.write_text(
        json.dumps(
            [{"uuid": "1", "name": "Birds", "created_at": "2026-02-01T10:00:00Z", "chat_messages": said}]
        )
    )
    installation.run("import", export)
    printed = installation.run("search", "--limit", 4, "--json", typed="heron\nheron show:all\n\n").stdout
    best, every, blank = map(json.loads, printed.splitlines())
    assert (len(best["results"]), best["more"], len(every["results"]), every["more"]) == (4, 27, 31, 0)
    assert best["results"][0].keys() == {"path", "kind", "text", "score"} and blank["results"] == []


async def test_where_counting_stops_it_says_so_and_the_newest_are_right(diary, owner, monkeypatch):
    for module in ("index", "results"):
        monkeypatch.setattr(f"services.search.{module}.MAX_LINES", 10)
    results = await owner.app.index.look_up("dawn show:newest", 1)
    assert results.hits[0].day == DAYS[-1] and "there may be more" in results.count()
