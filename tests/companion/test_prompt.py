"""The size of the chat prompt, and how much of it a provider can cache."""

import json
from itertools import pairwise
from os.path import commonprefix

import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from services.core import Trust
from services.demo.year import write_made_up_year
from services.health.daily_table import import_daily_table
from tests.companion.conftest import NOVA
from tests.support.fake_model import Reply
from tests.support.mac import stand_in_mac


@pytest.fixture
async def furnished(owner, persona, call, tmp_path, monkeypatch):
    """A Mac with its calendar, a year of figures and habits, a persona with every skill on, its pinned notes
    and lantern, and more core facts than fit."""
    stand_in_mac(tmp_path, monkeypatch)
    table = tmp_path / "health.csv"
    write_made_up_year(owner.vault, table, tmp_path / "unused.ics", owner.app.clock.today())
    import_daily_table(table, owner.restart().health)
    await owner.app.life_context.outline()  # so that no prompt goes out before the tables are read
    skills = {tool.skill: True for tool in owner.app.gate.tools.values()}
    persona(f"{NOVA}skills: {json.dumps(skills)}")
    assert owner.app.gate.available() == owner.app.gate.tools
    await call(
        "change_journal", action="pin", subject="self", text="I am curious, and I say when I do not know."
    )
    await call(
        "change_journal", action="pin", subject="owner", text="Lena is a nurse who runs to clear her head."
    )
    await call("set_lantern", mood="calm", focus="her race on Sunday", open_thread="the sore knee")
    for number in range(12):
        statement = f"Takes medicine number {number} every single morning"
        await call("save_fact", statement=statement, topic="health", core=True)
    await owner.command("/new")


async def test_the_prompt_for_hi_stays_within_3000_tokens(owner, model, furnished):
    await owner.say("hi")
    body = model.requests[-1].body
    text = json.dumps([body["messages"], body["tools"]], ensure_ascii=False)
    tokens = len(Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json")).encode(text))
    print(f"{tokens} tokens")
    assert all(part in text for part in ("Nova", "nurse", "sore knee", "medicine", "take_timeout"))
    assert all(part in text for part in ("send_message", "create_event", "meditation"))
    assert tokens <= 3000


@pytest.fixture
def remember(owner, call):
    async def fill(count):
        for number in range(count):
            note = f"The boiler repair, visit {number}. " + "The plumber came late and left early. " * 6
            owner.time.advance(days=1)
            owner.app.notes.append(str(number), note, owner.app.clock.now())
            fact = f"Paid for boiler part {number} by the station, and kept the receipt in the top drawer"
            await call("save_fact", statement=fact, topic="tools")
        owner.app.index.vault_changed()
        await owner.app.index.refresh()
        await owner.command("/new")

    return fill


@pytest.mark.parametrize("lantern", ["", "the sore knee, " * 12])
@pytest.mark.parametrize("count", [1, 2, 3, 6])
async def test_two_turns_in_a_row_share_four_fifths_of_the_earlier_prompt(
    owner, model, call, remember, count, lantern
):
    """At its worst: the shortest system prompt, short messages, and recall up to its limit."""
    await remember(count)
    owner.app.lantern.set("key", lantern, Trust.OWNER)
    model.requests.clear()
    for _ in range(12):
        await owner.say("boiler repair")
        owner.time.advance(minutes=2)
    assert model.requests[0].last_user_text.count("The boiler repair, visit") >= min(count, 3)
    # In the order in which providers read them.
    prompts = [json.dumps([each.body["tools"], each.body["messages"]]) for each in model.requests]
    shares = [len(commonprefix(pair)) / len(pair[0]) for pair in pairwise(prompts)]  # noqa: RUF071
    print(f"shared: at least {min(shares):.3f}; {len(prompts[0])} to {len(prompts[-1])} bytes")
    assert min(shares) >= 0.8 and prompts[-1].count("Perhaps relevant facts") <= 1


async def test_anthropic_gets_cache_marks_and_its_cached_tokens_are_in_usage(owner, model):
    def marks(request):
        parts = [request.body["system"], *(message["content"] for message in request.body["messages"])]
        return [n for n, part in enumerate(parts) if isinstance(part, list) and "cache_control" in part[-1]]

    model.cached_tokens = 1000
    owner.restart(
        LLM_MODEL="anthropic/claude",
        LLM_BASE_URL="",
        ANTHROPIC_API_KEY="key",
        ANTHROPIC_BASE_URL=model.origin,
    )
    await owner.say("hi")
    model.script(Reply(calls=[("read_lantern", {})]))
    await owner.say("How are you?")
    assert [marks(request) for request in model.requests] == [[0], [0, 2], [0, 2, 5]]
    assert "(3,000 cached)" in (await owner.command("/usage"))[0].text


async def test_a_loaded_skill_raises_the_cap_on_rounds(owner, model, persona):
    persona("skills: {paint: on}")
    searches = [Reply(calls=[("semantic_search", {"query": str(number)})]) for number in range(11)]
    model.script(Reply(calls=[("search_tools", {"query": "paint a picture"})]), *searches)
    assert (await owner.say("Paint."))[-1].text == "Hello."
    await owner.command("/new")
    model.script(*searches)
    assert "kept calling tools" in (await owner.say("Search."))[-1].text


async def test_a_search_finds_the_arguments_that_the_first_prompt_leaves_out(
    owner, model, call, tmp_path, monkeypatch
):
    stand_in_mac(tmp_path, monkeypatch)
    owner.restart()
    wanted = {
        "invitees": "invite guests",
        '"limit"': "more results",
        '"priority"': "urgent reminder",
    }
    for argument, query in wanted.items():
        await owner.command("/new")
        await call("search_tools", query=query)
        assert [argument in json.dumps(each.body["tools"]) for each in model.requests[-2:]] == [False, True]
