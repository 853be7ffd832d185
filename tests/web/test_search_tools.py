import json

import pytest

from assistant.turn import Turn

# Model-labelled, and written before the ranking was tuned.
REQUESTS = {
    "where can I buy headphones cheapest": "search_products",
    "look up a phone number": "read_mac_app",
    "what page is open in my browser": "read_mac_app",
    "show a file in Finder": "show_on_mac",
    "set the volume on the Mac": "execute_applescript",
    "change the time zone": "suggest_timezone",
    "fix a typo in the last note": "correct_last_note",
    "create a new note in Obsidian": "create_note",
    "rename a note": "change_note",
    "which notes link to this one": "read_note",
    "read a note": "read_note",
    "set a frontmatter field": "change_note",
    "reorganise my project notes": "ask_vault_agent",
    "export my data to a file": "export_context",
    "compare prices of a laptop": "search_products",
    "check my inbox for an invoice": "read_mac_app",
    "how is my experiment going": "experiment_status",
    "append a line to an existing note": "change_note",
    "what do you remember about me": "list_facts",
    "play music": "execute_applescript",
    "pop up an alert on the desktop": "show_on_mac",
}


@pytest.fixture
def load(owner):
    """Among all tools, also those of features that are not set up here."""
    owner.restart(MATRIX_URL="http://localhost")
    owner.app.skills.tools = {tool.name: tool for tool in owner.app.skills.built_in_tools()}

    async def search(query):
        turn = Turn("test", owner.app.clock.now())
        outcome = await owner.app.gate.call(turn, "search_tools", json.dumps({"query": query}))
        return turn.loaded_tools, outcome.text

    return search


async def test_requests_load_the_right_tool_and_few_others(load):
    loaded = {query: (await load(query))[0] for query in REQUESTS}
    missed = {query: names for query, names in loaded.items() if REQUESTS[query] not in names}
    assert len(missed) <= len(REQUESTS) // 10, missed
    assert sum(map(len, loaded.values())) <= 3 * len(REQUESTS)


async def test_a_name_loads_that_tool_alone(load):
    assert (await load("list_facts, read_note"))[0] == {"list_facts", "read_note"}
    assert await load("log_daily_note") == (set(), "You can already call log_daily_note.")


@pytest.mark.parametrize("query", ["", '" * (', "zzz", "天気"])
async def test_without_a_match_the_names_are_listed(load, query):
    loaded, text = await load(query)
    assert not loaded and "search_vault" in text
