import json

import pytest

from assistant.models.markup import without_markup
from tests.support.fake_model import Reply
from tests.support.in_process import shown

CALL = '<tool_call>{"name": "log_daily_note", "arguments": {"note_content": "Ran"}}</tool_call>'


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("<think>A greeting.</think>Hello.", "Hello."),
        ("\n<think>\n\n</think>\n\nHello.", "Hello."),
        ("<think>It's `odd.</think>Hello. <think>More?</think>Bye.", "Hello. Bye."),
        ("<think>A greeting, so", ""),
        ("Hello.<think>Was that", "Hello."),
        ("[THINK]A greeting.[/THINK]Hello.", "Hello."),
        ("<think>Hm.</think><response>Hello.</response>", "Hello."),
        ("<|channel>thought\nHm.<channel|>Hello.", "Hello."),
        (
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hello.<|return|>",
            "Hello.",
        ),
        ("Hello.<|im_end|>", "Hello."),
        (f"{CALL}Hello.", "Hello."),
        ('Hello.<|channel|>commentary to=functions.f<|message|>{"a": 1}<|call|>', "Hello."),
    ],
)
def test_markup_is_in_neither_the_text_nor_any_start_of_it(written, meant):
    assert without_markup(written).text == meant
    for end in range(len(written)):
        assert meant.startswith(without_markup(written[:end], is_whole=False).text), written[:end]


@pytest.mark.parametrize(
    "text",
    [
        "Models write a <think> tag first, and the rest matters.",
        "They wrap it in <think>…</think>, then answer.",
        "`</think>` ends it, and `<tool_call>` calls.",
        "```xml\n<response>\n<think>kept</think>\n</response>\n```",
        'The token "<|im_end|>" ends a turn.',
        "1 < 2, a <b>bold</b> [link](x) and <3",
    ],
)
def test_text_about_markup_is_kept(text):
    assert without_markup(text).text == text


async def test_what_the_owner_wrote_can_be_said_back(owner, model):
    text = "Before.</think> Between.\n<think> After."
    model.script(Reply(text))
    assert (await owner.say(f"Repeat: {text}"))[-1].text == text


async def test_thinking_reaches_neither_drafts_nor_the_history(owner, model):
    async def drafts(written):
        model.script(Reply(written))
        owner.send(f"hi {len(model.requests)}")
        await owner.app.conversation.answer_next((seen := []).append)
        assert [message.text for message in owner.delivered()] == ["Hello."]
        return "".join(filter(None, seen))

    assert "Musing" not in await drafts("<think>Musing at some length about it.</think>Hello.")
    # Thinking that only closes is known for what it is once the model has done so.
    assert "think>" not in await drafts("Musing at some length about it.\n</think>\n\nHello.")
    assert "Musing" not in await drafts("Musing at some length about it.\n</think>\n\nHello.")
    assert "Musing" not in json.dumps(model.requests[-1].body)


@pytest.mark.parametrize(
    "written", [f"Saved! {CALL}", '[{"arguments": {"note_content": "Saved!"}, "name": "log_daily_note"}]']
)
async def test_a_call_written_as_text_is_a_failure_that_saves_the_message(owner, model, written):
    model.script(Reply(written))
    text = shown((await owner.say("Ran by the river"))[-1])
    assert "LLM_TOOL_CALLS" in text and "Saved!" not in text and "Ran by the river" in owner.note()


async def test_other_json_is_an_answer(owner, model):
    model.script(Reply(text := '{"name": "Marta", "arguments": 3}'))
    assert (await owner.say("As JSON, please"))[-1].text == text
