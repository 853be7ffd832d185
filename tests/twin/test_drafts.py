import asyncio
import threading
from dataclasses import replace

import pytest

from services.core import Trust, Unavailable
from services.twin import matrix
from services.twin.drafts import ReplyDrafts
from tests.support.fake_model import Reply
from tests.support.fake_work import FakeJira
from tests.support.in_process import shown
from tests.twin.office import ANSWER, offer_knowledge, twin_model


@pytest.fixture
async def asked(office):
    room = await office.room()
    question = office.ana.say(room, "Where is the *runbook* [here](https://x.example)?")
    [card] = await office.settle()
    return room, question, card


def bodies(office, room):
    return [content["body"] for content in office.replies(room)]


async def test_a_draft_shows_others_text_as_text_and_is_sent_once(office, asked):
    room, _, card = asked
    assert "the *runbook* [here](https://x.example)?" in shown(card) and card.trust is Trust.FOREIGN
    assert [message.text for message in await office.command("/drafts")] == [card.text]
    drafts = office.app.drafts
    assert drafts.briefing_lines()[0].startswith("Draft for **Ana**: Where is the &#42;runbook")
    approve, ref = card.buttons[0][0].argument, drafts.waiting()[0].ref
    answers = drafts.approve(approve), drafts.approve(approve), drafts.edit(ref, "x")
    sent, *refused = await asyncio.gather(*answers, return_exceptions=True)
    assert (sent.outcome, *map(str, refused)) == ("Sent.", *["That reply is already on its way."] * 2)
    assert office.card_now().endswith(f"{ANSWER}\n\nSent.") and not office.revised[-1].buttons
    assert await office.settle() == []
    assert "already been sent" in shown(*await office.tap(card, "Approve"))
    assert (bodies(office, room), drafts.waiting(), drafts.briefing_lines()) == ([ANSWER], [], [])


async def test_a_rejected_draft_cannot_be_sent(office, asked):
    room, _, card = asked
    await office.tap(card, "Reject")
    assert "was rejected" in shown((await office.tap(card, "Approve"))[0])
    assert not office.replies(room)


async def test_an_edit_is_confirmed_and_becomes_an_example_but_the_models_text_does_not(office, asked):
    room, _, card = asked
    await office.tap(card, "Edit")
    await office.reply("Dear diary")
    await office.reply("Cancel")
    assert not office.replies(room)
    await office.tap(card, "Edit")
    [confirmation] = await office.reply("wiki, under ops")
    await office.tap(confirmation, "Send")
    for question in ("And the keys?", "And the logs?"):
        office.ana.say(room, question)
        await office.tap(*await office.settle(), "Approve")
    assert bodies(office, room) == ["wiki, under ops", ANSWER, ANSWER]
    assert office.prompts()[-1]["voice_examples"] == ["wiki, under ops", "glad to be here :)"]


async def test_a_draft_is_withdrawn_when_the_owner_answers_first_but_not_by_another_thread(office, asked):
    room, question, card = asked
    office.me.say(room, "Unrelated.", thread=office.app.work_chat.latest(9, "1")[0].event_id)
    assert await office.settle() == []
    office.me.say(room, "In the drawer.", thread=question)
    assert await office.settle() == []
    assert office.card_now().endswith("Withdrawn: you have answered. Nothing was sent.")
    assert "withdrawn" in shown((await office.tap(card, "Approve"))[0])
    assert ANSWER not in bodies(office, room)


async def test_a_deleted_message_takes_its_draft_and_its_place_in_search_with_it(office, asked):
    room, question, _ = asked
    assert await office.app.index.find("runbook")
    office.ana.delete(room, question)
    assert await office.settle() == [] and "was deleted" in office.card_now()
    assert not await office.app.index.find("runbook")


def kept(office):
    tables = ("work_messages", "work_drafts", "events", "outbox")
    return str([tuple(row) for table in tables for row in office.app.db.all(f"SELECT * FROM {table}")])


@pytest.mark.parametrize("before", ["nothing", "Approve", "Reject", "/drafts", "an edit", "ignoring"])
async def test_a_deleted_message_is_erased_from_drafts_cards_and_the_log(office, before):
    room = await office.room()
    office.model.respond = lambda request: twin_model(request, text="Keep the otter safe.")
    office.ana.say(room, "One thing.")
    question = office.ana.say(room, "Is the code word walrus?")
    [card] = await office.settle()
    if before in ("Approve", "Reject"):
        await office.tap(card, before)
    elif before == "/drafts":
        await office.command(before)
    elif before == "an edit":
        change(office, room, question, "Is there a code word?")
    await office.settle()
    assert "walrus" in kept(office) and "otter" in kept(office)
    office.model.respond = twin_model
    if before == "ignoring":
        office.rules(rooms={room: {"ignore": True}})
    else:
        office.ana.delete(room, question)
    if before == "Approve":
        office.me.delete(room, office.app.work_chat.latest(1, "author = 'draft'")[0].event_id)
    await office.settle()
    assert "walrus" not in kept(office) and "otter" not in kept(office)


async def test_an_answer_while_the_model_writes_leaves_no_draft(office):
    room, hold = await office.room(), threading.Event()

    def slowly(request):
        reply = twin_model(request)
        reply.hold = hold
        return reply

    office.model.respond = slowly
    office.rules(settle_seconds=0, rooms={room: {"auto_send": True}})
    office.ana.say(room, "hello")
    await office.listen()
    work = asyncio.create_task(office.work())
    await asyncio.to_thread(office.model.wait_until, lambda: office.model.requests)
    office.me.say(room, "hey")
    await office.listen()
    hold.set()
    assert (await work, bodies(office, room)) == ([], ["hey"])


class Killed(BaseException):
    pass


@pytest.mark.parametrize("arrived", [False, True])
@pytest.mark.parametrize("fault", [Killed(), Unavailable("Matrix cannot be reached.")])
async def test_a_send_that_is_cut_short_arrives_once(office, asked, monkeypatch, arrived, fault):
    room, send = asked[0], matrix.send
    approve = asked[2].buttons[0][0].argument

    async def cut_short(*arguments):
        if arrived:
            await send(*arguments)
        raise fault

    with monkeypatch.context() as patch:
        patch.setattr(matrix, "send", cut_short)
        try:
            assert (await office.app.drafts.approve(approve)).state == "waiting"
        except Killed:
            office.restart()
        else:
            patch.undo()
            assert (await office.app.drafts.approve(approve)).outcome == "Sent."
    told = await office.settle()
    assert (bodies(office, room), office.app.drafts.waiting()) == ([ANSWER], [])
    assert len(told) == isinstance(fault, Killed) and all(ANSWER in shown(card) for card in told)


async def send_instead(office, card, text):
    await office.tap(card, "Edit")
    await office.reply(text)
    return shown(*await office.reply("Send"))


async def test_an_older_card_does_not_send_a_newer_edit(office, asked, fail_once):
    room, _, card = asked
    fail_once(arrived=False)
    assert "still waiting" in await send_instead(office, card, "Ask Bob.")
    assert "out of date" in shown(*await office.tap(card, "Approve")) and not office.replies(room)
    assert "Ask Bob." in office.card_now()
    assert await office.tap(office.revised[-1], "Approve") == []
    assert bodies(office, room) == ["Ask Bob."]


async def test_a_text_that_was_changed_after_a_send_failed_half_way_is_not_called_sent(
    office, asked, fail_once
):
    room, _, card = asked
    fail_once(arrived=True)
    assert "Sending failed" in shown(*await office.tap(card, "Approve"))
    assert "the changed text was not sent" in await send_instead(office, card, "Ask Bob.")
    assert ANSWER in office.card_now() and "Ask Bob." not in office.card_now()
    assert await office.settle() == [] and bodies(office, room) == [ANSWER]
    assert office.app.work_chat.latest(1, "1")[0].author == "draft"


async def test_rejecting_after_a_send_failed_half_way_does_not_claim_that_nothing_went(
    office, asked, fail_once
):
    fail_once(arrived=True)
    await office.tap(asked[2], "Approve")
    await office.tap(asked[2], "Reject")
    assert "Nothing was sent" not in office.card_now()
    assert shown(*await office.settle()).endswith(f"{ANSWER}\n\nThis reply did arrive.")


async def test_an_automatic_reply_that_the_server_refuses_becomes_a_draft(office):
    room = office.ana.open_room(office.me)
    office.me.say(room, "glad to be here :)")
    await office.settle()
    levels = office.ana.call("GET", f"rooms/{room}/state/m.room.power_levels")
    office.ana.call("PUT", f"rooms/{room}/state/m.room.power_levels", levels | {"events_default": 50})
    office.rules(rooms={room: {"auto_send": True}})
    office.ana.say(room, "hello")
    [card] = await office.settle()
    assert "Sending failed. Matrix does not allow" in shown(card)
    assert len(office.app.drafts.waiting()) == 1


async def test_without_the_twin_there_are_no_drafts(owner):
    app = owner.app
    drafts = ReplyDrafts(app.settings, app.db, app.clock, app.outbox, app.events)
    assert (drafts.waiting(), drafts.briefing_lines()) == ([], [])
    assert drafts.find("7") is None


def change(office, room, event_id, text):
    edit = {"m.relates_to": {"rel_type": "m.replace", "event_id": event_id}, "m.new_content": {"body": text}}
    office.ana.say(room, f"* {text}", **edit)


async def test_a_changed_message_gets_a_new_draft_and_the_old_card_sends_nothing(office, asked):
    room, question, _ = asked
    drafts = office.app.drafts
    for text in ("May I drop the database?", drafts.waiting()[0].message):
        [old] = drafts.waiting()
        change(office, room, question, text)
        [card] = await office.settle()
        assert "the message was changed" in office.card_now()
        assert "withdrawn" in shown(*await office.tap(old.card(), "Approve"))
        assert [draft.message for draft in drafts.waiting()] == [text]
    change(office, room, question, text)  # as a bridge does when it adds a link's preview
    assert await office.settle() == []
    await office.tap(card, "Approve")
    assert bodies(office, room) == [ANSWER]


async def test_a_message_that_changes_while_the_model_writes_is_read_again(office):
    room, hold = await office.room(), threading.Event()
    office.model.respond = lambda request: replace(twin_model(request), hold=hold)
    office.rules(settle_seconds=0, rooms={room: {"auto_send": True}})
    greeting = office.ana.say(room, "hello")
    await office.listen()
    work = asyncio.create_task(office.work())
    await asyncio.to_thread(office.model.wait_until, lambda: office.model.requests)
    change(office, room, greeting, "Can you ship it by Friday?")
    await office.listen()
    hold.set()
    assert "about a deadline" in shown(*await work)
    assert bodies(office, room) == []


async def test_ignoring_a_room_withdraws_its_drafts(office, asked):
    office.rules(rooms={asked[0]: {"ignore": True}})
    assert await office.settle() == [] and "you ignore the room" in office.card_now()
    assert office.app.drafts.waiting() == []


async def test_the_briefing_holds_drafts_and_tickets(office, asked):
    with FakeJira(office.time) as jira:
        office.restart(**jira.settings)
        jira.put("PAY-1", "Round refunds", mine=True)
        await office.app.work_sync.run("jira")
    office.model.respond = lambda request: Reply("Good morning.")
    await office.app.scheduler.run_to_end("morning_briefing")
    briefing = "".join(map(shown, office.delivered()))
    assert "Draft for Ana: Where is the *runbook*" in briefing and "PAY-1 Round refunds" in briefing


async def test_in_a_group_the_owner_withdraws_only_the_draft_that_they_answer(office):
    room = await office.room(office.bob)
    question = office.ana.say(room, "Where is the runbook?")
    office.bob.say(room, "Who has the key?")
    office.me.say(room, "lunch anyone")
    assert len(await office.settle()) == 2
    answers = {
        ("Ana", "Bob"): {},
        ("Bob",): {"m.relates_to": {"m.in_reply_to": {"event_id": question}}},
        (): {"m.mentions": {"user_ids": [office.bob.id]}},
    }
    for left, content in answers.items():
        office.me.say(room, "in the kitchen", **content)
        await office.settle()
        assert tuple(draft.sender for draft in office.app.drafts.waiting()) == left


async def test_a_reported_outage_gets_a_card_with_the_model_down_or_taking_it_for_news(office):
    room, outage = await office.room(), "login is broken in production, this is an outage"
    news = {"intent": "fyi", "expects_reply": False, "priority": "high"}
    for respond in (lambda request: twin_model(request, news), lambda request: Reply("")):
        office.model.respond = respond
        office.ana.say(room, outage)
        [card] = await office.settle()
        assert outage in shown(card)
    assert office.emitted[-1][2]["intent"] == "request"
    assert all(fields["reports_fault"] for *_, fields in office.emitted)
    office.ana.say(room, "Die Anmeldung ist kaputt")
    assert "kaputt" in shown((await office.settle())[0])
    office.ana.say(room, "the broken link is fixed")
    assert await office.settle() == []


async def test_what_a_room_shares_may_be_written_in_any_case(office):
    room = await office.room()
    offer_knowledge(office.app, {"jira:OPS": ["The runbook is in the wiki."]})
    office.rules(rooms={room: {"share": ["Jira:ops"]}})
    office.ana.say(room, "Where is the runbook?")
    await office.settle()
    assert "in the wiki" in office.prompts()[0]["sources"]["1"]
