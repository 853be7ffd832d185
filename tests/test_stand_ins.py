"""The stand-ins, driven by the real client libraries: other tests are only as strict as these are."""

import asyncio
import threading

import anthropic
import openai
import pytest
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity, error

from tests.support.fake_model import FakeModel, Reply
from tests.support.fake_telegram import FakeTelegram

OWNER = FakeTelegram.owner_id
HI = {"role": "user", "content": "hi"}
CALL = {"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}}


@pytest.fixture
def server():
    with FakeTelegram() as server:
        yield server


@pytest.fixture
async def bot(server):
    async with Bot(server.token, f"{server.url}/bot", f"{server.url}/file/bot") as bot:
        yield bot


@pytest.fixture
def model():
    with FakeModel() as model:
        yield model


def keyboard(data):
    return InlineKeyboardMarkup([[InlineKeyboardButton("Undo", callback_data=data)]])


async def test_updates_return_until_confirmed_and_a_second_poller_ends_the_first(server, bot):
    server.say("/ping now")
    [update] = await bot.get_updates()
    assert update.message.parse_entity(update.message.entities[0]) == "/ping"
    assert await bot.get_updates() == (update,)
    first = asyncio.create_task(bot.get_updates(update.update_id + 1, timeout=30))
    await asyncio.to_thread(server.wait_polling)
    async with Bot(server.token, f"{server.url}/bot") as rival:
        second = asyncio.create_task(rival.get_updates(timeout=30))
        with pytest.raises(error.Conflict):
            await first
        server.say("later")
        assert [update.message.text for update in await second] == ["later"]


async def test_telegram_refuses_what_the_real_one_refuses(server, bot):
    for refused in [
        {"text": " \n"},
        {"text": "🏃" * 2049},
        {"text": "a" * 101, "entities": [MessageEntity("bold", n, 1) for n in range(101)]},
        {"text": "a", "entities": [MessageEntity("bold", 0, 2)]},
        {"text": "🏃", "entities": [MessageEntity("bold", 0, 1)]},
        {"text": "a", "entities": [MessageEntity("text_link", 0, 1, url="obsidian://open")]},
        {"text": "a", "reply_markup": keyboard("é" * 33)},
    ]:
        with pytest.raises(error.BadRequest):
            await bot.send_message(OWNER, **refused)
    with pytest.raises(error.BadRequest):
        await bot.send_message_draft(OWNER, 0, "a")
    with pytest.raises(error.InvalidToken):
        await Bot("1:wrong", f"{server.url}/bot").get_me()
    assert server.sent == server.drafts == []


async def test_buttons_edits_and_files(server, bot):
    message = await bot.send_message(OWNER, "42", reply_markup=keyboard("undo:1"))
    server.tap(server.wait_for("42"), "Undo")
    server.send_media("voice", b"sound", duration=7)
    server.send_media("document", b"x", file_size=21_000_000)
    tap, voice, large = await bot.get_updates()
    assert tap.callback_query.data == "undo:1"
    await message.edit_text("Undone")
    assert (server.sent[0].text, server.sent[0].buttons) == ("Undone", [])
    with pytest.raises(error.BadRequest, match="not modified"):
        await message.edit_text("Undone")
    assert await (await voice.message.voice.get_file()).download_as_bytearray() == b"sound"
    with pytest.raises(error.BadRequest, match="too big"):
        await large.message.document.get_file()
    await bot.send_photo(OWNER, b"pixels", caption="Chart")
    assert server.wait_for("Chart").params["photo"] == b"pixels"


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
async def test_telegram_faults(server, bot):
    server.fail("sendMessage", 429, "Too Many Requests", retry_after=1)
    server.stall("sendMessage")
    server.drop_after_accepting("sendMessage")
    for fault, timeout in [(error.RetryAfter, 30), (error.TimedOut, 0.3), (error.NetworkError, 30)]:
        with pytest.raises(fault):
            await bot.send_message(OWNER, fault.__name__, read_timeout=timeout)
    poll = asyncio.create_task(bot.get_updates(timeout=30))
    await asyncio.to_thread(server.wait_polling)
    server.stop()
    with pytest.raises(error.NetworkError):
        await poll
    server.start()
    server.on_call = lambda method, params: method == "sendMessage" and server.say(params["text"])
    await bot.send_message(OWNER, "back")
    assert [message.text for message in server.sent] == ["NetworkError", "back"]
    assert (await bot.get_updates())[0].message.text == "back"


def test_chat_completions_stream_calls_and_refuse_broken_histories(model):
    chat = openai.OpenAI(base_url=model.url, api_key="k", max_retries=0).chat.completions
    hold = threading.Event()
    model.script(Reply("Looking.", [("f", {"day": "today"})], hold=hold, chunk_delay=0.001))
    threading.Thread(target=lambda: model.wait_until(lambda: model.requests) and hold.set()).start()
    with chat.stream(model="m", messages=[HI], stream_options={"include_usage": True}) as stream:
        answer = stream.get_final_completion()
    assert answer.choices[0].message.tool_calls[0].function.arguments == '{"day": "today"}'
    assert answer.usage.total_tokens > 0
    call = {"role": "assistant", "tool_calls": [CALL]}
    result = {"role": "tool", "tool_call_id": "a", "content": "7"}
    assert chat.create(model="m", messages=[HI, call, result]).choices[0].message.content == "Hello."
    assert (model.requests[-1].last_user_text, model.requests[-1].tool_results) == ("hi", ["7"])
    for broken in [[], [HI, result], [HI, call], [HI, call, HI, result]]:
        with pytest.raises(openai.BadRequestError):
            chat.create(model="m", messages=broken)


def test_anthropic_messages_make_a_tool_round_trip(model):
    client = anthropic.Anthropic(base_url=model.origin, api_key="k", max_retries=0)

    def ask(*messages):
        with client.messages.stream(model="m", max_tokens=9, messages=messages) as stream:
            return stream.get_final_message()

    model.script(Reply("Looking.", [("f", {"day": "today"})]))
    text, use = ask(HI).content
    assert (text.text, use.input) == ("Looking.", {"day": "today"})
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": use.id, "name": "f", "input": {}}]}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": use.id, "content": "7"}]}
    assert ask(HI, call, result).stop_reason == "end_turn"
    assert (model.requests[-1].last_user_text, model.requests[-1].tool_results) == ("hi", ["7"])
    with pytest.raises(anthropic.BadRequestError):
        ask(HI, call, HI)
