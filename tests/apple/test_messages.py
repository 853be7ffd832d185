import copy
import json
import os

import pytest

from assistant.turn import Turn
from services.apple import scripts
from services.core import DaywardError, Trust
from tests.support.app import App
from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.support.mac import BOOK, JANE, OTHER_JANE, labels, messages_sent, pass_seconds
from tests.support.search_path import SYSTEM_PATH

TEXT = "Dinner on Friday?"
TO_JANE = [[JANE.address, TEXT]]
CARD = ["Approve", "Reject"]


@pytest.fixture
def familiar(owner):
    owner.app.db.execute("INSERT INTO messaged_contacts VALUES (?, ?)", *JANE)


@pytest.fixture
def ask(owner, model):
    async def ask(said="Message Jane about dinner", to="Jane", text=TEXT, **marks):
        model.script(Reply(calls=[("send_message", {"to": to, "text": text})]))
        return (await owner.say(said, **marks))[0]

    return ask


async def test_the_headline_by_voice_an_hour_after_a_briefing_needs_no_tap(owner, model, mac, familiar):
    calendar = owner.vault.parent / "work.ics"
    event = "BEGIN:VEVENT\nUID:1\nDTSTART:20270115T120000Z\nSUMMARY:Quarterly planning\nEND:VEVENT"
    calendar.write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{event}\nEND:VCALENDAR\n")
    owner.restart(CALENDARS=str(calendar))
    model.script(Reply("You have Quarterly planning at 13:00."))
    await owner.app.scheduler.run_to_end("morning_briefing")
    assert "Quarterly planning" not in model.requests[0].last_user_text
    assert owner.delivered()[0].trust is Trust.FOREIGN
    owner.time.advance(hours=1)

    reminder = ("set_reminder", {"text": "Pay taxes", "when": "next week"})
    model.script(
        Reply(calls=[("search_tools", {"query": "send a message to a contact"})]),
        Reply(calls=[reminder, ("send_message", {"to": "Jane", "text": TEXT})]),
        Reply("Both are in hand."),
    )
    said = "Remind me to pay taxes next week and message Jane about dinner"
    reminded, counting, _ = await owner.say(said, spoken=True)
    assert {"set_reminder", "send_message"} <= set(model.requests[-2].tool_names)
    assert "Pay taxes" in shown(reminded) and "Undo" in labels(reminded)
    assert labels(counting) == ["Cancel"] and str(JANE) in shown(counting) and TEXT in shown(counting)
    assert await pass_seconds(owner, 10) == [] and not messages_sent(mac)
    [receipt] = await pass_seconds(owner, 5)
    assert str(JANE) in shown(receipt) and messages_sent(mac) == TO_JANE
    assert "Doe" not in json.dumps(model.requests[-1].messages)


async def test_the_first_message_needs_a_tap_and_the_next_goes_to_that_address(owner, mac, ask):
    choice = await ask()
    assert labels(choice) == [f"1. {JANE}", "2. Jane Doe (jane@example.org)", "Reject"]
    await owner.tap(choice, f"1. {JANE}")
    assert labels(await ask()) == ["Cancel"]
    await pass_seconds(owner, 12)
    assert messages_sent(mac) == TO_JANE * 2


async def test_two_janes_get_a_choice_even_if_one_is_familiar(owner, mac, ask, familiar):
    mac.answer(scripts.LIST_CONTACTS, [*BOOK, OTHER_JANE])
    choice = await ask()
    assert TEXT in shown(choice) and len(labels(choice)) == 4
    await owner.restart().recover()
    await owner.tap(choice, "3. Jane Smith (+12025550143)")
    assert "already been answered" in (await owner.tap(choice, f"1. {JANE}"))[0].text
    assert messages_sent(mac) == [["+12025550143", TEXT]]


async def test_the_model_cannot_pick_between_two_janes_for_the_owner(mac, ask, familiar):
    mac.answer(scripts.LIST_CONTACTS, [*BOOK, OTHER_JANE])
    assert labels(await ask(to="Jane Doe")) == CARD
    assert labels(await ask("Tell JANE DOE's phone about dinner", to="Jane Doe")) == ["Cancel"]


@pytest.mark.parametrize(
    "case",
    [
        {"said": "Message her about dinner"},
        {"said": "Message Janet about dinner"},
        {"said": "Message her", "quote": "Jane called."},
        {"foreign_source": "forwarded message"},
        {"to": JANE.address},
    ],
)
async def test_any_other_message_waits_on_a_card_with_the_real_recipient(owner, mac, ask, familiar, case):
    card = await ask(**case)
    assert labels(card) == CARD and str(JANE) in shown(card) and TEXT in shown(card)
    assert await pass_seconds(owner, 15) == [] and not messages_sent(mac)


async def test_a_changed_number_makes_a_stranger_again(mac, ask, familiar):
    mac.answer(scripts.LIST_CONTACTS, [{"name": "Jane Doe", "phones": ["+48 700 000 000"]}])
    assert labels(await ask()) == CARD


async def test_a_nickname_or_a_name_without_its_accent_is_found(owner, ask):
    await owner.tap(await ask("Text mum", to="Mum"), "Approve")
    assert labels(await ask("Text Zoe", to="Zoe")) == ["Cancel"]


@pytest.mark.parametrize(
    "target", ["123456789012345678", "+123456789012345678", "chat123456789", "", "5551234567"]
)
async def test_a_chat_id_is_no_recipient(owner, mac, target):
    job = Turn("job", owner.app.clock.now())
    with pytest.raises(DaywardError, match="Contacts"):
        await owner.app.gate.call(job, "send_message", json.dumps({"to": target, "text": TEXT}))
    assert not owner.delivered() and not messages_sent(mac)


async def test_a_job_and_the_terminal_always_need_a_tap(owner, familiar):
    terminal = App(owner.app.settings, "terminal", owner.time)
    for app, by_owner in ((owner.app, False), (terminal, True)):
        turn = Turn(app.outbox.channel, app.clock.now(), by_owner, owner_messages=("Message Jane",))
        await app.gate.call(turn, "send_message", json.dumps({"to": "Jane", "text": TEXT}))
        assert labels(app.outbox.next_due().message) == CARD


async def test_the_card_shows_all_of_a_text_and_the_script_gets_it_as_a_value(owner, mac, ask):
    text = '-e "hi" & do shell script "x"\n**bold** [a](b) \\ ' + "long " * 1500 + "end\u202e."
    card = await ask(to="+1 (202) 555-0199", text=text)
    assert "+12025550199 (not in your Contacts)" in shown(card)
    assert text.replace("\u202e", "⟨U+202E⟩") in shown(card)
    await owner.tap(card, "Approve")
    assert messages_sent(mac) == [["+12025550199", text]]


async def test_cancel_stops_it_and_says_so_when_too_late(owner, mac, ask, familiar):
    counting = await ask()
    await pass_seconds(owner, 9)
    assert "Nothing was sent" in (await owner.tap(counting, "Cancel"))[0].text
    await owner.restart().recover()
    assert await pass_seconds(owner, 15) == [] and not messages_sent(mac)
    counting = await ask()
    await pass_seconds(owner, 12)
    assert "Too late" in (await owner.tap(counting, "Cancel"))[0].text


async def test_cancelling_the_turn_stops_the_count(owner, mac, ask, familiar):
    await ask()
    await owner.app.gate.settle()
    await pass_seconds(owner, 15)
    assert not messages_sent(mac)


@pytest.mark.parametrize("restart", [True, False], ids=["restart", "sleep"])
@pytest.mark.parametrize("cancel", [True, False])
async def test_a_pause_in_the_window_loses_no_cancel_and_sends_once(
    owner, mac, ask, familiar, restart, cancel
):
    counting = await ask()
    await pass_seconds(owner, 5)
    owner.time.advance(seconds=30)
    if restart:
        await owner.restart().recover()
    [again] = await pass_seconds(owner, 5)
    assert labels(again) == ["Cancel"] and not messages_sent(mac)
    if cancel:
        await owner.tap(counting, "Cancel")
    await pass_seconds(owner, 10)
    await owner.restart().recover()
    await pass_seconds(owner, 15)
    assert messages_sent(mac) == ([] if cancel else TO_JANE)


async def test_a_long_downtime_turns_the_count_into_a_card(owner, mac, ask, familiar):
    await ask()
    owner.time.advance(hours=3)
    await owner.restart().recover()
    [card] = await pass_seconds(owner, 15)
    assert labels(card) == CARD and TEXT in shown(card) and not messages_sent(mac)
    await owner.tap(card, "Approve")
    assert messages_sent(mac) == TO_JANE


async def test_nothing_goes_while_the_cancel_button_is_undelivered(owner, mac, familiar):
    turn = Turn("turn", owner.app.clock.now(), by_owner=True, owner_messages=("Message Jane",))
    await owner.app.gate.call(turn, "send_message", json.dumps({"to": "Jane", "text": TEXT}))
    for _ in range(130):
        owner.time.advance(seconds=1)
        await owner.app.gate.release_due()
    assert not messages_sent(mac) and labels(owner.delivered()[-1]) == CARD


async def test_a_failed_send_gives_advice_and_no_receipt(owner, mac, ask):
    mac.fail(scripts.SEND_MESSAGE, -1743)
    [answer] = await owner.tap(await ask("Text Tom", to="Tom"), "Approve")
    assert "Automation" in shown(answer) and "Handed" not in shown(answer)
    assert not owner.app.db.all("SELECT * FROM messaged_contacts")


async def test_mail_always_needs_a_tap(owner, model, mac, familiar):
    model.script(Reply(calls=[("send_message", {"to": "Jane", "subject": "Dinner", "text": TEXT})]))
    card, _ = await owner.say("Mail Jane about dinner")
    assert all(part in shown(card) for part in ("Jane Doe (jane@example.org)", "Dinner", TEXT))
    assert not mac.calls_with(scripts.SEND_MAIL)
    await owner.tap(card, "Approve")
    assert mac.calls[-1].arguments == ["jane@example.org", "Dinner", TEXT]


async def test_a_model_that_only_claims_to_have_acted_yields_no_receipt(owner, model, mac, familiar):
    model.script(Reply("Done: reminder set, and Jane messaged."))
    [reply] = await owner.say("Remind me to pay taxes and message Jane")
    assert reply.text.startswith("Done:") and "Nothing was saved or set." in reply.text
    assert await pass_seconds(owner, 15) == []
    assert not mac.calls and not owner.app.db.all("SELECT * FROM actions")


def test_the_running_bot_obeys_only_the_owner_and_only_once(installation, telegram, model, mac):
    installation.settings |= {"PATH": f"{mac.folder}{os.pathsep}{SYSTEM_PATH}", "APPLE_CALENDAR": "false"}
    model.script(*[Reply(calls=[("send_message", {"to": "Tom", "text": TEXT})]), Reply("Asked.")] * 2)
    installation.start()
    telegram.say("Text Tom")
    card = copy.copy(telegram.wait_for("needs your approval"))
    telegram.wait_for("Asked.")
    telegram.tap(card, "Approve", user_id=999)
    telegram.wait_polling()
    installation.kill()
    installation.start()
    telegram.say("/help")
    telegram.wait_for("/scheduled_jobs")
    assert not messages_sent(mac)
    telegram.tap(card, "Approve")
    telegram.tap(card, "Approve")
    telegram.wait_for("Handed to Messages")
    telegram.wait_for_notice("already been answered")
    assert len(messages_sent(mac)) == 1

    before = len(telegram.sent)
    telegram.say("Text Tom again")
    assert telegram.wait_for("Sending in 10 seconds", after=before).buttons == ["Cancel"]
    telegram.wait_for("Handed to Messages", after=before)
    assert messages_sent(mac) == [["+447700900123", TEXT]] * 2
