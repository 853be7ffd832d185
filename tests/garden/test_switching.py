import pytest

from assistant.turn import Turn
from services.core import DaywardError, Trust
from tests.support.in_process import shown

FIND = ("search_tools", {"query": "view_garden"})


async def test_a_playful_skill_is_out_of_reach_until_the_persona_turns_it_on(owner, model, use, switch):
    (found, called), _ = await use(FIND, ("view_garden", {}))
    assert "garden" not in found and called == "Tool 'view_garden' not found."
    with pytest.raises(DaywardError, match="garden is switched off"):
        await owner.app.gate.call(Turn("job", owner.app.clock.now()), "view_garden", "{}")
    assert "switched off" in shown((await owner.command("/garden"))[0])

    switch(garden="on")
    assert (await use(FIND, ("view_garden", {})))[0][1] == "Nothing is planted yet."
    assert "view_garden" in model.requests[-1].tool_names
    assert "garden" in model.requests[-1].messages[0]["content"]

    switch(garden="off")
    await owner.say("hi")
    assert "view_garden" not in model.requests[-1].tool_names
    assert "garden" not in model.requests[-1].messages[0]["content"]


async def test_a_card_waits_while_its_skill_is_off(owner, use, switch):
    switch(garden="on")
    owner.app.garden.plant("Rain", "travel", Trust.OWNER)
    _, [card] = await use(("prune_plant", {"plant": 1}), foreign_source="forwarded message")
    switch(garden="off")
    assert "switched off" in shown((await owner.tap(card, "Approve"))[0]) and owner.app.garden.plants()
    switch(garden="on")
    await owner.tap(card, "Approve")
    assert not owner.app.garden.plants()
