import json

import pytest

import assistant.tools
from assistant.tool import Tool
from assistant.turn import Turn
from services.plugins import declarations

# Model-labelled, and written before the ranking was tuned.
REQUESTS = {
    "search the internet for today's news": "web_search",
    "what is the weather tomorrow": "web_search",
    "open this link and summarise the article": "fetch_url",
    "find a photo of a red panda": "image_search",
    "where can I buy headphones cheapest": "search_products",
    "add a meeting to the calendar": "create_event",
    "reschedule an appointment": "move_event",
    "cancel tomorrow's meeting": "cancel_event",
    "text Jane": "send_message",
    "write an email": "send_mail",
    "look up a phone number": "look_up_contact",
    "what page is open in my browser": "read_safari_page",
    "show a file in Finder": "reveal_in_finder",
    "set the volume on the Mac": "execute_applescript",
    "show my reminders": "list_reminders",
    "delete a reminder": "delete_reminder",
    "postpone a reminder": "change_reminder",
    "change the time zone": "suggest_timezone",
    "fix a typo in the last note": "correct_last_note",
    "create a new note in Obsidian": "create_note",
    "rename a note": "move_note",
    "which notes link to this one": "list_backlinks",
    "read a note": "read_note",
    "set a frontmatter field": "set_note_property",
    "reorganise my project notes": "ask_vault_agent",
    "graph of my sleep over a month": "trend_chart",
    "does alcohol affect my HRV": "analyse_effect",
    "try a week without coffee and measure it": "start_experiment",
    "log that I took ibuprofen": "log_drug",
    "record what I ate": "log_food",
    "forget a fact about me": "forget_fact",
    "export my data to a file": "export_context",
    "who won the football match": "web_search",
    "get the contents of a URL": "fetch_url",
    "compare prices of a laptop": "search_products",
    "schedule lunch with Tom on Friday": "create_event",
    "send an iMessage to mum": "send_message",
    "check my inbox for an invoice": "search_mail",
    "add a to-do": "add_task",
    "what are my open tasks": "list_reminders",
    "which supplements did I take this week": "list_drugs",
    "what did I eat yesterday": "list_food",
    "is my sleep better this month than last": "compare_periods",
    "how is my experiment going": "experiment_status",
    "append a line to an existing note": "edit_note",
    "what do you remember about me": "list_facts",
    "play music": "execute_applescript",
    "pop up an alert on the desktop": "show_notification",
}


@pytest.fixture
def load(owner):
    """Among all tools, also those of features that are not set up here."""
    owner.app.gate.tools = {tool.name: tool for tool in declarations(assistant.tools, Tool)}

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
    assert (await load("fetch_url, read_note"))[0] == {"fetch_url", "read_note"}
    assert await load("log_daily_note") == (set(), "You can already call log_daily_note.")


@pytest.mark.parametrize("query", ["", '" * (', "zzz", "天気"])
async def test_without_a_match_the_names_are_listed(load, query):
    loaded, text = await load(query)
    assert not loaded and "web_search" in text
