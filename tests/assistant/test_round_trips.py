"""What saves model calls and tokens: `reply`, undo, and a prompt that does not grow."""

import json

import pytest

from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.support.mixed_day import DAY, live_a_day

NOTE = ("log_daily_note", {"note_content": "Ran 5 km.", "reply": "Good pace."})
REMINDER = ("set_reminder", {"text": "Bread", "when": "in 20 minutes", "reply": "Will do."})
UNDO = Reply(calls=[("undo", {"reply": "Gone."})])


async def test_actions_with_a_reply_take_one_model_call(owner, model):
    model.script(Reply(calls=[NOTE, REMINDER]))
    *receipts, reply = await owner.say("Ran 5 km. Remind me of the bread in 20 minutes.")
    assert (len(receipts), reply.text, len(model.requests)) == (2, "Good pace.\n\nWill do.", 1)
    assert owner.note() == "09:30\nRan 5 km.\n"
    await owner.say("hi")
    assert model.requests[-1].status == 200 and "Good pace." in json.dumps(model.requests[-1].messages)


@pytest.mark.parametrize(
    "other", [("set_reminder", {"text": "x", "when": "blorp"}), ("fetch_context", {}), ("no_such_tool", {})]
)
async def test_a_reply_is_not_sent_if_another_call_fails_or_has_a_result_to_read(owner, model, other):
    model.script(Reply(calls=[NOTE, other]), Reply("Second thoughts."))
    reply = (await owner.say("Ran 5 km, and more."))[-1]
    assert reply.text.startswith("Second thoughts.") and len(model.requests[1].tool_results) == 2


async def test_only_actions_offer_a_reply(owner, model):
    await owner.say("hi")
    tools = [tool["function"] for tool in model.requests[0].body["tools"]]
    offering = {tool["name"] for tool in tools if "reply" in tool["parameters"]["properties"]}
    assert {
        "log_daily_note",
        "save_fact",
        "set_reminder",
        "undo",
    } <= offering and "fetch_context" not in offering


async def test_two_malformed_calls_each_get_their_own_error(owner, model):
    calls = [
        ("fetch_context", '{"date_from": '),
        ("fetch_context", {"date_to": "soon"}),
        ("fetch_context", "[]"),
    ]
    model.script(Reply(calls=calls), Reply("Sorry."))
    assert [message.text for message in await owner.say("hm")] == ["Sorry."]
    results = model.requests[1].tool_results
    assert len(set(results)) == 3 and not any("already made" in result for result in results)


@pytest.mark.parametrize(("day", "filed"), [("2027-01-14", "23:59"), ("2027-01-15", ""), ("2027-01-20", "")])
async def test_a_note_can_go_to_an_earlier_day_and_never_to_a_later_one(owner, model, day, filed):
    model.script(Reply(calls=[("log_daily_note", {"note_content": "Cinema.", "day": day})]))
    await owner.say("Cinema.")
    assert owner.note(day if filed else "2027-01-15") == f"{filed or '09:30'}\nCinema.\n"


async def test_scrap_that_takes_back_the_last_turn_and_then_the_one_before(owner, model):
    model.script(Reply(calls=[("log_daily_note", {"note_content": "Early.", "reply": "Yes."})]))
    model.script(Reply(calls=[NOTE, REMINDER]), UNDO, UNDO, UNDO, Reply("Sorry."))
    await owner.say("Early.")
    await owner.say("Ran 5 km. Bread.")
    receipt, _ = await owner.say("scrap that")
    assert shown(receipt) == "↩️ Removed: Bread\n↩️ Removed the 09:30 entry from 2027-01-15.md."
    assert owner.note() == "09:30\nEarly.\n" and not owner.app.reminders.timed()
    await owner.say("and that")
    assert owner.note() == ""
    assert "nothing to take back" in (await owner.say("again"))[-1].text


async def test_undo_finds_one_action_by_its_words(owner, model):
    model.script(
        Reply(calls=[REMINDER]), Reply(calls=[NOTE]), Reply(calls=[("undo", {"words": "the bread one"})])
    )
    for text in ("Bread.", "Ran 5 km.", "Scrap the bread one"):
        await owner.say(text)
    assert "Ran 5 km." in owner.note() and not owner.app.reminders.timed()


async def test_foreign_text_cannot_undo(owner, model):
    model.script(Reply(calls=[NOTE]), UNDO)
    await owner.say("Ran 5 km.")
    card, _ = await owner.say("Undo it.", foreign_source="forwarded message")
    assert "Take this back?" in card.text and "Ran 5 km." in card.text and "Ran 5 km." in owner.note()
    await owner.tap(card, "Approve")
    assert owner.note() == ""


async def test_loaded_tools_do_not_pile_up(owner, model):
    await owner.say("hi")
    everyday = model.requests[-1].tool_names
    for query in ("read_note", "export_context"):
        model.script(Reply(calls=[("search_tools", {"query": query})]))
        await owner.say("Find a tool?")
    await owner.say("hi")
    assert model.requests[-1].tool_names == [*everyday, "export_context"]
    await owner.say("hi")
    assert model.requests[-1].tool_names == everyday


async def test_a_long_result_stays_for_one_more_turn(owner, model):
    owner.app.notes.append("key", "The heron was back. " * 30, owner.app.clock.now())
    model.script(Reply(calls=[("fetch_context", {})]))
    for _ in range(3):
        await owner.say("hi")
    assert ["heron" in json.dumps(request.messages) for request in model.requests] == [
        False,
        True,
        True,
        False,
    ]


async def test_recall_adds_nothing_to_a_message_that_only_steers(owner, model):
    owner.app.notes.append("key", "We move it to the shed at 6.", owner.app.clock.now())
    await owner.app.index.refresh()
    await owner.say("move it to 6")
    assert model.requests[-1].last_user_text.endswith("move it to 6")
    await owner.say("move it to the shed")
    assert "Perhaps relevant" in model.requests[-1].last_user_text


async def test_a_day_of_thirty_messages_stays_within_its_tokens(tmp_path, model):
    bill = await live_a_day(tmp_path, model)
    assert bill.tokens <= 150_000 and bill.repeated >= 0.7 and bill.chat_calls <= 1.6 * len(DAY)


@pytest.mark.parametrize("words", ["dentist note", "the bread reminder"])
async def test_undo_takes_nothing_that_only_half_fits(owner, model, words):
    mum = ("set_reminder", {"text": "Call mum", "when": "in 2 hours"})
    model.script(Reply(calls=[NOTE, mum]), Reply(calls=[("undo", {"words": words})]))
    await owner.say("Ran 5 km. Mum.")
    assert "Taking it back failed" in (await owner.say("Scrap it"))[-1].text
    assert owner.note() and owner.app.reminders.timed()


async def test_milligrams_are_not_taken_for_a_count_of_doses(owner, model):
    model.script(Reply(calls=[("log_intake", {"kind": "medication", "name": "ibuprofen", "dose": 400})]))
    receipt, _ = await owner.say("Took 400 mg of ibuprofen")
    assert shown(receipt).endswith("ibuprofen ×1: 400 mg")
