import asyncio
import threading
from dataclasses import replace

import pytest

from services.errors import Unavailable
from services.trust import Trust
from services.twin import matrix
from tests.support.fake_model import Reply
from tests.support.fake_work import FakeJira
from tests.support.in_process import shown
from tests.twin.office import ANSWER, twin_model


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
    lines = await asyncio.gather(drafts.approve(1), drafts.approve(1), drafts.edit(1, "x"), drafts.reject(1))
    assert lines == ["Sent.", *["That reply is already on its way."] * 3]
    assert await office.settle() == []
    assert shown((await office.tap(card, "Approve"))[0]) == "That reply has already been sent."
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
    [notice] = await office.settle()
    assert shown(notice) == "The draft for Ana is withdrawn: you have answered."
    assert "withdrawn" in shown((await office.tap(card, "Approve"))[0])
    assert ANSWER not in bodies(office, room)


async def test_a_deleted_message_takes_its_draft_and_its_place_in_search_with_it(office, asked):
    room, question, _ = asked
    assert await office.app.index.find("runbook")
    office.ana.delete(room, question)
    assert "was deleted" in shown(*await office.settle())
    assert not await office.app.index.find("runbook")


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

    async def cut_short(*arguments):
        if arrived:
            await send(*arguments)
        raise fault

    with monkeypatch.context() as patch:
        patch.setattr(matrix, "send", cut_short)
        try:
            assert "still waiting" in await office.app.drafts.approve(1)
        except Killed:
            office.restart()
        else:
            patch.undo()
            assert await office.app.drafts.approve(1) == "Sent."
    told = await office.settle()
    assert (bodies(office, room), office.app.drafts.waiting()) == ([ANSWER], [])
    assert len(told) == 1 and ANSWER in shown(told[0])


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
    assert (owner.app.drafts.waiting(), owner.app.drafts.briefing_lines()) == ([], [])
    assert await owner.app.drafts.approve(7) == "There is no such draft."


def change(office, room, event_id, text):
    edit = {"m.relates_to": {"rel_type": "m.replace", "event_id": event_id}, "m.new_content": {"body": text}}
    office.ana.say(room, f"* {text}", **edit)


async def test_a_changed_message_gets_a_new_draft_and_the_old_card_sends_nothing(office, asked):
    room, question, _ = asked
    drafts = office.app.drafts
    for text in ("May I drop the database?", drafts.waiting()[0].message):
        [old] = drafts.waiting()
        change(office, room, question, text)
        notice, _ = await office.settle()
        assert "the message was changed" in shown(notice)
        assert "withdrawn" in await drafts.approve(old.id)
        assert [draft.message for draft in drafts.waiting()] == [text]
    change(office, room, question, text)  # as a bridge does when it adds a link's preview
    assert await office.settle() == []
    await drafts.approve(drafts.waiting()[0].id)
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
    assert "you ignore the room" in shown(*await office.settle())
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
