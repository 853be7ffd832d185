"""Every kind of message, edit and button, from the update to the note."""

import asyncio
import copy
import json
import sqlite3
from contextlib import closing

import pytest

from bot.telegram.poller import Poller, fetch_updates
from bot.terminal import Terminal
from services.core.inbox import InboxState, Incoming
from services.core.outbox import Button, Message
from services.core.scheduler import Daemon
from tests.media.samples import Phone, picture
from tests.support.fake_model import Reply
from tests.support.in_process import saves_each_message

SECRET = "/set_env LLM_API_KEY sk-hunter2hunter2"
ANNA = {"type": "hidden_user", "date": 1799600400, "sender_user_name": "Anna"}
FROM_ANNA = "Forwarded from Anna, written Sunday 2027-01-10 18:00:"


@pytest.fixture
def owner(tmp_path, driven_time, telegram, monkeypatch):
    """With no model, so that code saves each message."""
    monkeypatch.setattr("bot.telegram.sender.BURST", 1000)
    return Phone(tmp_path, driven_time, telegram, None)


@pytest.fixture
def assisted(owner, model):
    owner.restart(LLM_MODEL="stand-in", LLM_BASE_URL=model.url)
    model.respond = saves_each_message
    return owner


def saves(*notes):
    calls = [("log_daily_note", {"note_content": note}) for note in notes]
    return lambda request: Reply("Noted.") if request.tool_results else Reply(calls=calls)


def entity(kind, offset, length, **more):
    return {"type": kind, "offset": offset, "length": length, **more}


def paragraph(*text):
    return {"type": "paragraph", "text": list(text)}


def stored_bytes(owner):
    return b"".join(path.read_bytes() for path in owner.app.db.path.parent.glob("dayward.db*"))


def restore(owner, backup):
    with closing(sqlite3.connect(backup)) as old, closing(sqlite3.connect(owner.app.db.path)) as new:
        old.backup(new)
    owner.restart()


@pytest.mark.parametrize(
    ("text", "entities", "markdown"),
    [
        ("Dose today 40 mg 20 mg", [entity("strikethrough", 11, 6)], "Dose today ~~40 mg~~ 20 mg"),
        ("😀 very good day", [entity("bold", 3, 9), entity("italic", 8, 4)], "😀 **very *good*** day"),
        ("one\ntwo", [entity("bold", 0, 7)], "**one**\n**two**"),
        ("see this", [entity("text_link", 4, 4, url="https://a.org/")], "see [this](https://a.org/)"),
        ("ran a`*b*", [entity("code", 4, 5)], "ran `` a`*b* ``"),
        ("try x = 1\n  y ok", [entity("pre", 4, 9, language="py")], "try \n```py\nx = 1\n  y\n```\n ok"),
        ("he said\nno", [entity("blockquote", 0, 7)], "> he said\n\nno"),
        ("#run snake_case 2*3", [entity("hashtag", 0, 4)], "#run snake_case 2*3"),
    ],
)
async def test_formatting_becomes_markdown(owner, telegram, text, entities, markdown):
    telegram.say(text, entities=entities)
    await owner.settle()
    assert markdown in owner.note()


async def test_a_formatted_command_is_a_command(owner, telegram):
    telegram.say("/tasks buy stamps", entities=[entity("bold", 0, 17)])
    await owner.settle()
    assert [task.text for task in owner.app.task_list.open().tasks] == ["buy stamps"]


PLACE = {"latitude": 52.2, "longitude": 21.0}
RICH = [
    {"type": "heading", "text": "Monday", "size": 1},
    paragraph("Took ", {"type": "strikethrough", "text": "40"}, " 20 mg"),
    {"type": "list", "items": [{"label": "•", "blocks": [paragraph("milk")], "has_checkbox": True}]},
    {"type": "table", "cells": [[{"text": "a"}, {"text": "b"}], [{"text": "1"}, {}]]},
    {"type": "not_invented_yet", "text": "still here"},
]
RICH_MARKDOWN = (
    "**Monday**\n\nTook ~~40~~ 20 mg\n\n- [ ] milk\n\n| a | b |\n| --- | --- |\n| 1 |  |\n\nstill here"
)
POLL = {
    "id": "1",
    "question": "Lunch?",
    "total_voter_count": 0,
    "type": "regular",
    "members_only": False,
    **dict.fromkeys(["is_closed", "is_anonymous", "allows_multiple_answers", "allows_revoting"], False),
    "options": [{"text": "Soup", "voter_count": 0, "persistent_id": "a"}],
}


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"rich_message": {"blocks": RICH}}, RICH_MARKDOWN),
        ({"location": PLACE}, "Location: 52.2, 21.0"),
        (
            {"location": PLACE, "venue": {"location": PLACE, "title": "Zoo", "address": "Main St"}},
            "> Place: Zoo",
        ),
        ({"contact": {"first_name": "Bo", "phone_number": "+48123"}}, "> Contact: Bo, +48123"),
        ({"poll": POLL}, "Poll: Lunch?\n- Soup"),
        ({"dice": {"emoji": "🎲", "value": 4}}, "🎲 4"),
        ({"text": "half \ud83d of it"}, "half \ufffd of it"),
        ({"story": {"chat": {"id": 5, "type": "private"}, "id": 1}}, None),
        ({"rich_message": {"blocks": [{"type": "photo", "photo": []}]}}, None),
        ({"not_invented_yet": {}}, None),
        ({"text": "\u200b"}, None),
    ],
)
async def test_every_kind_is_kept_or_answered(owner, telegram, fields, kept):
    telegram.send(**fields)
    assert await owner.settle()
    assert kept in owner.note() if kept else not owner.note()


async def test_no_update_stops_the_poller(owner, telegram):
    app = owner.app
    telegram.send(poll={"id": "1"}, user_id=99)
    telegram.push({"message": {"chat": None}})
    telegram.send(poll={"id": "1"})
    telegram.say("lone \ud83d")
    telegram.say("Ran 5 km.")
    poller = Poller(owner.bot, telegram.owner_id, app.db, app.clock, app.inbox, app.outages)
    poller.store(await fetch_updates(owner.bot, None))
    telegram.unconfirmed.clear()
    assert sum("set it aside" in message.text for message in await owner.settle()) == 1
    assert sum("Saved to" in message.text for message in telegram.sent) == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"text": SECRET, "forward_origin": ANNA},
        {"text": SECRET.replace("set_env", "setenv"), "forward_origin": ANNA},
        {"text": f"For the bot:\n{SECRET}", "forward_origin": ANNA},
        {"text": f"Key: {SECRET.lower()}", "forward_origin": ANNA},
        {"text": f"/help me, I typed {SECRET}"},
        {"text": "Key: /set_env sk-hunter2hunter2", "forward_origin": ANNA},
        {"text": f"I typed {SECRET} there"},
        {"caption": SECRET, "photo": [{"file_id": "a", "file_unique_id": "b", "width": 1, "height": 1}]},
        {"rich_message": {"blocks": [paragraph({"type": "code", "text": SECRET})]}, "forward_origin": ANNA},
        {"text": "this one", "quote": {"text": SECRET, "position": 0}},
    ],
)
async def test_a_secret_is_wiped_however_it_comes(assisted, telegram, model, fields):
    telegram.send(**fields)
    assert await assisted.settle()
    assert b"hunter2" not in stored_bytes(assisted)
    assert "hunter2" not in assisted.note() + json.dumps([request.body for request in model.requests])
    assert not assisted.app.settings.dayward_env_file.exists()


async def test_the_terminal_wipes_a_secret_in_mid_line_and_keeps_talk_of_the_command(owner, capsys):
    terminal = Terminal(owner.app)
    await terminal.hear(f"Key: {SECRET.lower()}")
    assert "holds a secret" in capsys.readouterr().out and b"hunter2" not in stored_bytes(owner)
    await terminal.hear("I can use /set_env to change it")
    assert owner.note() == "09:30\nI can use /set_env to change it\n"


async def test_an_edit_of_a_secret_answer_is_wiped_too(owner, telegram):
    await owner.write("/set_env LLM_API_KEY")
    answer = telegram.say("sk-first")
    await owner.settle()
    telegram.edit(answer, text="sk-hunter2")
    assert "secret" in (await owner.settle())[0].text
    assert b"hunter2" not in stored_bytes(owner)


@pytest.mark.parametrize("respond", [saves("Dinner tomorrow at 7"), lambda request: Reply(status=400)])
async def test_a_forward_keeps_its_author_and_date(assisted, telegram, model, respond):
    model.respond = respond
    telegram.say("Dinner is tomorrow at 7", forward_origin=ANNA)
    await assisted.settle()
    assert f"{FROM_ANNA}\nDinner is" in model.requests[0].last_user_text
    assert f"> {FROM_ANNA}\n> Dinner" in assisted.note()


async def test_the_target_of_a_reply_is_named(assisted, telegram, model):
    model.respond = lambda request: Reply("I see.")
    first = telegram.send_media("photo", picture())
    telegram.send_media("photo", picture())
    voice = telegram.send_media("voice", b"opus")
    await assisted.route()
    [recording] = assisted.app.inbox.waiting(InboxState.RECORDING)
    assisted.app.inbox.move(recording.id, InboxState.QUEUED, Incoming("Call the vet", spoken=True))
    await assisted.settle()
    for target, named in ((first, "(photo, picture 1, sent "), (voice, "(voice, sent ")):
        telegram.say("File this one", reply_to_message=target)
        await assisted.settle()
        assert named in model.requests[-1].last_user_text
    assert "Call the vet" in model.requests[-1].last_user_text


async def test_an_edit_corrects_its_entry_with_undo(owner, telegram):
    message = telegram.say("Took 40 mg")
    await owner.settle()
    await owner.write("Walked the dog")
    before = owner.note()
    telegram.edit(message)
    assert not await owner.settle()
    telegram.edit(message, text="Took 20 mg")
    [first] = await owner.settle()
    assert owner.note() == before.replace("40", "20") and "Corrected" in first.text
    telegram.edit(message, text="Took 10 mg")
    [second] = await owner.settle()
    assert "changed again" in (await owner.press(first, "Undo"))[0].text
    await owner.press(second, "Undo")
    await owner.press(first, "Undo")
    assert owner.note() == before


@pytest.mark.parametrize(
    ("said", "entries", "edited", "result"),
    [
        ("note: I ran 5 km", ["I ran 5 km."], "note: I ran 6 km", ["I ran 6 km."]),
        (
            "Ran 5 km. Ate figs.",
            ["Ran 5 km.", "Ate figs."],
            "Ran 5 km. Ate nuts.",
            ["Ran 5 km.", "Ate nuts."],
        ),
        ("Ran 5k. How did I slep?", ["Ran 5k."], "Ran 5k. How did I sleep?", ["Ran 5k."]),
        ("Ran 5k. How did I slep?", ["A long run"], "Ran 5k. How did I sleep?", ["A long run"]),
        ("Ran 5k. Am I fit?", ["Ran 5k"], "Today Ran 5k uphill. Am I so fit?", ["Today Ran 5k uphill"]),
        ("Ran very far today. Am I fit?", ["Ran very far today."], "Ran far. Am I fit?", ["Ran far."]),
        (
            "Ran 5k. Had lunch with Ana.",
            ["Ran 5k.", "Had lunch with Ana."],
            "Ran 6k. Had lunch with Anna.",
            ["Ran 6k.", "Had lunch with Anna."],
        ),
        ("ran five k", ["A run of five kilometres"], "ran six k", ["ran six k"]),
    ],
)
async def test_an_edit_finds_what_the_model_made(assisted, telegram, model, said, entries, edited, result):
    model.respond = saves(*entries)
    message = telegram.say(said)
    await assisted.settle()
    telegram.edit(message, text=edited)
    await assisted.settle()
    assert sorted(line for line in assisted.note().splitlines() if line[:1].isalpha()) == sorted(result)


async def test_an_edit_keeps_a_correction_that_was_made_since(assisted, telegram, model):
    model.respond = saves("Took 40 mg at brekfast")
    message = telegram.say("Took 40 mg at brekfast")
    await assisted.settle()
    call = "correct_last_note", {"note_content": "20 mg", "replaces": "40 mg"}
    model.respond = lambda request: Reply("OK.") if request.tool_results else Reply(calls=[call])
    await assisted.write("Sorry, it was 20 mg")
    telegram.edit(message, text="Took 40 mg at breakfast")
    await assisted.settle()
    assert assisted.app.notes.last().text == "Took 20 mg at breakfast"


async def test_an_edit_makes_a_foreign_rewording_theirs_until_undone(assisted, telegram, model):
    model.respond = lambda request: Reply("OK.")
    telegram.say("Hello", forward_origin=ANNA)
    await assisted.settle()
    model.respond = saves("Went jogging 5 kilometres")
    message = telegram.say("Ran five km")
    await assisted.settle()

    def receipt():
        return assisted.app.db.value("SELECT message FROM outbox WHERE key LIKE 'receipt:%'")

    telegram.edit(message, text="Ran six km")
    [corrected] = await assisted.settle()
    assert assisted.note().endswith("\nRan six km\n") and "foreign" not in assisted.note()
    assert "These are my words" not in receipt()
    await assisted.press(corrected, "Undo")
    assert "%%foreign%%" in assisted.note()
    assert "These are my words" in receipt() and "someone else's words" in receipt()


@pytest.mark.parametrize("as_reply", [False, True])
async def test_a_forward_that_is_saved_later_keeps_its_author_and_date(assisted, telegram, model, as_reply):
    model.respond = lambda request: Reply("OK.")
    forward = telegram.say("Dinner is tomorrow at 7", forward_origin=ANNA)
    await assisted.settle()
    other = "Dinner is tomorrow at 7" if as_reply else "Bring wine to dinner"
    telegram.say(other, forward_origin=ANNA | {"sender_user_name": "Tom"})
    await assisted.settle()
    model.respond = saves("Dinner is tomorrow at 7")
    request = telegram.say("save that", **({"reply_to_message": forward} if as_reply else {}))
    await assisted.settle()
    telegram.edit(request, text="save that for dinner")
    await assisted.settle()
    assert assisted.app.notes.last().text == f"{FROM_ANNA}\nDinner is tomorrow at 7"


async def test_an_edit_before_the_turn_replaces_the_text(owner, telegram):
    telegram.edit(telegram.say("Took 40 mg"), text="Took 20 mg")
    assert not any("Corrected" in message.text for message in await owner.settle())
    assert "20 mg" in owner.note() and "40 mg" not in owner.note()


async def test_an_edit_during_the_turn_waits_for_it(owner, telegram):
    message = telegram.say("Took 40 mg")
    await owner.route()
    owner.app.inbox.begin_turn(owner.app.inbox.next_turn())
    telegram.edit(message, text="Took 20 mg")
    await owner.route()
    await asyncio.sleep(0)
    await owner.app.conversation.answer_next()
    assert "Corrected" in (await owner.settle())[-1].text and "20 mg" in owner.note()


async def test_an_edited_caption_corrects_its_entry(owner, telegram):
    photo = telegram.send_media("photo", picture(), caption="Lunch with Ana")
    await owner.settle()
    telegram.edit(photo, caption="Lunch with Anna")
    await owner.settle()
    assert "Lunch with Anna" in owner.note() and "with Ana" not in owner.note()


async def test_an_edit_that_corrects_no_entry_can_be_sent_as_new(owner, telegram):
    message = telegram.say("/taks buy stamps now")
    await owner.press((await owner.settle())[0], "Undo")
    telegram.edit(message, text="/tasks buy stamps")
    [offer] = await owner.settle()
    assert "nothing has changed" in offer.text and not owner.app.task_list.open().tasks
    await owner.press(offer, "Send as a new message")
    assert len(owner.app.task_list.open().tasks) == 1


async def test_a_button_from_before_a_restore_does_nothing(owner, telegram, tmp_path):
    kept = (await owner.write("Before the backup"))[0]
    owner.app.db.execute("VACUUM INTO ?", str(tmp_path / "backup.db"))
    lost = (await owner.write("Lost by the restore"))[0]
    restore(owner, tmp_path / "backup.db")
    await owner.write("Took the same id")
    assert "too old" in (await owner.press(lost, "Undo"))[0].text
    lost.params["reply_markup"]["inline_keyboard"][0][0]["callback_data"] = "undo:2"
    assert "too old" in (await owner.press(lost, "Undo"))[0].text
    await owner.press(kept, "Undo")
    assert "Took the same id" in owner.note() and "Before the backup" not in owner.note()


async def test_a_double_click_acts_once(owner, telegram, capsys):
    [jobs] = await owner.write("/scheduled_jobs")
    telegram.tap(jobs, "Housekeeping")
    assert len(await owner.press(jobs, "Housekeeping")) == 1
    assert len(await owner.press(jobs, "Housekeeping")) == 1

    await owner.write("/tasks buy stamps")
    [cleared] = await owner.write("/tasks_clear")
    telegram.tap(cleared, "Undo")
    assert len(await owner.press(cleared, "Undo")) == 1 and not cleared.buttons

    terminal = Terminal(owner.app)
    for line in ("/tasks_clear", "/1", "/tasks_clear", "/1"):
        owner.time.advance(seconds=5)
        await terminal.hear(line)
    assert "already been answered" in capsys.readouterr().out and not owner.app.task_list.open().tasks


async def test_a_button_does_not_act_on_a_reminder_that_has_changed(assisted, telegram, model):
    await assisted.write("/tasks buy stamps")
    [listing] = await assisted.write("/tasks")
    model.script(
        Reply(calls=[("change_reminder", {"which": "stamps", "text": "pay the rent"})]), Reply("Ok.")
    )
    await assisted.write("Make that the rent")
    await assisted.press(listing, "1. buy stamps")
    assert [task.text for task in assisted.app.task_list.open().tasks] == ["pay the rent"]


@pytest.mark.parametrize("days", [1, 200])
@pytest.mark.parametrize("released", [False, True])
async def test_undo_works_for_a_year(owner, telegram, days, released):
    receipt = (await owner.write("Ran 5 km"))[0]
    query = telegram.tap(receipt, "Undo")
    query["message"]["date"] = int(owner.time())
    owner.time.advance(days=days)
    owner.app.outbox.prune()
    if released:  # as Dayward 0.1 drew the button, and pruned its message
        query["data"] = "undo:1"
        owner.app.db.execute("DELETE FROM outbox WHERE ?", days > 90)
    await owner.settle()
    assert not owner.note()


async def test_a_message_is_revised_in_place(owner, telegram):
    outbox, water = owner.app.outbox, ((Button("Go", "job", "backup"),),)
    outbox.put(Message("Unsent", key="card"))
    outbox.revise("card", "Send it?", water)
    [card] = await owner.settle()
    stale = copy.copy(card)
    assert card.text == "Send it?"
    outbox.revise("card", "Send another?", water)
    telegram.fail("editMessageText", 502, "Bad Gateway")
    assert not await owner.press(stale, "Go") and card.text == "Send another?"
    card.deleted = True
    outbox.revise("card", "Sent.")
    assert [message.text for message in await owner.settle()] == ["Sent."]


async def test_a_reminder_goes_before_a_backlog_whose_receipts_are_joined(owner, telegram):
    await owner.write("/remind in 1 minute: tea")
    for number in range(40):
        owner.send(f"Entry {number}.")
    while await owner.app.conversation.answer_next():
        pass
    owner.time.advance(minutes=1)
    await owner.app.reminder_delivery.send_next()
    reminder, *joined = await owner.settle()
    assert "tea" in reminder.text and len(joined) <= 3
    assert sum(len(message.buttons) for message in joined) == 40
    await owner.press(joined[0], "Undo 3")
    assert "Entry 2." not in owner.note() and owner.note().count("Entry") == 39
    assert len(joined[0].buttons) == 19 and "Undo 3" not in joined[0].buttons


def test_countdowns_run_on_any_system(owner):
    daemons = [job for job in owner.app.each(lambda it: it.jobs)() if isinstance(job, Daemon)]
    assert "Sending messages" in [daemon.name for daemon in daemons]
