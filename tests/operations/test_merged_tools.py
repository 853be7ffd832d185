"""What was stored under a tool's name from before the merge goes on working."""

import json
import sqlite3
from contextlib import closing

import pytest

from services.apple import scripts
from services.core import Database
from services.core.database import MIGRATIONS
from services.memory.fact import new_fact
from services.workflows.definition import MERGED_INTO, Workflow
from tests.support.app import every_tool
from tests.support.features import has
from tests.support.in_process import Owner, shown
from tests.support.mac import JANE, stand_in_mac

TOOLS = {tool.name: tool for tool in every_tool()}
DELETED = {
    tool for feature, tool in [("garden", "tend_garden"), ("twin", "search_work_chat")] if not has(feature)
}
CHANGE = {"change": ["caldav", "2027-01-19", "1", None, False, "yoga"]}
DRAFT = {"file": "a.py", "digest": "0", "reason": "Why"}
MAIL = {"subject": "Dinner", "body": "At 8?", "name": JANE[0], "address": "jane@example.org"}
# The call as the model made it, and as it was frozen if that differs.
ACTING = {
    "update_fact": ({"statement": "Keeps bees", "ended": True}, None),
    "forget_fact": ({"statement": "Keeps bees"}, None),
    "add_task": ({"text": "Milk"}, None),
    "change_reminder": ({"number": 1, "text": "Tea"}, {"number": 1, "text": "Tea", "priority": None}),
    "delete_reminder": ({"number": 1}, {"number": 1, "done": False}),
    "log_food": ({"name": "Soup", "carbs": "High"}, None),
    "log_drug": ({"name": "Zinc", "dose": 2, "at": "9:00"}, None),
    "move_event": ({"title": "yoga", "day": "2027-01-19", "at": "18:00:00", "new_at": "19:00:00"}, CHANGE),
    "cancel_event": ({"title": "yoga", "day": "2027-01-19"}, CHANGE),
    "send_mail": ({"to": "Jane", "subject": "Dinner", "body": "At 8?"}, MAIL),
    "correct_factor": ({"factor": "wine", "day": "2027-01-09", "value": 1}, None),
    "merge_factors": ({"factor": "beer", "into": "wine"}, None),
    "hide_factor": ({"factor": "wine", "hidden": False}, None),
    "plant_memory": ({"memory": "A swim", "topic": "hobbies"}, None),
    "water_garden": ({}, None),
    "recall_plant": ({"plant": 1}, None),
    "pin_identity": ({"subject": "self", "text": "Curious"}, None),
    "resolve_thread": ({"entry_name": "A thread"}, None),
    "dim_lantern": ({}, None),
    "start_painting": ({}, None),
    "paint_rows": ({"rows": ["red*16"]}, None),
    "paint_cells": ({"colour": "red", "rows": [1]}, None),
    "reveal_in_finder": ({"path": "Plan.md"}, None),
    "show_notification": ({"text": "Tea"}, None),
    "add_apple_reminder": ({"title": "Milk"}, {"title": "Milk", "due": "", "list_name": ""}),
    "complete_apple_reminder": ({"title": "Milk"}, {"reminder_id": "7", "shown": "Milk"}),
    "edit_note": ({"path": "Plan", "old_text": "train", "new_text": "ferry"}, None),
    "set_note_property": ({"path": "Plan", "name": "mood", "value": 4}, None),
    "move_note": ({"path": "Plan", "destination": "Done/"}, None),
    "draft_skill": ({"name": "a", "source": "pass", "reason": "Why"}, DRAFT),
    "draft_persona": ({"text": "name: Vega", "reason": "Why"}, DRAFT),
}
READING = {
    **{name: {} for name in ("list_food", "list_drugs", "list_archive", "list_vault", "list_my_work")},
    **{name: {"phrase": "a"} for name in ("search_mail", "search_apple_notes")},
    **{name: {"name": "a"} for name in ("look_up_contact", "look_up_work_room", "look_up_colleague")},
    **{name: {"query": "a"} for name in ("search_facts", "image_search")},
    **{name: {"path": "a"} for name in ("list_backlinks", "file_details")},
    "read_safari_page": {},
    "open_archive": {"conversation": "1"},
    "list_documents": {"skip": "30"},
}


@pytest.fixture
def old(tmp_path):
    """The database as migration 026 left it."""
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home" / "dayward.db", autocommit=True)) as db:
        for script in sorted(MIGRATIONS.glob("*.sql")):
            if script.name < "027":
                db.executescript(script.read_text(encoding="utf-8"))
        db.execute("PRAGMA user_version = 26")
        yield db


def store(db, tool, state, at=0, undo=None):
    request, frozen = ACTING[tool]
    return db.execute(
        """INSERT INTO actions (channel, turn, tool, request, arguments, card, at, trust, state, expires_at,
           result, undo) VALUES ('telegram', 'turn:1', ?, ?, ?, 'A card', ?, 'owner', ?, ?, '', ?)""",
        (tool, json.dumps(request), json.dumps(frozen or request), at, state, at + 60, json.dumps(undo)),
    ).lastrowid


def test_every_stored_call_fits_its_new_tool(old, tmp_path):
    assert {*ACTING, *READING} == {*MERGED_INTO, "change_reminder"}
    acting = [tool for tool in ACTING if MERGED_INTO.get(tool) not in DELETED]
    for tool in acting:
        store(old, tool, "waiting")
    calls = {tool: request for tool, (request, _) in ACTING.items()} | READING
    calls = {tool: request for tool, request in calls.items() if MERGED_INTO.get(tool) not in DELETED}
    calls |= {"delete_reminder": {"number": "1", "done": "yes"}, "speak": {"text": "{{ title }}"}}
    states = [{"name": tool, "tool": tool, "arguments": arguments} for tool, arguments in calls.items()]
    before = Workflow(trigger={"event": "jira.created"}, states=[*states, {"name": "tell", "say": "Done"}])
    old.execute(
        "INSERT INTO workflow_runs VALUES (1, 'mine', 'A-1', ?, '{}', 'add_task', 0, 'running', 0)",
        [before.model_dump_json()],
    )

    db = Database(tmp_path / "home" / "dayward.db")
    for name, row in zip(acting, db.all("SELECT * FROM actions ORDER BY id"), strict=True):
        assert row["tool"] == MERGED_INTO.get(name, name)
        TOOLS[row["tool"]].parse(row["request"])
        TOOLS[row["tool"]].thaw(row["arguments"])
    after = Workflow.model_validate_json(db.value("SELECT definition FROM workflow_runs"), context=TOOLS)
    assert [state.tool for state in after.states[:-1]] == [MERGED_INTO.get(name, name) for name in calls]
    assert after.states[-2:] == before.states[-2:]
    for state in after.states[:-1]:
        TOOLS[state.tool].parse(json.dumps(state.arguments))
    chosen = [
        after.state(name).arguments["action"] for name in ("delete_reminder", "update_fact", "hide_factor")
    ]
    assert chosen == ["done", "end", "show"]
    assert after.state("move_event").arguments["title"] == "yoga 18:00"


async def test_cards_undo_and_recovery_do_what_they_did(old, tmp_path, driven_time, monkeypatch):
    mac, now = stand_in_mac(tmp_path, monkeypatch), driven_time()
    cards = [
        store(old, tool, "waiting", now)
        for tool in ("forget_fact", "delete_reminder", "edit_note", "send_mail")
    ]
    ticked = store(old, "complete_apple_reminder", "done", now, undo="7")
    for tool in ("log_drug", "add_task", "paint_rows"):
        store(old, tool, "running", now)

    owner = Owner(tmp_path, driven_time)
    app = owner.app
    (owner.vault / "Plan.md").write_text("By train.")
    fact = new_fact("Keeps bees", "hobbies", "normal", app.clock.today(), "chat")
    app.memory.edit(lambda edit: edit.add(fact), for_model=False)
    await app.gate.recover()
    assert [shown(each) for each in owner.delivered()][:2] == [
        "💊 Logged for Fri 15 Jan, 09:00: Zinc ×2",
        "📋 Task in Tasks.md\nMilk",
    ]
    assert app.db.get_state("canvas")[0] == ["red"] * 16

    await owner.command("/remind tomorrow 9:00 dentist")
    for card in cards:
        await app.gate.approve(card)
    assert not app.memory.facts(for_model=False) and app.reminders.get(1).state == "deleted"
    assert (owner.vault / "Plan.md").read_text() == "By ferry."
    await app.gate.undo(cards[1])
    await app.gate.undo(ticked)
    assert app.reminders.get(1).state == "open"
    assert [call.script for call in mac.calls] == [scripts.SEND_MAIL, scripts.COMPLETE_REMINDER]
