import os
import shutil

import pytest

from assistant.models.providers import configured_endpoints
from config import build_settings
from services.core import DaywardError
from tests.support.fake_model import Reply
from tests.support.in_process import Owner, shown


async def test_a_server_that_is_down_or_silent_is_named(owner, model):
    owner.restart(LLM_TIMEOUT_SECONDS="0.2")
    model.respond = lambda request: Reply("Late.", delay=2)
    assert "did not answer in time" in (await owner.say("one"))[-1].text
    model.stop()
    assert f"cannot be reached; check LLM_BASE_URL ({model.url})" in shown((await owner.say("two"))[-1])


def test_with_a_server_of_ones_own_a_hosted_model_is_used_only_when_its_key_is_set():
    own = {"LLM_BASE_URL": "http://127.0.0.1:1/v1", "LLM_MODEL": "openai/gpt-oss", "OPENAI_API_KEY": "k"}
    second = {"LLM_FALLBACK_MODEL": "openai/big", "LLM_BACKGROUND_MODEL": "anthropic/small"}
    endpoints = configured_endpoints(build_settings(own | second))
    assert [(endpoint.model, endpoint.key_name) for endpoint in endpoints.values()] == [
        ("openai/gpt-oss", "LLM_API_KEY"),
        ("big", "OPENAI_API_KEY"),
        ("anthropic/small", "LLM_API_KEY"),
    ]


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"LLM_MODEL": "anthropic/x"}, "ANTHROPIC_API_KEY"),
        ({"LLM_MODEL": "acme/x"}, "prefixes"),
        ({"LLM_FALLBACK_MODEL": "x"}, "LLM_MODEL is not set"),
    ],
)
def test_an_incomplete_model_setting_is_explained(values, advice):
    with pytest.raises(DaywardError, match=advice):
        configured_endpoints(build_settings(values))


@pytest.mark.skipif(
    not (os.environ.get("DAYWARD_TEST_GGUF") and shutil.which("llama-server")),
    reason="needs llama-server on PATH and a trained model's file in DAYWARD_TEST_GGUF",
)
async def test_a_trained_model_on_a_real_llama_server_is_understood(tmp_path, driven_time):
    # A tiny model rambles, so it is made to stop at its first full stop or line end.
    arguments = "--temp 0 -c 4096 -n 60 -t 1 -r . -r ! -r '\n\n'"
    owner = Owner(
        tmp_path, driven_time, LLM_GGUF=os.environ["DAYWARD_TEST_GGUF"], LLAMA_SERVER_ARGS=arguments
    )
    try:
        reply = (await owner.say("hi"))[-1]
    finally:
        owner.app.llama_server.stop()
    assert reply.text and "saved as a note" not in reply.text
    assert 0 < owner.app.usage.since(owner.app.clock.today())[0].input_tokens <= 1500


@pytest.mark.parametrize(
    ("values", "guided"),
    [
        ({"LLM_GGUF": "a.gguf"}, [True, False]),
        ({"LLM_GGUF": "a.gguf", "LLM_TOOL_CALLS": "Native"}, [False, False]),
        ({"LLM_BASE_URL": "http://127.0.0.1:1/v1", "LLM_MODEL": "a"}, [False, False]),
        (
            {"LLM_BASE_URL": "http://127.0.0.1:1/v1", "LLM_MODEL": "a", "LLM_TOOL_CALLS": "guided"},
            [True, False],
        ),
        ({"LLM_MODEL": "openai/a", "LLM_TOOL_CALLS": "guided"}, [True, False]),
    ],
)
def test_guided_calls_are_for_the_main_model_and_never_for_a_hosted_fallback(values, guided):
    settings = build_settings(values | {"LLM_FALLBACK_MODEL": "openai/big", "OPENAI_API_KEY": "k"})
    assert [endpoint.guided for endpoint in configured_endpoints(settings).values()] == guided
