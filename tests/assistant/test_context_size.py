import pytest

from assistant.models.context_size import context_tokens
from tests.support.in_process import Owner


@pytest.mark.parametrize(("server", "size"), [("llama.cpp", 32768), ("ollama", 32768), (None, None)])
async def test_a_server_is_asked_for_its_context(tmp_path, driven_time, model, server, size):
    model.act_as(server, 32768)
    owner = Owner(tmp_path, driven_time, model)
    endpoint = owner.app.runner.endpoints["main"]
    assert await context_tokens(endpoint) == size
    assert not model.requests
    await owner.say("hi")
    assert await context_tokens(endpoint) == size
    model.stop()
    assert await context_tokens(endpoint) is None
