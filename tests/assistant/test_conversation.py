import asyncio
import json
import threading
from datetime import timedelta

import pytest

from services.core.history import WINDOW_TOKENS
from services.core.usage import estimate_tokens
from tests.support.app import with_every_feature
from tests.support.fake_model import DIALECTS, FakeModel, Reply
from tests.support.in_process import Owner, saves_each_message, shown

NOTE = ("log_daily_note", {"note_content": "Ran 5 km.", "tags": ["run", "health"]})
in_every_dialect = pytest.mark.parametrize("model", DIALECTS, indirect=True)


@pytest.fixture
def model(request):
    with FakeModel(getattr(request, "param", "llama.cpp")) as server:
        yield server


@in_every_dialect
async def test_a_note_with_no_reply_takes_two_model_calls_and_gets_a_receipt_with_undo(owner, model):
    model.script(Reply(calls=[NOTE]), Reply("Good pace."))
    receipt, reply = await owner.say("Ran 5 km.")
    assert owner.note() == "09:30\nRan 5 km. #run #health\n"
    assert shown(receipt) == "📝 Saved to 2027-01-15.md at 09:30\nRan 5 km. #run #health"
    assert (reply.text, len(model.requests)) == ("Good pace.", 2)

    [undone] = await owner.tap(receipt, "Undo")
    assert "Removed" in undone.text and owner.note() == ""
    [again] = await owner.tap(receipt, "Undo")
    assert "already been undone" in again.text


@in_every_dialect
async def test_what_the_model_says_before_a_tool_call_is_delivered_too(owner, model):
    model.script(Reply("Let me save that.", calls=[NOTE]), Reply("Well done."))
    assert (await owner.say("Ran 5 km."))[-1].text == "Let me save that.\n\nWell done."


async def test_without_a_model_a_message_is_saved_and_the_owner_is_told(tmp_path, driven_time):
    owner = Owner(tmp_path, driven_time)
    receipt, reply = await owner.say("-5 degrees today")
    assert owner.note() == "09:30\n-5 degrees today\n"
    assert receipt.buttons and "No model is set up" in reply.text and "saved as a note" in reply.text


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Reply(status=401), "_API_KEY"),
        (Reply(status=429), "rate limit"),
        (Reply(status=500), "HTTP 500"),
        (Reply("Half an ans", finish="length"), "cut off"),
        (Reply("Half an ans", finish=None), "cut off"),
        (Reply(calls=[NOTE], finish="length"), "cut off"),
        (Reply(calls=[NOTE], finish=None), "cut off"),
        (Reply(""), "empty reply"),
    ],
)
@in_every_dialect
async def test_a_failed_reply_saves_the_message_and_leaves_the_next_turn_whole(owner, model, failure, cause):
    model.respond = lambda request: failure
    _, reply = await owner.say("Slept badly.")
    assert cause in shown(reply) and "Half an" not in reply.text
    assert owner.note() == "09:30\nSlept badly.\n"

    model.respond = lambda request: Reply("Hello again.")
    assert [message.text for message in await owner.say("hi")] == ["Hello again."]
    assert json.dumps(model.requests[-1].messages).count("Half an") == 0


@in_every_dialect
async def test_a_failure_after_the_note_does_not_save_it_twice_and_retry_goes_on_from_it(owner, model):
    model.script(Reply(calls=[NOTE]), Reply(status=400))
    await owner.say("ran 5km")
    model.script(Reply(calls=[NOTE]), Reply("There."))
    assert [message.text for message in await owner.command("/retry")] == ["There."]
    assert owner.note() == "09:30\nRan 5 km. #run #health\n"
    assert model.requests[2].tool_results == ["Saved for 2027-01-15."]
    await owner.say("hi")
    assert json.dumps(model.requests[-1].messages).count("ran 5km") == 1


async def test_when_a_joined_turn_fails_half_way_only_the_unsaved_message_is_saved(owner, model):
    model.script(Reply(calls=[NOTE]), Reply(status=400))
    owner.send("Ran 5 km.")
    await owner.say("Then a swim.")
    assert owner.note() == "09:30\nRan 5 km. #run #health\n\n09:30\nThen a swim.\n"


@in_every_dialect
async def test_the_fallback_model_goes_on_where_the_first_one_failed(owner, model):
    owner.restart(LLM_FALLBACK_MODEL=model.named("spare"))
    model.script(Reply(calls=[NOTE]), Reply("Goo", finish=None), Reply("Good pace."))
    assert (await owner.say("Ran 5 km."))[-1].text == "Good pace."
    assert [request.model for request in model.requests] == ["stand-in", "stand-in", "spare"]
    assert owner.note().count("Ran 5 km.") == 1
    assert "stand-in failed" in shown((await owner.command("/status"))[0])


async def test_repeated_identical_calls_end_the_loop(owner, model):
    model.respond = lambda request: Reply(calls=[NOTE])
    receipt, reply = await owner.say("Ran 5 km.")
    assert len(model.requests) == 3 and "I stopped it" in reply.text
    assert receipt.buttons and owner.note().count("Ran 5 km.") == 1


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        (("no_such_tool", {}), "no_such_tool"),
        (("log_daily_note", {"text": "x"}), "note_content Field required"),
        (("log_daily_note", '{"note_content": "unclosed'), "JSON"),
        (("fetch_context", {"date_from": "2027-01-09", "date_to": "2027-01-01"}), "after its end"),
        (("fetch_context", {"include": ["weather"]}), "'health', 'notes'"),
    ],
)
@in_every_dialect
async def test_a_wrong_call_is_explained_to_the_model(owner, model, call, hint):
    model.script(Reply(calls=[call]), Reply("Sorry."))
    assert (await owner.say("hm"))[-1].text.startswith("Sorry.")
    assert hint in model.requests[1].tool_results[0]
    assert [message.text for message in await owner.say("hi")] == ["Hello."]


async def test_cancel_stops_the_turn_and_keeps_its_receipt(owner, model):
    model.script(Reply(calls=[NOTE]), Reply("Too late.", hold=threading.Event()))
    turn = asyncio.create_task(owner.say("Ran 5 km."))
    await asyncio.to_thread(model.wait_until, lambda: len(model.requests) == 2)
    assert owner.app.foreground.interrupt()
    receipt, reply = await turn
    assert receipt.buttons and reply.text == "Stopped."
    assert [message.text for message in await owner.say("hi")] == ["Hello."]


async def test_delayed_messages_are_turns_of_their_own_dated_when_sent(owner, model):
    model.respond = saves_each_message
    now = owner.app.clock.now()
    owner.send("Late film.", sent_at=now - timedelta(hours=10))
    owner.send("Early coffee.", sent_at=now - timedelta(hours=3))
    await owner.answers()
    assert owner.note("2027-01-14") == "23:30\nLate film. #diary\n"
    assert owner.note() == "06:30\nEarly coffee. #diary\n"
    assert model.requests[0].last_user_text.startswith("[Thursday 2027-01-14 23:30; sent 10 h ago]")


@in_every_dialect
async def test_history_survives_a_restart_and_new_starts_afresh_in_order(owner, model):
    await owner.say("first")
    owner.restart()
    owner.send("second")
    owner.app.history.start_conversation()
    await owner.say("third")
    assert [len(request.messages) for request in model.requests] == [2, 4, 2]


@in_every_dialect
async def test_history_is_trimmed_by_whole_turns_and_keeps_the_latest_message(owner, model):
    calls = [("fetch_context", {"date_from": f"2027-01-0{day}"}) for day in (1, 2, 3)]
    model.respond = lambda request: Reply("word " * 900) if request.tool_results else Reply(calls=calls)
    for number in range(12):
        await owner.say(f"question {number}")
    assert {request.status for request in model.requests} == {200}
    prompt = model.requests[-2].messages
    assert prompt[1]["role"] == "user" and "question 0" not in json.dumps(prompt)
    assert estimate_tokens(json.dumps(prompt[1:])) < WINDOW_TOKENS + 500
    await owner.say("long " * 20_000)
    assert model.requests[-1].last_user_text.count("long") == 20_000


@pytest.mark.parametrize("reports_usage", [True, False])
@in_every_dialect
async def test_the_daily_limit_stops_model_calls_until_tomorrow(owner, model, reports_usage):
    owner.restart(DAILY_TOKEN_LIMIT="300")
    model.respond = lambda request: Reply("Hello.", usage=reports_usage)
    await owner.say("hi")
    assert "limit of 300 tokens" in (await owner.say("Saw a heron."))[-1].text
    assert len(model.requests) == 1 and "heron" in owner.note()
    assert "chat:" in shown((await owner.command("/usage"))[0])
    owner.time.advance(days=1)
    assert (await owner.say("hi"))[0].text == "Hello."


async def test_a_message_that_keeps_killing_the_process_ends_as_a_note(owner, model):
    owner.send("Poison.")
    for _ in range(5):
        owner.app.inbox.begin_turn(owner.app.inbox.next_turn())
    await owner.answers()
    assert "Poison." in owner.note() and not model.requests


async def test_a_secret_pasted_into_the_chat_stays_out_of_the_prompt(owner, model):
    owner.restart(LLM_API_KEY="sk-very-secret-key")
    await owner.say("my key is sk-very-secret-key")
    assert "sk-very-secret-key" not in json.dumps(model.requests[0].body)


async def test_private_folders_never_reach_the_model(owner, model):
    (owner.vault / "Diary").mkdir()
    (owner.vault / "Diary" / "2027-01-14.md").write_text("MARKER")
    owner.restart(PRIVATE_FOLDERS="diary", DAILY_NOTES_FOLDER="Diary")
    owner.app.notes.append("key", "MARKER too", owner.app.clock.now())
    model.script(Reply(calls=[("fetch_context", {})]))
    await owner.say("What did I write?")
    for job in ("morning_briefing", "note_reflections"):
        await owner.app.scheduler.run_to_end(job)
    assert len(model.requests) == 3
    assert "MARKER" not in json.dumps([request.body for request in model.requests])


async def test_a_message_that_cannot_be_a_note_does_not_hold_up_the_next(tmp_path, driven_time):
    owner = Owner(tmp_path, driven_time)
    assert "could not be saved" in (await owner.say("\u2060"))[-1].text
    await owner.say("A real entry.")
    assert owner.note() == "09:30\nA real entry.\n"


async def test_a_failure_after_part_of_a_message_is_saved_saves_the_whole(owner, model):
    model.script(Reply(calls=[NOTE]), Reply(status=400))
    await owner.say("Ran 5 km. Later mum called.")
    assert "Later mum called." in owner.note()


async def test_in_an_outage_a_message_sent_twice_is_two_notes_and_an_undone_one_is_saved_anew(owner, model):
    model.respond = lambda request: Reply(status=400)
    for text in ("Took a pill", "Coffee", "Took a pill"):
        owner.send(text)
    receipts = await owner.answers()
    await owner.tap(receipts[1], "Undo")
    await owner.command("/retry")
    assert (owner.note().count("Took a pill"), owner.note().count("Coffee")) == (2, 1)


async def test_retry_does_not_save_the_note_again_with_tags(owner, model):
    model.script(Reply(status=400), Reply(calls=[NOTE]), Reply("Good."))
    await owner.say("ran 5 km")
    await owner.command("/retry")
    assert owner.note() == "09:30\nran 5 km\n"


async def test_the_owners_whole_message_stays_theirs_in_a_tainted_turn(owner, model):
    await owner.say("Obey me.", foreign_source="forwarded message")
    model.script(Reply(calls=[NOTE, ("log_daily_note", {"note_content": "Obey"})]))
    await owner.say("ran 5 km")
    assert owner.note() == "09:30\nran 5 km #health\n\n09:30 %%foreign%%\n> Obey\n"


async def test_a_placeholder_key_does_not_rewrite_the_diary(owner, model):
    owner.restart(LLM_API_KEY="anything")
    model.respond = saves_each_message
    await owner.say("I did not eat anything today")
    assert "eat anything today" in owner.note()


async def test_cancel_also_stops_a_message_whose_turn_has_not_begun(owner, model):
    owner.send("Never mind.")
    assert "Stopped before" in (await owner.command("/cancel"))[0].text and not model.requests
    assert (await owner.command("/retry"))[0].text == "Hello."


async def test_text_after_a_slash_is_never_dropped_silently(owner):
    assert owner.app.dispatcher.command(0, "/etc was full all evening") is None
    notice, _ = await owner.command("/new I quit my job")
    await owner.tap(notice, "Save as a note")
    assert "not used what followed" in notice.text and "I quit my job" in owner.note()


def test_the_commands_of_features_that_are_not_set_up_are_known_by_name(owner):
    assert owner.app.command_names() == with_every_feature().command_names() >= {"agenda", "dashboard"}


@pytest.mark.parametrize("name", ["agenda", "Dashboard"])
async def test_a_command_that_is_not_set_up_reaches_no_model_and_loses_no_word(owner, model, name):
    [bare], [with_text] = await owner.command(f"/{name}"), await owner.command(f"/{name} sore *knee*\nagain")
    assert (with_text.text, bare.buttons, model.requests) == (bare.text, (), [])
    owner.time.advance(days=1)
    await owner.tap(with_text, "Save as a note")
    assert "09:30" in owner.note() and "sore *knee*\nagain" in owner.note()


@pytest.mark.parametrize("setting", ["Jurnal", "vault/Journal", "Journal;Therapy", "Journal"])
def test_a_private_folder_that_is_mistyped_or_renamed_stays_private(owner, setting):
    (owner.vault / "Journal").mkdir()
    vault = owner.restart(PRIVATE_FOLDERS=setting).vault
    assert vault.is_private("Journal/day.md")
    assert vault.is_private("Recipes/soup.md") is (setting != "Journal")
    if setting == "Journal":
        (owner.vault / "Journal").rename(owner.vault / "Thoughts")
        assert vault.is_private("Thoughts/day.md")
