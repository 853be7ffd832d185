import json

import pytest

from services.core import Period
from tests.memory.samples import UNTIDY
from tests.support.in_process import shown

FORWARDED = {"foreign_source": "forwarded message"}


async def test_two_saves_on_one_day_each_add_one_row(owner, save, file):
    receipt, _ = await save("Is allergic to walnuts", core=True)
    first = file.read_text()
    await save("Works at *Acme*", "work")
    assert shown(receipt) == "🧠 Remembered: Is allergic to walnuts (always in mind)"
    assert [line for line in file.read_text().splitlines() if "Acme" not in line] == first.splitlines()
    assert first.count("\n## ") == 8
    assert "| 2027-01-15 | 2027-01-15 | chat 2027-01-15 | active | | core |" in first
    assert owner.app.vault_git.has_uncommitted()


async def test_saying_a_fact_again_only_moves_its_last_seen(owner, save):
    await save("Is allergic to walnuts", core=True)
    owner.time.advance(days=3)
    receipt, _ = await save("is allergic to  walnuts.")
    [fact] = owner.app.memory.facts(for_model=True)
    assert (fact.first_seen, fact.last_seen, fact.is_core) == ("2027-01-15", "2027-01-18", True)
    assert "Already known" in receipt.text


async def test_a_move_keeps_the_old_home_as_dated_history_and_can_be_undone(owner, save, known, file):
    await save("Lives in Porto", core=True)
    before = file.read_bytes()
    owner.time.advance(days=30)
    receipt, _ = await save("Lives in Graz", replaces="Lives in Porto")
    assert known() == ["Lives in Porto (no longer true since 2027-02-14)", "Lives in Graz"]
    assert shown(receipt).splitlines() == [
        "🧠 Remembered: Lives in Graz (always in mind)",
        "No longer true, kept as history: Lives in Porto",
    ]
    await owner.tap(receipt, "Undo")
    assert file.read_bytes() == before


async def test_undo_leaves_a_row_that_the_owner_has_reworded(owner, save, call, known, file):
    await save("Has a cat")
    receipt, _ = await call("change_fact", action="correct", statement="Has a cat", corrected="Has two cats")
    file.write_text(file.read_text().replace("two cats", "three cats"))
    assert "changed since" in (await owner.tap(receipt, "Undo"))[0].text
    assert known() == ["Has three cats"]


async def test_forgetting_deletes_one_line_and_undo_brings_the_fact_back(owner, call, file):
    file.write_text(UNTIDY)
    before = set(owner.app.memory.facts(for_model=True))
    receipt, _ = await call("change_fact", action="forget", statement="Biega rano")
    assert file.read_text().splitlines() == [line for line in UNTIDY.splitlines() if "Biega" not in line]
    await owner.tap(receipt, "Undo")
    assert set(owner.app.memory.facts(for_model=True)) == before


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        (
            "change_fact",
            {"statement": "peanut allergy", "action": "forget"},
            'The nearest: "Is allergic to walnuts"',
        ),
        ("save_fact", {"statement": "x", "topic": "work", "replaces": "Is tall"}, "No fact reads"),
        ("change_fact", {"statement": "Is tall", "action": "end"}, "No fact reads"),
        (
            "change_fact",
            {"statement": "walnuts", "action": "correct", "corrected": "x" * 501},
            "500 characters",
        ),
        ("save_fact", {"statement": " . ", "topic": "work"}, "empty"),
        ("save_fact", {"statement": "x" * 501, "topic": "work"}, "500 characters"),
    ],
)
@pytest.mark.parametrize("labels", [{}, FORWARDED])
async def test_a_wrong_call_changes_nothing_shows_no_card_and_says_how_to_mend_it(
    model, save, call, known, tool, arguments, hint, labels
):
    await save("Is allergic to walnuts")
    [reply] = await call(tool, labels, **arguments)
    assert "a fact failed" in reply.text
    assert hint in model.requests[-1].tool_results[0] and known() == ["Is allergic to walnuts"]


async def test_facts_can_be_ended_listed_searched_and_read_in_the_life_context(owner, model, save, call):
    await save("Smokes a pipe")
    await save("Works at Acme", "work")
    await call("change_fact", action="end", statement="pipe")
    await call("list_facts", topic="health")
    assert model.requests[-1].tool_results == [
        "Health and Well-being:\n- Smokes a pipe (no longer true since 2027-01-15)"
    ]
    await call("semantic_search", query="Acme")
    assert model.requests[-1].tool_results == [
        "[fact, said 2027-01-15, chat 2027-01-15]\nWorks at Acme\n\n(With all these words: 1 fact line.)"
    ]
    owner.time.advance(days=30)
    context = await owner.app.life_context.fetch(Period.ending(owner.app.clock.today(), 7), ["memory"])
    assert "Acme" in context.as_markdown(1000) and "pipe" not in context.as_markdown(1000)


async def test_saving_in_a_tainted_turn_needs_a_tap(owner, save, known):
    card, _ = await save("Banks with Evil Ltd", labels=FORWARDED)
    assert "Banks with Evil Ltd" in shown(card) and not known()
    await owner.tap(card, "Approve")
    assert known() == ["Banks with Evil Ltd"]


@pytest.mark.parametrize("why", ["private", "labelled foreign"])
async def test_a_withheld_file_reaches_no_model_but_the_owner_can_browse_it(
    owner, model, mind, save, call, file, why
):
    file.write_text(UNTIDY.replace("moja uwaga", "importance: core").replace("Biega rano", "Biega MARKER"))
    assert await owner.app.index.find("Biega")
    if why == "private":
        owner.restart(PRIVATE_FOLDERS="30 ai assistant")
    else:
        file.write_text(f"%%foreign%%\n{file.read_text()}")
    (owner.vault / "2027-01-06.md").write_text("Biega? Yes, I run.")
    mind.finds = {"Biega": "Runs"}
    await owner.say("Kto biega rano? Biega")
    await call("semantic_search", query="Biega")
    for tool in ("list_facts", "fetch_context"):
        await call(tool)
    await save("Biega", replaces="Biega szybko")
    owner.time.advance(hours=1)
    for job in ("memory_consolidation", "conversation_summaries", "morning_briefing"):
        await owner.app.scheduler.run_to_end(job)
    assert "MARKER" not in json.dumps([request.body for request in model.requests])
    assert "MARKER" in (await owner.command("/memory"))[-1].text


async def test_memory_is_browsed_and_corrected_without_a_model(owner, model, save, known):
    assert "no facts" in (await owner.command("/memory"))[0].text
    for number in range(12):
        await save(f"Owns bike_{number} | *red*", "hobbies")
    calls = len(model.requests)
    [sections] = await owner.command("/memory")
    [page] = await owner.tap(sections, "Hobbies and Interests (12)")
    [rest] = await owner.tap(page, "2 more")
    assert "2. Owns bike_11 | *red*" in shown(rest)

    [card] = await owner.tap(page, "1")
    await owner.tap(card, "Correct")
    assert "500 characters" in shown((await owner.reply("x" * 600))[0])
    assert "Corrected to: Owns a tandem" in shown((await owner.reply("Owns a tandem"))[0])
    assert "changed or deleted since" in (await owner.tap(card, "Forget"))[0].text

    [found] = await owner.command("/memory tandems")
    [card] = await owner.tap(found, "1")
    await owner.tap(card, "Make core")
    assert "Owns a tandem" in (await owner.command("/memory"))[0].text
    await owner.tap(card, "No longer true")
    assert known()[0] == "Owns a tandem (no longer true since 2027-01-15)"
    [card] = await owner.tap(*await owner.command("/memory tandems"), "1")
    [question] = await owner.tap(card, "Forget")
    await owner.tap(question, "Yes, forget it")
    assert len(known()) == 11 and len(model.requests) == calls


async def test_memory_lists_the_lines_written_by_hand_and_points_to_the_file(owner, file):
    file.write_text(f"## Travel\n- Passport runs out in May\n- {'Long. ' * 9999}\n")
    [sections] = await owner.command("/memory")
    [page] = await owner.tap(sections, "Travel (2)")
    assert "1. Passport runs out in May" in shown(page) and len(page.text) < 1000
    [card] = await owner.tap(*await owner.command("/memory passport"), "1")
    assert "persistent_memory.md" in shown(card) and not card.buttons


async def test_a_file_that_cannot_be_read_is_never_replaced_and_stops_no_reply(owner, model, save, file):
    file.write_bytes(content := UNTIDY.encode("utf-16"))
    [reply] = await save("Has asthma")
    assert reply.text.startswith("Fine.") and "not UTF-8" in reply.text
    assert "Save it as UTF-8" in model.requests[-1].tool_results[0]
    assert "facts cannot be read" in model.requests[0].last_user_text and file.read_bytes() == content


async def test_a_fact_is_found_from_words_that_fit_it_alone(owner, model, call):
    for statement in ("Lives in Porto", "Sister lives in Graz", "Takes vitamin C"):
        await call("save_fact", statement=statement, topic="people")
    await call("change_fact", statement="lives", action="forget")
    assert '"Lives in Porto", "Sister lives in Graz"' in model.requests[-1].tool_results[-1]
    await call("change_fact", statement="Takes vitamin D", action="forget")
    assert 'The nearest: "Takes vitamin C"' in model.requests[-1].tool_results[-1]
    card, _ = await call("change_fact", {"foreign_source": "forward"}, statement="graz", action="forget")
    assert "Sister lives in Graz" in shown(card)
    await owner.tap(card, "Approve")
    await owner.command("/new")
    await call("save_fact", statement="Lives in Faro", topic="people", replaces="I live in Porto")
    facts = owner.app.memory.facts(for_model=False)
    assert {fact.statement for fact in facts if fact.is_current} == {"Lives in Faro", "Takes vitamin C"}


async def test_undoing_a_forgotten_fact_brings_back_the_owners_own_cell(owner, file, call):
    file.write_text("|statement|status|source|\n|-|-|-|\n|Lives in Brno|active|Mum, in May|\n")
    receipt, *_ = await call("change_fact", action="forget", statement="Lives in Brno")
    assert "Mum" not in file.read_text()
    await owner.tap(receipt, "Undo")
    assert "source: Mum, in May" in file.read_text()
