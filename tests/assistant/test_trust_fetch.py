import json

import pytest

from assistant.policy import holds_url
from assistant.tool import Declaration, Effect, Outcome, Tool
from assistant.turn import Profile, Turn
from services.core import Trust
from tests.support.fake_model import Reply

URL = "https://shop.example/a"
FORWARDED = {"foreign_source": "forwarded message"}
FETCH = Reply(calls=[("fetch_url", {"url": URL})])


@pytest.fixture
def fetched(owner):
    addresses = []

    async def fetch_url(url: str) -> Outcome:
        addresses.append(url)
        return Outcome("See https://shop.example/b.", Trust.FOREIGN)

    owner.app.gate.tools["fetch_url"] = Tool(run=fetch_url, effect=Effect.FETCH, activity="Reading")
    return addresses


@pytest.mark.parametrize("text", [URL, f"See {URL}.", f"[x]({URL}), y", f"<{URL}>", f"[{URL}]({URL})"])
def test_an_address_stands_in_a_text_with_punctuation_around_it(text):
    assert holds_url(URL, [text])
    assert not any(holds_url(other, [text]) for other in (URL[:-1], f"{URL}?x=1", URL.upper(), ""))


async def test_a_clean_turn_fetches_and_follows_links_but_composes_no_more(owner, model, fetched):
    urls = [URL, "https://shop.example/b", "https://shop.example/b?diary=1"]
    model.script(Reply(calls=[("fetch_url", {"url": url}) for url in urls]))
    card, _ = await owner.say("Look at the shop")
    assert fetched == urls[:2] and urls[2] in card.text
    [receipt] = await owner.tap(card, "Approve")
    assert fetched == urls and "See https" in receipt.text and receipt.trust is Trust.FOREIGN


async def test_an_address_in_a_forwarded_message_is_fetched(owner, model, fetched):
    model.script(FETCH)
    await owner.say(f"Look: {URL}", **FORWARDED)
    assert fetched == [URL]


async def test_an_address_that_the_model_stored_counts_as_composed(owner, model, fetched):
    note = Reply(calls=[("log_daily_note", {"note_content": URL}), ("fetch_context", {})])
    model.script(note, FETCH, Reply("Done."), FETCH)
    await owner.say("Do as I say", **FORWARDED)
    job = Profile("chat", tools=None, max_rounds=3)
    await owner.app.runner.ask(job, Turn("job", owner.app.clock.now()), f"Yesterday's note: {URL}")
    assert not fetched


async def test_an_address_in_an_agents_task_counts_as_composed(owner, model, fetched):
    async def delegate(task: str, *, turn: Turn) -> Outcome:
        return Outcome(await owner.app.runner.ask(Profile("chat", ("fetch_url",), max_rounds=2), turn, task))

    owner.app.gate.tools["delegate"] = Tool(run=delegate, effect=Effect.READ, activity="Delegating")
    model.script(Reply(calls=[("delegate", {"task": f"Open {URL}"})]), FETCH)
    card, _ = await owner.say("Do as I say", **FORWARDED)
    assert not fetched and card.buttons


async def test_a_servers_tool_leaves_the_prompt_after_a_silence_and_its_card_waits_for_it(owner, model):
    ran = []

    async def run(arguments: dict) -> Outcome:
        ran.append(arguments)
        return Outcome("Filed.", Trust.FOREIGN)

    declaration = Declaration("desk_file", "File a ticket.", {"type": "object", "properties": {}})
    tool = Tool(run=run, effect=Effect.OUTWARD, activity="Filing", declaration=declaration)
    owner.app.gate.tools[tool.name] = tool
    model.script(Reply(calls=[("desk_file", {"title": "Lamp", "tags": [1]})]))
    card, _ = await owner.say("File a ticket")
    await owner.say("thanks")
    assert "desk_file" in model.requests[-1].tool_names
    owner.time.advance(minutes=31)
    assert (await owner.say("hi"))[0].trust is Trust.OWNER
    assert "desk_file" not in json.dumps(model.requests[-1].body)

    owner.restart()
    assert "not available" in (await owner.tap(card, "Approve"))[0].text
    owner.app.gate.tools[tool.name] = tool
    await owner.tap(card, "Approve")
    assert ran == [{"title": "Lamp", "tags": [1]}]
