"""The guided way of calling tools. tests/assistant/test_real_model.py runs it on a trained model."""

import json
from datetime import date

import pytest

from assistant.guided.days import as_date
from assistant.guided.prompts import ANSWER, guides
from assistant.turn import read_prompt
from services.query.form import QuestionForm
from tests.support.app import every_tool
from tests.support.fake_model import Reply
from tests.support.in_process import shown


@pytest.fixture
def steps(owner, model):
    """Scripts the model's answers: a list picks tools, a dict fills one in, and a string is said."""
    owner.restart(LLM_TOOL_CALLS="guided")

    def script(*answers):
        for answer in answers:
            value = (
                dict(zip(("kind", "second"), answer, strict=False)) if isinstance(answer, list) else answer
            )
            model.script(Reply(answer if isinstance(answer, str) else json.dumps(value)))

    return script


def schema_of(request):
    return request.body["response_format"]["json_schema"]["schema"]


def menu_of(request):
    return {kind for branch in schema_of(request)["anyOf"] for kind in branch["properties"]["kind"]["enum"]}


def test_every_everyday_tool_has_a_guide_whose_examples_are_valid_calls():
    tools = {tool.name: tool for tool in every_tool()}
    assert {name for name, tool in tools.items() if tool.always_loaded} <= guides().keys() <= {*tools, ANSWER}
    picks = {pick for guide in guides().values() for picks in guide.picks.values() for pick in picks}
    assert all(set(line.split(" | ")[2:]) <= picks for line in read_prompt("guided_picks").splitlines())
    for name, guide in guides().items():
        for example in guide.examples.values():
            values = json.loads(example)
            if tools[name].tables:
                QuestionForm.model_validate(values)
                continue
            values |= {n: as_date(v, date(2027, 1, 15)) for n, v in values.items() if isinstance(v, str)}
            assert [*values] == [
                each for each in guide.arguments if (name, each) != ("log_daily_note", "note_content")
            ]
            words = {"note_content": "x"} if name == "log_daily_note" else {}
            tools[name].parse(json.dumps({n: v for n, v in values.items() if v is not None} | words))


async def test_an_errand_takes_two_steps_under_schemas_and_its_receipt_is_the_answer(owner, model, steps):
    steps(["set_reminder"], {"text": "Bread", "when": "in 20 minutes"})
    [receipt] = await owner.say("Remind me in 20 minutes about the bread")
    assert "Bread" in receipt.text and "09:50" in receipt.text
    pick, fill = model.requests
    assert {"chat", "set_reminder"} <= menu_of(pick) and schema_of(fill)["required"] == ["text", "when"]
    assert pick.body["chat_template_kwargs"] == {"enable_thinking": False}
    assert not pick.tool_names and owner.app.usage.since(owner.app.clock.today())[0].calls == 2


async def test_a_note_is_the_owners_own_words(owner, model, steps):
    steps(["diary"], {"day": "yesterday"}, "Schön.")
    assert (await owner.say("Gestern Kino – großartig!"))[-1].text == "Schön."
    assert owner.note("2027-01-14") == "23:59\nGestern Kino – großartig!\n"
    assert "note_content" not in schema_of(model.requests[1])["properties"]


async def test_a_question_is_answered_from_its_results_in_plain_messages(owner, model, steps):
    owner.app.notes.append("key", "Saw a heron.", owner.app.clock.now())
    steps(["past_day"], {"include": ["notes"], "date_from": None, "date_to": None}, "A heron.")
    steps(["chat"], "You are welcome.")
    assert [message.text for message in await owner.say("What did I see?")] == ["A heron."]
    assert "Saw a heron." in model.requests[-1].last_user_text
    await owner.say("Thanks")
    assert [message["role"] for message in model.requests[-1].messages] == [
        "system",
        "user",
        "assistant",
        "user",
    ]


async def test_a_refused_call_is_filled_in_once_more_and_then_told(owner, model, steps):
    steps(["set_reminder"], {"text": "Bread", "when": "blorp"}, {"text": "Bread", "when": "blurp"})
    [reply] = await owner.say("Bread, blorp")
    assert "not one that I can read" in model.requests[-1].last_user_text
    assert shown(reply).startswith("⚠️ Setting the reminder failed.") and reply.buttons


async def test_a_tool_that_is_loaded_can_be_picked(owner, model, steps):
    steps(["other_job"], {"query": "read_note"}, ["read_note"], {"path": "Sauna.md"}, ["chat"], "Cedar.")
    (owner.vault / "Sauna.md").write_text("Boards of cedar")
    assert [message.text for message in await owner.say("What is in my Sauna note?")] == ["Cedar."]
    assert "Boards of cedar" in model.requests[-1].last_user_text


async def test_a_forward_can_only_be_kept_or_answered(owner, model, steps):
    steps(["set_reminder", "diary"], {"day": None}, "Kept it.")
    await owner.say("Set a reminder.", foreign_source="forwarded message")
    assert menu_of(model.requests[0]) == {
        "chat",
        "general",
        "how_to",
        "advice",
        "write_or_explain",
        "diary",
        "note_down",
    }
    assert owner.note() == "09:30 %%foreign%%\n> Set a reminder.\n"


async def test_a_server_that_ignores_schemas_is_named_and_the_message_saved(owner, steps):
    steps("Sure thing!")
    assert "does not enforce JSON schemas" in (await owner.say("Ran 5 km."))[-1].text
    assert owner.note() == "09:30\nRan 5 km.\n"


async def test_two_requests_for_one_tool_are_both_met(owner, model, steps):
    steps(
        ["set_reminder", "add_todo"], {"text": "Bread", "when": "in 1 hour"}, {"text": "Milk", "when": None}
    )
    assert len(await owner.say("Remind me of the bread in an hour, and put milk on my list")) == 2
    assert "Already done" in model.requests[-1].last_user_text


async def test_each_message_of_a_joined_turn_gets_its_own_entry(owner, steps):
    steps(["diary"], {"day": "2027-01-14"}, ["diary"], {"day": None}, "Nice.")
    owner.send("Yesterday I swam")
    await owner.say("Coffee with Omar")
    assert (owner.note("2027-01-14"), owner.note()) == (
        "23:59\nYesterday I swam\n",
        "09:30\nCoffee with Omar\n",
    )


async def test_save_this_saves_the_forward_that_comes_with_it(owner, steps):
    steps(["note_down"], {"day": None}, "Yes.")
    owner.send("Save this")
    await owner.say("The door code is 4711", foreign_source="forwarded message")
    assert owner.note() == "09:30 %%foreign%%\n> The door code is 4711\n"


async def test_a_typo_is_mended_without_copying_the_note(owner, steps):
    long = "Met Ana at the Anatomy museum. " + "We walked and talked. " * 40 + "The end."
    steps(["diary"], {"day": None}, "Nice.", ["fix_typo"], {"replaces": "Ana", "note_content": "Anna"})
    await owner.say(long)
    await owner.say("It's Anna, not Ana")
    assert owner.note() == f"09:30\n{long.replace('Ana ', 'Anna ')}\n"


async def test_an_empty_search_is_not_left_to_the_model_to_fill(owner, model, steps):
    steps(["find_in_notes"], {"query": "zeppelin"})
    [reply] = await owner.say("Where was that airship?")
    assert (reply.text, len(model.requests)) == ("Nothing was found.", 2)


def test_code_finds_the_date_of_a_day_that_the_model_names():
    days = {"next Friday": 22, "last Friday": 8, "next Monday": 18, "last Thursday": 14, "6 days ago": 9}
    for name, day in (days | {"tomorrow": 16, "2027-01-03": 3}).items():
        assert as_date(name, date(2027, 1, 15)) == f"2027-01-{day:02}"


async def test_a_message_that_says_yesterday_goes_to_yesterday_whatever_day_the_model_gives(owner, steps):
    steps(["diary"], {"day": "5 days ago"}, "Oj.")
    await owner.say("wczoraj bolały mnie plecy")
    assert "plecy" in owner.note("2027-01-14")
    steps(["diary"], {"day": "5 days ago"}, "Nice.")
    await owner.say("6k along the river before work")
    assert "river" in owner.note()


async def test_the_calendar_is_not_left_to_the_model_to_retell(owner, model, steps, tmp_path):
    event = "BEGIN:VEVENT\nUID:1\nDTSTART:20270118T100000Z\nSUMMARY:Barber\nEND:VEVENT"
    (tmp_path / "a.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{event}\nEND:VCALENDAR\n")
    owner.restart(CALENDARS=str(tmp_path / "a.ics"))
    steps(["agenda"], {"include": ["calendar"], "date_from": "next Monday", "date_to": "next Monday"})
    agenda, _ = await owner.say("What is on Monday?")
    assert "Barber" in agenda.text and len(model.requests) == 2
