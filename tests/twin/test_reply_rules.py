"""Who gets an answer, a draft or nothing. Rooms send by themselves here, unless a test says otherwise."""

from functools import partial

import pytest

from services.twin.reading import read_by_rules
from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.twin.office import ANSWER, is_reply, twin_model

QUESTION = "Where is the runbook?"


async def outcome(office, room, text, rules=None, room_rules=None, **details):
    office.rules(rooms={room: {"auto_send": True} | (room_rules or {})}, **rules or {})
    sent, drafts = len(office.replies(room)), len(office.app.drafts.waiting())
    office.ana.say(room, text, **details)
    await office.settle()
    change = len(office.replies(room)) - sent, len(office.app.drafts.waiting()) - drafts
    return {(1, 0): "sent", (0, 1): "draft", (0, 0): "skipped"}[change]


async def test_a_greeting_in_a_direct_chat_is_answered_without_being_sorted_by_a_model(office):
    assert await outcome(office, await office.room(), "Hi, thanks! 🙏") == "sent"
    [request] = office.model.requests
    assert is_reply(request) and not request.tool_names
    assert "earlier_messages" not in office.prompts()[0]


async def test_a_question_in_a_direct_chat_is_gated_by_confidence(office):
    room = await office.room()
    assert await outcome(office, room, QUESTION) == "sent"
    assert await outcome(office, room, QUESTION, room_rules={"threshold": 0.95}) == "draft"
    office.model.respond = partial(
        twin_model, reading={"intent": "question", "priority": "low"}, confidence=0.8
    )
    assert await outcome(office, room, QUESTION) == "draft"
    assert office.app.drafts.waiting()[-1].confidence == 0.7
    assert await outcome(office, room, QUESTION, {"modifiers": {"low_priority": 0}}) == "sent"


async def test_social_talk_in_a_group_is_skipped(office):
    room = await office.room(office.bob)
    office.model.respond = partial(twin_model, reading={"intent": "social"})
    assert await outcome(office, room, "Who ate my sandwich?") == "skipped"


async def test_work_or_a_mention_in_a_group_is_a_draft_whatever_the_score(office):
    room, anything_goes = await office.room(office.bob), {"threshold": 0}
    assert await outcome(office, room, QUESTION, anything_goes) == "draft"
    mention = {"m.mentions": {"user_ids": [office.me.id]}}
    assert await outcome(office, room, "hello", anything_goes, **mention) == "draft"


async def test_a_cautious_sender_always_gets_a_draft(office):
    rules = {"cautious_senders": [office.ana.id], "threshold": 0, "modifiers": {"cautious_sender": 1}}
    assert await outcome(office, await office.room(), "hi", rules) == "draft"
    assert await outcome(office, await office.room(office.bob, history=False), "hi", rules) == "draft"


async def test_a_thread_that_the_owner_is_in_is_followed(office):
    room = await office.room(office.bob)
    theirs, mine = office.bob.say(room, "Lunch."), office.bob.say(room, "Release notes.")
    office.me.say(room, "On it.", thread=mine)
    await office.settle()
    assert await outcome(office, room, "thanks", thread=theirs) == "skipped"
    assert await outcome(office, room, "thanks", thread=mine) == "draft"


async def test_a_room_with_no_history_is_skipped(office):
    assert await outcome(office, await office.room(history=False), QUESTION) == "skipped"
    assert not office.prompts()


async def test_a_deadline_question_is_a_draft_even_if_the_model_calls_it_social(office):
    room = await office.room()
    office.model.respond = partial(twin_model, reading={"intent": "social"}, confidence=1)
    assert await outcome(office, room, "When will it be done?", {"threshold": 0}) == "draft"
    rules = {"threshold": 0, "deadline_words": "do jutra, na kiedy"}
    assert await outcome(office, room, "Na kiedy to będzie?", rules) == "draft"


async def test_groups_are_known_by_their_members_without_bots_and_the_owners_other_ids(office):
    room = await office.room(office.bob, name="Direct message")
    assert await outcome(office, room, QUESTION) == "draft"
    assert await outcome(office, room, QUESTION, {"bots": [office.bob.id]}) == "sent"
    assert await outcome(office, room, QUESTION, {"also_me": [office.bob.id]}) == "sent"
    office.bob.call("POST", f"rooms/{room}/leave", {})
    assert await outcome(office, room, QUESTION) == "sent"


async def test_nothing_goes_by_itself_until_enabled_and_then_within_the_limits(office):
    room = await office.room()
    office.ana.say(room, "hi")
    [card] = await office.settle()
    assert "Automatic sending is off" in shown(card) and not office.replies(room)
    limits = {"auto_per_minute": 2, "auto_per_hour": 3}
    assert [await outcome(office, room, "hi", limits) for _ in range(3)] == ["sent", "sent", "draft"]
    office.time.advance(minutes=2)
    assert [await outcome(office, room, "hi", limits) for _ in range(2)] == ["sent", "draft"]


async def test_the_owner_hears_of_an_automatic_reply_and_an_old_message_gets_none(office):
    room = await office.room()
    office.rules(rooms={room: {"auto_send": True}})
    office.ana.say(room, QUESTION)
    [notice] = await office.settle()
    assert all(part in shown(notice) for part in ("Ana", ANSWER, "Sent in your name."))
    office.time.advance(minutes=11)
    assert await outcome(office, room, QUESTION) == "draft"


async def test_without_a_model_rules_sort_the_message_and_the_owner_still_hears_of_it(office):
    room = await office.room()
    office.model.respond = lambda request: Reply(status=400)
    assert await outcome(office, room, "The build is green.") == "skipped"
    assert await outcome(office, room, "Please review this, it is urgent") == "draft"
    assert [(fields["intent"], fields["priority"]) for *_, fields in office.emitted] == [
        ("fyi", "normal"),
        ("request", "high"),
    ]
    [draft] = office.app.drafts.waiting()
    assert [button.label for button in draft.card().buttons[0]] == ["Edit", "Reject"]
    assert [button.label for button in draft.card().buttons[0]] == ["Edit", "Reject"]


async def test_colleagues_cannot_spend_more_than_half_of_the_days_tokens(office):
    room = await office.room()
    office.restart(DAILY_TOKEN_LIMIT="10")
    assert await outcome(office, room, QUESTION) == "draft"
    assert "half of today's tokens" in office.app.drafts.waiting()[0].reason


@pytest.mark.parametrize(
    ("text", "intent", "about_deadline"),
    [
        ("Good morning, team!", "social", False),
        ("hi, is prod down?", "question", False),
        ("history repeats", "fyi", False),
        ("Could you send it by Friday", "request", True),
        ("When's the fix going out?", "question", True),
        ("Any idea when it will be ready?", "question", True),
        ("What's the release date?", "question", True),
        ("Can you get it done by COB?", "request", True),
        ("What happens when the cache is full?", "question", False),
        ("any ETA", "question", True),
        ("Is it failing due to the cache?", "question", False),
    ],
)
def test_reading_by_rules(text, intent, about_deadline):
    reading = read_by_rules(text, ())
    assert (reading.intent, reading.about_deadline) == (intent, about_deadline)


def test_the_rules_know_a_fault_from_its_mending():
    faults = """prod down!! | checkout doesn't work | I get a 500 error on login | there's a bug in the export
        | the deploy failed | Can't log in | site's down | NullPointerException in checkout | Is login broken?
        | We fixed the cache, but login is still broken | login is broken, not yet fixed"""
    others = "no errors in the last run | I added error handling | the outage is over | the crash is fixed"
    for texts, is_fault in ((faults, True), (others, False)):
        for text in texts.split("|"):
            reading = read_by_rules(text.strip(), ())
            assert (reading.reports_fault, reading.asks) == (is_fault, is_fault), text
