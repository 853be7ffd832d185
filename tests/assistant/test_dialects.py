"""The application against a stand-in that speaks, and refuses, as each provider does."""

import json
import subprocess
import sys

import pytest
from pydantic import BaseModel

from assistant.transcript import call_items, user_item
from assistant.turn import Profile, Turn
from tests.support.fake_model import DIALECTS, HOSTED, FakeModel, Reply
from tests.support.in_process import Owner, shown
from tests.support.model_streams import chat_delta, tool_call

NOTE = ("log_daily_note", {"note_content": "Ran 5k"})
SEARCH = ("search_tools", {"query": "paint a picture, change the time zone"})


@pytest.fixture(params=DIALECTS)
def model(request):
    with FakeModel(request.param) as server:
        yield server


@pytest.fixture
def owner(tmp_path, driven_time, model):
    return Owner(tmp_path, driven_time, **model.settings)


def only(*dialects):
    return pytest.mark.parametrize("model", dialects, indirect=True)


async def told(owner, text="hi"):
    return shown((await owner.say(text))[-1])


async def test_parallel_calls_and_a_loaded_tool_with_all_reasoning_sent_back(owner, model):
    model.script(Reply("One moment.", [SEARCH, NOTE]), Reply(calls=[("fetch_context", {})]), Reply("Done."))
    assert (await told(owner, "Ran 5k")).endswith("Done.") and "Ran 5k" in owner.note()
    assert len(model.requests[1].tool_names) > len(model.requests[0].tool_names)
    assert len(model.requests[2].tool_results) == 3
    if model.dialect != "gemini":  # which gives only a signature
        sent = json.dumps(model.requests[2].body)
        assert ("signature-of-" if model.dialect == "openai" else "I should call search_tools.") in sent

    assert await told(owner) == "Hello."
    last = model.requests[-1]
    assert "I should call" not in json.dumps(last.body) and "signature-of-" not in json.dumps(last.body)
    assert last.model == "stand-in" and last.body.get("max_tokens", last.body.get("max_output_tokens")) > 1000
    assert last.body.get("store") == (False if model.dialect == "openai" else None)
    [spent] = owner.app.usage.since(owner.app.clock.today())
    assert (spent.calls, spent.input_tokens) == (4, sum(request.tokens for request in model.requests))
    if model.dialect in HOSTED:
        assert "key-for-the-stand-in" in last.headers.get("x-api-key", last.headers.get("authorization"))


@pytest.mark.parametrize("fallback", ["second", "google/gemini-second"])
async def test_the_calls_of_an_earlier_attempt_are_accepted(owner, model, fallback):
    owner.restart(LLM_FALLBACK_MODEL=model.named(fallback))
    model.script(Reply(calls=[NOTE]), Reply(status=400), Reply("Done."))
    assert await told(owner, "Ran 5k") == "Done."
    assert model.requests[-1].model == fallback and len(model.requests[-1].tool_results) == 1


async def test_broken_arguments_do_not_break_the_next_request(owner, model):
    model.script(Reply(calls=[("fetch_context", '{"days": ')]), Reply("Sorry."))
    assert "Sorry." in await told(owner)


@pytest.mark.parametrize(
    ("finish", "causes"),
    [
        ("length", ["cut off"]),
        (None, ["cut off"]),
        ("content_filter", ["filter"]),
        ("error", ["broke off", "Overloaded", "failed to generate"]),
    ],
)
async def test_nothing_of_a_reply_that_is_not_whole_is_used(owner, model, finish, causes):
    model.respond = lambda request: Reply("Half a sen", [NOTE], finish=finish)
    text = await told(owner)
    assert any(cause in text for cause in causes) and "Half a sen" not in text
    assert "Ran 5k" not in owner.note() and "hi" in owner.note()


async def test_errors_name_their_cause_and_the_setting(owner, model):
    prefix = model.dialect.upper() if model.dialect in HOSTED else "LLM"
    for reply, cause in [
        (Reply(status=401), f"check {prefix}_API_KEY"),
        (Reply("Your input was flagged", status=403), "HTTP 403: Your input was flagged"),
        (Reply(status=402), f"{prefix}_API_KEY has no credit"),
        (Reply(status=404), f"check {prefix}_BASE_URL ({model.origin}"),
        (Reply(raw=("text/html", "<h1>Welcome</h1>")), f"check {prefix}_BASE_URL"),
        (Reply("Unknown name", status=400), "HTTP 400: Unknown name"),
    ]:
        model.script(reply)
        assert cause in await told(owner, cause[::-1])


async def test_an_answer_under_a_schema_is_asked_for_as_the_provider_allows(owner, model):
    class Mood(BaseModel):
        mood: str
        why: str = ""

    model.script(Reply('{"mood": "Fond of </think> and <|end|>"}'))
    turn = Turn("t", owner.app.clock.now())
    answer = await owner.app.runner.ask_for(Profile("reflection"), turn, "How?", Mood)
    assert answer.mood == "Fond of </think> and <|end|>"
    body = model.requests[0].body
    form = body.get("response_format") or body.get("text", {}).get("format", {})
    assert form.get("type") == {"anthropic": None, "deepseek": "json_object"}.get(
        model.dialect, "json_schema"
    )


@only("mistral")
async def test_mistral_never_gets_the_owner_right_after_a_result(owner, model):
    items = [user_item("Ran 5k"), *call_items(NOTE[0], "{}", "Saved."), user_item("hi")]
    added = await owner.app.runner.run(Profile("reflection"), Turn("t", owner.app.clock.now()), items)
    assert added[-1]["content"] == "Hello."


@only("ollama")
@pytest.mark.parametrize("call_id", ["", "call_0"])
async def test_calls_with_one_index_and_no_id_of_their_own_stay_apart(owner, model, call_id):
    def noting(*notes):
        calls = [tool_call(call_id, NOTE[0], json.dumps({"note_content": note})) for note in notes]
        chunks = [chat_delta(tool_calls=[call | {"index": 0}]) for call in calls]
        return Reply(raw=("text/event-stream", "".join([*chunks, chat_delta("tool_calls")])))

    model.script(noting("Ran", "Swam"), noting("Slept"))
    assert await told(owner) == "Hello."
    assert all(note in owner.note() for note in ("Ran", "Swam", "Slept"))


@only("llama.cpp")
async def test_too_small_a_context_is_named(owner, model):
    model.context = 100
    assert "--ctx-size" in await told(owner)


def test_anthropics_library_is_imported_only_for_its_models():
    code = "import sys, assistant.models.protocols; sys.exit('anthropic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
