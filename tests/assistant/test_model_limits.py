"""A model's context, and replies that never end."""

import asyncio
import json
import threading

import pytest
from aiohttp import web

from tests.support.fake_model import Reply
from tests.support.in_process import Owner, shown
from tests.support.loopback import LoopbackServer


def write_long_notes(owner):
    for number in range(6):
        (owner.vault / f"Long {number}.md").write_text(f"Start {number}. " + "Words of a long note. " * 600)
    return [("read_note", {"path": f"Long {number}.md"}) for number in range(6)]


@pytest.mark.parametrize("server", ["llama.cpp", "ollama"])
async def test_long_results_are_cut_to_the_context_and_say_so(owner, model, server):
    model.act_as(server, 8192 if server == "llama.cpp" else 4096)
    model.script(Reply(calls=write_long_notes(owner)), Reply("Read."))
    assert [message.text for message in await owner.say("Read them?")] == ["Read."]
    results = model.requests[-1].tool_results
    assert all(f"Start {n}" in result and "left out" in result for n, result in enumerate(results))
    assert [request.status for request in model.requests] == [200, 200]
    assert len(json.dumps(model.requests[-1].body)) // 4 < model.context


async def test_old_turns_make_room_and_a_message_that_cannot_fit_is_saved_whole(owner, model):
    model.act_as("llama.cpp", 4096)
    for number in range(4):
        await owner.say(f"Question {number}: " + "why " * 400 + "?")
    prompt = json.dumps(model.requests[-1].messages)
    assert "Question 3" in prompt and "Question 0" not in prompt
    reply = (await owner.say("long " * 5000))[-1]
    assert "too long for the context" in reply.text and owner.note().count("long") == 5000


async def test_a_prompt_that_a_server_refuses_as_too_long_is_shortened(owner, model):
    owner.restart(LLM_CONTEXT_TOKENS="100000")
    model.act_as("llama.cpp", 9000)
    model.script(Reply(calls=write_long_notes(owner)), Reply("Read."))
    assert (await owner.say("Read them?"))[-1].text == "Read."
    assert 400 in [request.status for request in model.requests]


async def test_a_prompt_that_was_cut_unseen_is_reported_and_the_next_one_fits(owner, model):
    owner.restart(LLM_CONTEXT_TOKENS="100000")
    model.act_as("ollama", 4096)
    model.script(Reply(calls=write_long_notes(owner)), Reply("Read."))
    warning, _ = await owner.say("Read them?")
    assert "read only 4,096" in warning.text and "OLLAMA_CONTEXT_LENGTH" in shown(warning)
    assert [message.text for message in await owner.say("hi")] == ["Hello."]
    assert model.requests[-1].tokens < 4096


class EndlessServer(LoopbackServer):
    def __init__(self, event, pause):
        super().__init__()
        self.event, self.pause = event, pause

    async def handle(self, http):
        if http.method != "POST":
            return web.Response(status=404)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)
        for _ in range(2000):
            try:
                await response.write(self.event.encode())
            except ConnectionError:
                break
            await asyncio.sleep(self.pause)
        return response


def chunk(text):
    choice = {"index": 0, "delta": {"content": text}}
    return f"data: {json.dumps({'id': '1', 'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n"


@pytest.mark.parametrize(
    ("event", "pause", "cause"),
    [
        (": keep-alive\n\n", 0.02, "did not answer in time"),
        (chunk("la "), 0.02, "did not answer in time"),
        (chunk("la " * 3000), 0, "did not end"),
    ],
    ids=["keep-alives", "slow text", "fast text"],
)
async def test_a_reply_that_never_ends_is_stopped_saved_and_counted(
    tmp_path, driven_time, event, pause, cause
):
    with EndlessServer(event, pause) as server:
        address = {"LLM_MODEL": "endless", "LLM_BASE_URL": f"{server.origin}/v1"}
        owner = Owner(tmp_path, driven_time, **address, LLM_TIMEOUT_SECONDS="0.3" if pause else "20")
        reply = (await owner.say("Ran 5 km."))[-1]
    assert cause in reply.text and "la la" not in reply.text and owner.note() == "09:30\nRan 5 km.\n"
    assert owner.app.usage.tokens_today() > 1000


async def test_cancel_saves_what_the_owner_told_and_counts_the_tokens(owner, model):
    model.script(Reply("Too late.", hold=threading.Event()))
    turn = asyncio.create_task(owner.say("Ran 5 km."))
    await asyncio.to_thread(model.wait_until, lambda: model.requests)
    assert owner.app.foreground.interrupt()
    receipt, reply = await turn
    assert receipt.buttons and reply.text.startswith("Stopped.") and owner.note() == "09:30\nRan 5 km.\n"
    assert owner.app.usage.tokens_today() > 1000
