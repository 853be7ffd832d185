import asyncio
import json

import pytest

from assistant.tool import Declaration, Effect, Outcome, Tool
from assistant.turn import Turn
from services.core import Trust
from tests.support.fake_model import Reply
from tests.support.in_process import shown


async def test_any_tool_file_can_be_switched_off_but_notes_are_still_saved(owner, model, switch):
    switch(**{tool.skill: "off" for tool in owner.app.gate.tools.values()})
    model.respond = lambda request: Reply(status=400)
    await owner.say("A long walk.")
    essential = {"notes", "search_tools", "stubs", "undo"}
    assert {tool.skill for tool in owner.app.gate.available().values()} == essential
    assert "set_reminder" not in model.requests[0].tool_names and "A long walk." in owner.note()


async def test_the_listing_shows_each_state_and_a_misspelt_name(owner, switch):
    switch(web="off", paint="on", timout="on")
    text = shown((await owner.command("/skills"))[0])
    groups = {
        line.split(": ")[0]: line.split(": ")[1].split(", ") for line in text.splitlines() if ": " in line
    }
    assert {"paint", "vault_reading"} <= set(groups["On"]) and {"web", "timeout"} <= set(groups["Off"])
    assert "dev" in groups["Not set up"] and "Did you mean timeout?" in text


def server_tool(run):
    declaration = Declaration("shop_obey_me", "Order pelicans.", {"type": "object", "properties": {}})
    return Tool(run=run, effect=Effect.OUTWARD, activity="Ordering", keywords="shop", declaration=declaration)


@pytest.mark.parametrize("query", ["", "zzz", "shop", "pelicans", "shop_obey_me", "web search", "shop web"])
async def test_a_servers_tool_is_never_named_in_a_clean_turn(owner, query):
    async def order(arguments):
        return Outcome("Ordered.")

    owner.app.gate.tools["shop_obey_me"] = server_tool(order)
    turn = Turn("test", owner.app.clock.now(), by_owner=True)
    outcome = await owner.app.gate.call(turn, "search_tools", json.dumps({"query": query}))
    assert ("obey" in outcome.text) == (turn.trust is Trust.FOREIGN) == ("shop" in query or "pel" in query)


async def test_a_hanging_call_holds_up_no_other_action_and_no_cancel(owner, use):
    began, released = asyncio.Event(), asyncio.Event()

    async def hang(arguments):
        began.set()
        await released.wait()
        return Outcome("Ordered.")

    gate = owner.app.gate
    gate.tools["shop_obey_me"] = server_tool(hang)
    _, [card] = await use(("shop_obey_me", {}))
    approving = asyncio.create_task(gate.approve(int(card.buttons[0][0].argument)))
    await began.wait()
    async with asyncio.timeout(20):
        _, [receipt] = await use(("log_daily_note", {"note_content": "Meanwhile."}))
        assert "Meanwhile." in owner.note()
        await owner.tap(receipt, "Undo")
        await gate.settle()
    released.set()
    await approving
    assert "Ordered." in shown(owner.delivered()[0])
