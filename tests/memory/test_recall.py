import json

from assistant.tools.memory.recall import CORE_TOKENS
from services.core import Trust
from services.core.usage import estimate_tokens
from tests.memory.samples import HEADER


def known(model):
    lines = model.requests[-1].messages[0]["content"].splitlines()
    return next(line for line in lines if line.startswith("[Known about the owner"))


async def test_core_facts_always_come_and_others_paragraph_by_paragraph(owner, model, save):
    await save("Is allergic to walnuts", core=True)
    for statement in ("Sister Anna keeps bees", "Climbs at the Boulderhalle", "Banks with Erste"):
        await save(statement)
    await owner.command("/new")
    calls = len(model.requests)
    await owner.say("hi")
    assert model.requests[-1].last_user_text.splitlines()[1:] == ["hi"]
    assert known(model) == "[Known about the owner: Is allergic to walnuts]"
    await owner.say(
        f"What should I give my sister Anna?\n\n{'Nothing of note. ' * 99}\n\nIs the Boulderhalle open?"
    )
    recalled = model.requests[-1].last_user_text.splitlines()[-1]
    assert "bees" in recalled and "Climbs" in recalled and "Erste" not in recalled
    assert len(model.requests) == calls + 2


async def test_recall_is_not_stored_and_two_turns_share_all_that_precedes_it(owner, model, save):
    await save("Sister Anna keeps bees")
    await owner.command("/new")
    for text in ("Anna, one", "Anna, two", "Anna, three"):
        await owner.say(text)
    first, second = (request.body for request in model.requests[-2:])
    start = json.dumps(first["messages"]).partition("\\n[Perhaps")[0]
    assert start.endswith("two") and json.dumps(second["messages"]).startswith(start)
    assert first["tools"] == second["tools"] and json.dumps(second).count("bees") == 1


async def test_core_facts_beyond_the_budget_still_come_when_relevant(owner, model, save):
    for number in range(20):
        await save(f"Takes medicine number {number} every single morning", core=True)
    await save("Must avoid ibuprofen, which upsets the stomach badly", core=True)
    await owner.say("hi")
    assert CORE_TOKENS * 0.8 < estimate_tokens(known(model)) < CORE_TOKENS * 1.3
    assert "ibuprofen" not in known(model)
    await owner.say("Ibuprofen for this?")
    assert "upsets the stomach" in model.requests[-1].last_user_text


async def test_a_file_without_grades_still_brings_its_allergies_and_health_facts(owner, model, file):
    def section(heading, *statements):
        return f"## {heading}\n{HEADER}" + "".join(f"| | {text} | | | | | | | |\n" for text in statements)

    habits = [f"Sleeps better after a walk on route {number}" for number in range(40)]
    file.write_text(
        section("Health and Well-being", "Has type 1 diabetes", *habits, "Is allergic to walnuts")
        + section("Projekty Osobiste", "Jest uczulony na sezam", "Builds a shed")
    )
    await owner.say("a recipe for dinner")
    prompt = known(model)
    assert "owner: Is allergic to walnuts | Jest uczulony na sezam | Has type 1 diabetes |" in prompt
    assert "shed" not in prompt and estimate_tokens(prompt) < CORE_TOKENS * 1.3
    [found] = await owner.command("/memory sezam")
    await owner.tap(*await owner.tap(found, "1"), "Not core")
    await owner.command("/new")
    await owner.say("a recipe for dinner")
    assert "sezam" not in str(model.requests[-1].messages)


async def test_bullets_and_prose_are_found_and_recalled_but_never_changed(owner, model, file, call):
    text = "---\nup: hidden\n---\nMy bicycle is a Brompton.\n\n## Travel\n- Passport runs out in May\n"
    file.write_text(text)
    await owner.say("Is my passport valid?")
    assert "facts: Passport runs out in May]" in model.requests[-1].last_user_text
    await owner.app.index.refresh()
    assert [hit.text for hit in await owner.app.index.search("Brompton", 5)] == ["My bicycle is a Brompton."]
    assert not await owner.app.index.search("hidden", 5)
    await call("semantic_search", query="bicycle")
    assert "Brompton" in model.requests[-1].tool_results[-1]
    await call("change_fact", action="forget", statement="Passport runs out in May")
    assert "only the owner" in model.requests[-1].tool_results[-1] and file.read_text() == text


async def test_while_a_private_folder_is_gone_facts_are_unreadable_not_absent(owner, model, save, run_job):
    (owner.vault / "Therapy").mkdir()
    owner.restart(PRIVATE_FOLDERS="Therapy")
    await save("Is allergic to walnuts", core=True)
    await owner.app.index.refresh()
    (owner.vault / "Therapy").rename(owner.vault / "Talks")
    await owner.command("/new")
    await owner.say("hi")
    assert model.requests[-1].last_user_text.endswith("hi\n[The saved facts cannot be read right now.]")
    assert not await owner.app.index.search("walnuts", 5, kinds={"fact"})
    await run_job("memory_consolidation")
    assert "failed" in owner.delivered()[0].text


async def test_an_edit_by_hand_counts_from_the_next_message(owner, model, save, file):
    await save("Sister Anna keeps bees")
    await owner.say("How is my sister Anna?")
    file.write_text(file.read_text().replace("bees", "hens"))
    await owner.say("How is my sister Anna?")
    assert "hens" in model.requests[-1].last_user_text and "bees" not in model.requests[-1].last_user_text


async def test_own_notes_are_quoted_and_foreign_hits_are_stubs_that_taint_nothing(owner, model):
    notes, now = owner.app.notes, owner.app.clock.now()
    notes.append("own", "The boiler repair cost 300.", now)
    notes.append("forwarded", "The boiler repair PLANTED", now, trust=Trust.FOREIGN)
    (owner.vault / "PLANTED boiler.md").write_text("The boiler repair PLANTED")
    await owner.app.index.refresh()
    [reply] = await owner.say("boiler repair")
    prompt = model.requests[-1].last_user_text
    assert (
        "cost 300" in prompt and "semantic_search can read it: a note" in prompt and "PLANTED" not in prompt
    )
    assert reply.trust is Trust.OWNER


async def test_with_the_search_model_a_fact_is_recalled_by_meaning_in_any_language(owner, model, save):
    for statement in ("Manager is John", "Is passionate about climbing", "Banks with Erste"):
        await save(statement)
    index = owner.restart(EMBEDDING_MODEL=None).index
    try:
        await index.refresh()
        await index.embed()
        for _ in range(20):  # On a busy machine a reply does not wait for the model.
            await owner.say("Kto jest moim szefem?")
            if "John" in (recalled := model.requests[-1].last_user_text):
                break
    finally:
        index.close()
    assert "Manager is John" in recalled and "climbing" not in recalled
