"""All sets are model-labelled. The keywords were tuned on all but the later one."""

import json

import pytest

from assistant.turn import Turn
from tests.support.features import TESTS


@pytest.fixture
async def by_meaning(request, owner):
    index = owner.restart(
        EMBEDDING_MODEL=None if request.param else "off", MATRIX_URL="http://localhost"
    ).index
    await index.load_model()
    yield request.param
    index.close()


@pytest.mark.parametrize(
    ("file", "by_meaning", "share"),
    [
        ("requests.tsv", False, 0.95),
        ("everyday_requests.tsv", False, 0.8),
        ("later_requests.tsv", False, 0.7),
        ("everyday_requests.tsv", True, 0.85),
        ("later_requests.tsv", True, 0.9),
    ],
    indirect=["by_meaning"],
)
async def test_everyday_wording_loads_the_right_skill(owner, by_meaning, switch, file, share):
    gate, missed, loaded = owner.app.gate, {}, 0
    owner.app.skills.tools = {tool.name: tool for tool in owner.app.skills.built_in_tools()}
    switch(**{tool.skill: "on" for tool in gate.tools.values()})
    lines = [line for path in sorted(TESTS.glob(f"*/{file}")) for line in path.read_text().splitlines()]
    requests = [line.split("\t") for line in lines]
    in_every_prompt = {tool.skill for tool in gate.tools.values() if tool.always_loaded}
    requests = [(skill, query) for skill, query in requests if skill not in in_every_prompt]
    for skill, query in requests:
        turn = Turn("test", owner.app.clock.now())
        await gate.call(turn, "search_tools", json.dumps({"query": query}))
        loaded += len(turn.loaded_tools)
        if skill not in {gate.tools[name].skill for name in turn.loaded_tools}:
            missed[query] = turn.loaded_tools
    right = len(requests) - len(missed)
    print(f"{file}: {right} of {len(requests)}, with {loaded / len(requests):.1f} tools loaded on average")
    assert right >= share * len(requests), missed
    assert loaded <= (5 if by_meaning else 3.5) * len(requests)


@pytest.mark.parametrize("by_meaning", [False, True], indirect=True)
async def test_when_nothing_fits_it_says_so_and_names_every_tool(owner, by_meaning):
    outcome = await owner.app.gate.call(
        Turn("test", owner.app.clock.now()), "search_tools", '{"query": "qzx"}'
    )
    assert outcome.text.startswith("No further tool fits") and "change_note" in outcome.text
