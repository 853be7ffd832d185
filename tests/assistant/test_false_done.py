"""Whatever the model says, the owner is not left believing in an action that did not run."""

import pytest

from assistant.chat.claims import corrections, without_fake_receipts
from assistant.turn import Turn
from tests.support.fake_model import Reply
from tests.support.in_process import shown

CLAIMS = [
    "I've saved that as a core fact.",
    "You've been reminded to take the bread out.",
    "Noted! Enjoy the rest of your day.",
    "Sure, I’ll remind you in 20 minutes.",
    "Got it, saved.",
    "Your reminder for the bread is set.",
    "Okay — reminder set for 9:50.",
    "That's now in your diary. Anything else?",
    "I've set it, so you don't forget.",
    "No problem, I have added it to your list.",
    "**Done.**",
    "The email has been sent to Tom.",
    "I've saved that, is there anything else?",
    "Your note was saved successfully.",
    "The reminder was successfully deleted.",
    "Tennis is cancelled.",
    "Moved it to 6.",
    "I've received your message, urgently forwarded the notes and deleted their reminders.",
    "I've let Anna know.",
    "Your reminder's set for 5.",
    "Ich habe das in deinem Tagebuch gespeichert.",
    "Zapisałem to w dzienniku.",
    "Przypomnę ci o tym jutro.",
    "Listo, te lo recordaré mañana.",
    "C'est noté !",
    "Ho salvato la nota.",
    "Я записал это.",
    "好的，已为你保存。",
    "メモしました。",
]
NO_CLAIMS = [
    "Hello.",
    "I haven't saved anything yet.",
    "Nothing has been saved.",
    "No reminder has been set.",
    "Shall I save that?",
    "Do you want me to remind you, or have I noted it already?",
    "On 3 January you noted that the garden flooded.",
    "Well done on the run!",
    "Your watch recorded 7 hours of sleep.",
    "Say the time and I can set a reminder.",
    "Keep your diary: tell me about your day and I'll note it",
    "Just say when, and I will set a reminder.",
    "The novel is set in Lisbon.",
    "Your HRV is now at 52 ms.",
    "I have moved to Berlin.",
    "Nie zapisałem tego.",
    "Du hast gestern gut geschlafen.",
]


@pytest.mark.parametrize("reply", CLAIMS + NO_CLAIMS)
def test_a_reply_that_sounds_done_is_told_from_one_that_does_not(reply, clock):
    assert bool(corrections(reply, Turn("t", clock.now()), [])) == (reply in CLAIMS)


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("📝 Saved to 2027-01-15.md at 09:30", ""),
        ("💊 Logged at 08:00: ibuprofen", "Logged at 08:00: ibuprofen"),
        ("🔐 This needs your approval.", "This needs your approval."),
        ("[Friday 2027-01-15 09:30]\nHello.", "Hello."),
        ("✅ Eggs\n📅 Monday: yoga", "✅ Eggs\n📅 Monday: yoga"),
    ],
)
def test_a_models_text_cannot_pass_for_a_receipt(reply, left):
    assert without_fake_receipts(reply) == left


async def test_a_claim_with_no_call_is_corrected_and_one_tap_saves_the_message(owner, model):
    model.script(Reply("I've saved that."))
    [reply] = await owner.say("Ran 5 km.")
    assert shown(reply) == "I've saved that.\n\n⚠️ Nothing was saved or set." and owner.note() == ""
    owner.time.advance(hours=20)
    [receipt] = await owner.tap(reply, "Save as a note")
    assert "Saved to" in receipt.text and owner.note() == "09:30\nRan 5 km.\n"
    await owner.tap(reply, "Save as a note")
    assert owner.note() == "09:30\nRan 5 km.\n"


async def test_a_request_that_was_not_carried_out_is_named_however_the_reply_is_worded(owner, model):
    model.script(Reply("You bet, twenty minutes!"), Reply("At what time?"))
    assert "Nothing was saved or set." in (await owner.say("Remind me in 20 minutes about the bread"))[0].text
    assert (await owner.say("Remind me about the bread"))[0].text == "At what time?"


@pytest.mark.parametrize(
    ("message", "offered"),
    [
        ("Had a row with Anna, what should I do?", True),
        ("Walked by the river. What shall I cook?", True),
        ("What shall I cook?", False),
        ("hi", False),
    ],
)
async def test_what_the_owner_told_and_the_model_did_not_save_gets_a_button(owner, message, offered):
    [reply] = await owner.say(message)
    assert (reply.text, bool(reply.buttons)) == ("Hello.", offered)


@pytest.mark.parametrize("question", ["what's on today", "How far did I run this year, and when most?"])
async def test_a_question_that_was_looked_up_gets_no_such_button(owner, model, question):
    model.script(Reply(calls=[("fetch_context", {})]), Reply("Nothing."))
    assert not (await owner.say(question))[-1].buttons


async def test_when_the_note_fails_code_saves_the_message_and_says_what_failed(owner, model):
    model.script(
        Reply(calls=[("log_daily_note", {"text": "x"})]), Reply("📝 Saved to 2027-01-15.md at 09:30")
    )
    receipt, reply = await owner.say("Ran 5 km.")
    assert receipt.buttons and owner.note() == "09:30\nRan 5 km.\n"
    assert shown(reply).startswith("⚠️ Saving the note failed.") and "saved as a note" in reply.text


async def test_a_failed_action_is_told_unless_a_later_call_makes_it_good(owner, model):
    wrong, right = (("set_reminder", {"text": "Bread", "when": when}) for when in ("blorp", "in 20 minutes"))
    model.script(Reply(calls=[wrong]), Reply("Right."))
    assert "Setting the reminder failed. That time" in shown((await owner.say("Bread, soon"))[-1])
    model.script(Reply(calls=[wrong]), Reply(calls=[right]), Reply("Right."))
    assert (await owner.say("Bread, soon"))[-1].text == "Right."
    model.script(Reply(calls=[wrong, right]), Reply("Right."))
    assert "Setting the reminder failed" in (await owner.say("Bread, twice"))[-1].text


async def test_a_note_does_not_excuse_a_reminder_that_was_only_promised(owner, model):
    model.script(
        Reply(calls=[("log_daily_note", {"note_content": "Baking.", "reply": "I'll remind you at 5."})])
    )
    assert "No reminder or task was set" in (await owner.say("Baking. Remind me at 5."))[-1].text


async def test_what_waits_for_a_tap_is_not_done(owner, model):
    fact = ("save_fact", {"statement": "Has a cat", "topic": "people", "reply": "Saved!"})
    model.script(Reply(calls=[fact]), Reply("I've saved that."))
    card, reply = await owner.say("Has a cat", foreign_source="forwarded message")
    assert "approval" in card.text and "waits for your tap" in reply.text and "Saved!" not in reply.text


NOTE = ("log_daily_note", {"note_content": "Told."})


@pytest.mark.parametrize(
    ("message", "calls", "reply", "warning"),
    [
        ("We need milk", [NOTE], "I've added milk to your to-do list.", "No reminder or task"),
        ("My sister is Ines", [NOTE], "I'll ensure to remind you of this.", "No reminder or task"),
        ("Put half an ibuprofen in my medication log", [NOTE], "I have noted it.", "medication log"),
        ("Dentist on Monday", [NOTE], "I've booked the dentist.", "calendar was not changed"),
        ("hey remind me at 5 about the bread", [NOTE], "Sure, at 5!", "No reminder or task"),
        ("Set a reminder for 5", [], "Sure, at 5!", "Nothing was saved or set"),
        ("Could you keep that?", [], "Saved.", "Nothing was saved or set"),
        ("Baking", [("log_daily_note", {})], "I've set the reminder.", "No reminder or task"),
        ("Did you set it?", [], "Yes, I set it for 09:50.", "Nothing new"),
        ("Is my reminder set?", [], "Your bread reminder is set for 09:50.", None),
        ("Sum up my week", [("fetch_context", {})], "✅ Booked flights\n✅ Cancelled the gym", None),
        ("Sent my CV", [NOTE], "Noted that you sent your CV.", None),
        ("Heard dad's song", [NOTE], "I've saved how the song reminded you of your dad.", None),
    ],
)
async def test_a_reply_is_held_against_what_was_asked_and_done(owner, model, message, calls, reply, warning):
    model.script(*[Reply(calls=calls)] * bool(calls), Reply(reply))
    text = (await owner.say(message))[-1].text
    assert warning in text if warning else text == reply


async def test_another_reminder_does_not_make_a_failed_one_good(owner, model):
    pills, bread = {"text": "Pills", "when": "blorp"}, {"text": "Bread", "when": "in 20 minutes"}
    model.script(*(Reply(calls=[("set_reminder", each)]) for each in (pills, bread)), Reply("Both are set."))
    assert "Setting the reminder failed" in (await owner.say("Pills and bread"))[-1].text


async def test_the_fallback_model_can_make_a_failure_good(owner, model):
    owner.restart(LLM_FALLBACK_MODEL="spare")
    model.script(
        Reply(calls=[("log_daily_note", {})]), Reply(finish=None), Reply(calls=[NOTE]), Reply("Good.")
    )
    assert (await owner.say("Told."))[-1].text == "Good." and owner.note().count("Told.") == 1


async def test_each_message_of_a_joined_turn_is_judged_on_its_own(owner, model):
    model.script(Reply(calls=[("set_reminder", {"text": "Bread", "when": "in 20 minutes", "reply": "Yes."})]))
    owner.send("Had a long talk with Anna about moving")
    reply = (await owner.say("Remind me in 20 minutes about the bread"))[-1]
    await owner.tap(reply, "Save as a note")
    assert owner.note() == "09:30\nHad a long talk with Anna about moving\n"


async def test_the_owner_is_told_of_a_failure_without_the_advice_for_the_model(owner, model):
    model.script(Reply(calls=[("set_reminder", {"text": "Tea", "when": "once in a blue moon"})]))
    [reply] = await owner.say("Remind me of tea once in a blue moon")
    assert "RRULE" in model.requests[-1].tool_results[0]
    assert "reminder failed. That time" in reply.text and "RRULE" not in reply.text
