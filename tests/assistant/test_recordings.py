"""Replies that real providers gave, replayed through the application. See tests/support/recordings.py."""

import json
from contextlib import ExitStack

import pytest
from pydantic import BaseModel

from assistant.tool import Declaration, Effect, Outcome, Tool
from assistant.turn import Profile, Turn
from tests.support.fake_model import FakeModel, ModelRequest
from tests.support.in_process import Owner, shown
from tests.support.recordings import UNRECORDED, as_reply, events_in, read_recording

BOTH = [("lookup_harbor_label", {}), ("lookup_orchard_label", {})]
TOKYO = [("get_weather", {"city": "Tokyo, Japan"})]
# The calls that must run, and words of the answer.
ANSWERS = {
    "anthropic/text": ([], "1\n2\n3"),
    "anthropic/parallel_calls": (BOTH, "I'll call both tools simultaneously right now!"),
    "anthropic/tool_loop": ([("pelican_name_generator", {})] * 2, "your feathered friend! 🦅"),
    "anthropic/thinking_tool_loop": (TOKYO, "Enjoy your trip! 🎌"),
    "anthropic/thinking_tool_loop_no_arguments": ([("fixed_version", {})], "The version is **0.32a0**."),
    "deepseek/reasoning_tool_loop": (TOKYO, "Enjoy your trip to Tokyo!"),
    "deepseek/responses_tool_loop": ([("get_temperature", {"city": "Tokyo"})], "Tokyo is **21.0°C**."),
    "gemini/parallel_calls": (BOTH, "Hello."),
    "gemini/signature_tool_loop": ([("get_country", {})], "The capital of Mexico is Mexico City."),
    "gemini_openai/parallel_calls_without_index": (
        [("get_weather", {"city": "Taipei"}), ("get_weather", {"city": "Kaohsiung"})],
        "The weather is currently sunny and 28°C in both Taipei and Kaohsiung.",
    ),
    "mistral/parallel_calls": (BOTH, "the beta signal marker is **silver-orchard**."),
    "mistral/thinking_as_list": ([], "144"),
    "ollama/tool_loop": ([("weather", {"latitude": "52.5200", "longitude": "13.4050"})], UNRECORDED),
    "openai/text": ([], "1, 2, 3"),
    "openai/parallel_calls": (BOTH, '"silver-orchard" for the orchard.'),
    "openai/commentary_then_tool": ([("get_capital", {"country": "PotatoLand"})], "is **Potato City**."),
    "openai/reasoning_tool_loop": (TOKYO, "(no rain indicated)."),
    "openrouter/encrypted_reasoning_tool_loop": (TOKYO, "for general backup."),
    "openrouter/reasoning_details_tool_loop": ([("reasoning_weather", {"city": "Berlin"})], UNRECORDED),
    "openrouter/signed_reasoning_tool_loop": ([("lookup", {"value": "cobalt"})], "DONE"),
}
FAILURES = {
    "anthropic/error_400_context": "is too long for",
    "anthropic/error_401": "refused the key; check ANTHROPIC_API_KEY",
    "anthropic/max_tokens": "its reply was cut off",
    "deepseek/length_mid_second_call": "its reply was cut off",
    "gemini/error_400_bad_key": "refused the key; check GEMINI_API_KEY",
    "gemini/error_429": "rate limit or quota is reached (You exceeded your current quota",
    "gemini/max_tokens": "its reply was cut off",
    "openai/error_400_context": "is too long for",
    "openai/error_401": "refused the key; check OPENAI_API_KEY",
    "openai/error_quota_in_stream": "OPENAI_API_KEY has no credit or quota left",
    "openai/incomplete_mid_tool_call": "its reply was cut off",
    "openrouter/error_429": "temporarily rate-limited upstream",
    "openrouter/error_in_stream": "Token limit reached",
}


class Dog(BaseModel):
    name: str
    age: int


class Event(BaseModel):
    title: str


OBJECTS = {
    "anthropic/structured_output": Dog(name="Biscuit", age=4),
    "openai/structured_output": Event(title="Seattle Rust Meetup"),
}
ORPHAN = "openai/error_400_orphan_reasoning"
# DeepSeek's Responses endpoint is reached as OPENAI_BASE_URL.
ROUTES = {"gemini_openai": "gemini", "deepseek/responses_tool_loop": "openai"}


class Replay:
    """An owner who has the recording's tools, which give the recorded results."""

    def __init__(self, name, exchanges, model, owner):
        self.exchanges, self.model, self.owner, self.calls = exchanges, model, owner, []
        self.replies = [as_reply(name.partition("/")[0], exchange) for exchange in exchanges]
        follow_up = exchanges[1]["request"]["body"] if exchanges[1:] else {}
        self.accepted = ModelRequest(model_path(exchanges), follow_up, {})
        self._results = iter(self.accepted.tool_results)
        declared = (exchanges[0].get("request") or {}).get("body", {}).get("tools", [])
        for tool in (each for group in declared for each in group.get("functionDeclarations", [group])):
            self._add_tool(tool.get("function", tool)["name"])

    def _add_tool(self, name):
        async def run(arguments: dict) -> Outcome:
            self.calls.append((name, arguments))
            return Outcome(next(self._results, "Done."))

        self.owner.app.gate.tools[name] = Tool(
            run=run,
            effect=Effect.READ,
            activity="Looking",
            always_loaded=True,
            skill="search_tools",
            declaration=Declaration(name, "Looks it up.", {"type": "object", "properties": {}}),
        )


def model_path(exchanges):
    url = (exchanges[0].get("request") or {}).get("url", "")
    return next(
        (f"/v1/{end}" for end in ("messages", "responses") if url.endswith(end)), "/v1/chat/completions"
    )


@pytest.fixture
def replay(test_data, tmp_path, driven_time):
    def start(name):
        folder = name.partition("/")[0]
        model = servers.enter_context(FakeModel(ROUTES.get(name) or ROUTES.get(folder, folder)))
        owner = Owner(tmp_path, driven_time, **model.settings)
        return Replay(name, read_recording(test_data / "providers" / f"{name}.json"), model, owner)

    with ExitStack() as servers:
        yield start


def test_every_recording_has_a_case(test_data):
    found = {f"{path.parent.name}/{path.stem}" for path in (test_data / "providers").rglob("*.json")}
    assert found == {*ANSWERS, *FAILURES, *OBJECTS, ORPHAN}


@pytest.mark.parametrize("name", ANSWERS)
async def test_a_recorded_answer(replay, name):
    (calls, words), played = ANSWERS[name], replay(name)
    played.model.script(*played.replies)
    [answer] = await played.owner.say("Go ahead.")
    assert played.calls == calls
    assert words in answer.text if calls else answer.text == words
    assert [request.status for request in played.model.requests] == [200] * (2 if calls else 1)
    [spent] = played.owner.app.usage.since(played.owner.app.clock.today())
    assert spent.input_tokens and spent.output_tokens
    if played.exchanges[1:]:
        assert sent_back(played.model.requests[1]) == accepted(name, played)


@pytest.mark.parametrize("name", FAILURES)
async def test_a_recorded_failure(replay, name):
    played = replay(name)
    played.model.respond = lambda request: played.replies[0]
    assert FAILURES[name] in shown((await played.owner.say("Ran by the river"))[-1])
    assert not played.calls and "Ran by the river" in played.owner.note()


@pytest.mark.parametrize("name", OBJECTS)
async def test_a_recorded_object(replay, name):
    played, expected = replay(name), OBJECTS[name]
    played.model.script(*played.replies)
    app, turn = played.owner.app, Turn("t", played.owner.app.clock.now())
    assert await app.runner.ask_for(Profile("reflection"), turn, "Invent one.", type(expected)) == expected


async def test_a_later_turn_sends_no_reasoning_of_the_kind_that_openai_refused(replay):
    played = replay(ORPHAN)
    first, refusal, last = played.replies
    played.model.script(first, last, refusal)
    assert (await played.owner.say("The meaning of life?"))[-1].text.startswith("A single, final answer")
    assert (await played.owner.say("Anything to add?"))[-1].text.startswith("Plenty.")
    assert "rs_" not in json.dumps([item.get("id") for item in played.model.requests[1].body["input"]])
    assert "without its required following item" in shown((await played.owner.say("And?"))[-1])


def sent_back(request):
    """The model's own step as a follow-up holds it, and the results."""
    body = request.body
    calls = [
        (call["id"], call["function"]["name"], json.loads(call["function"]["arguments"]))
        for message in request.messages
        for call in message.get("tool_calls") or ()
    ]
    [step] = [message for message in request.messages if message["role"] == "assistant"]
    if request.is_anthropic:
        reasoning = [block for block in body["messages"][-2]["content"] if "thinking" in block["type"]]
    elif request.is_responses:
        fields = ("type", "id", "phase", "encrypted_content")
        own = (
            item for item in body["input"] if item.get("type") in ("reasoning", "message") and "id" in item
        )
        reasoning = [
            {name: item.get(name) for name in fields}
            | {"thought": item["type"] == "reasoning" and (item.get("content") or None)}
            for item in own
        ]
    else:
        # One recorder blanks a detail's `format` and `id`. Another sends Ollama's reasoning under two names.
        details = [{"id": None} | detail | {"format": None} for detail in step.get("reasoning_details", ())]
        signatures = [call.get("extra_content") for call in step["tool_calls"]]
        reasoning = [details, signatures, step.get("reasoning") or step.get("reasoning_content")]
    # The engine remarks on a repeated call, and one recorder straightens quotes.
    results = [result.partition("\n\nYou had already")[0] for result in request.tool_results]
    text = step["content"].strip().translate(str.maketrans("’“”", '\'""'))
    return {"text": text, "calls": calls, "reasoning": reasoning, "results": results}


def accepted(name, played):
    if name.startswith("gemini/"):
        [part] = played.accepted.body["contents"][1]["parts"]
        signature = part["thoughtSignature"].translate(str.maketrans("-_", "+/"))  # the recorder's base64
        signed = [{"google": {"thought_signature": signature}}]
        calls = [("call_0", part["functionCall"]["name"], {})]
        return {"text": "", "calls": calls, "reasoning": [[], signed, None], "results": ["Done."]}
    step = sent_back(played.accepted)
    if played.accepted.is_responses:
        # OpenAI encrypts the same reasoning anew in each event. The recorders sent an earlier copy.
        final = {item["id"]: item for item in events_in(played.exchanges[0])[-1]["response"]["output"]}
        for item in step["reasoning"]:
            item["encrypted_content"] = final[item["id"]].get("encrypted_content")
    return step
