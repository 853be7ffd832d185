"""With the real llama-server, on a model of random weights."""

import asyncio
import os
import shutil
import time
import urllib.error
import urllib.request

import psutil
import pytest

from assistant.models.providers import configured_endpoints
from config import build_settings
from services.core import DaywardError
from services.local_model import server as llama_server
from tests.support.bot_process import Installation
from tests.support.in_process import Owner, shown
from tests.support.tiny_gguf import ARGUMENTS, write_model

needs_server = pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server on PATH")


@pytest.fixture
def local(tmp_path):
    file = write_model(tmp_path / "my model.gguf")
    return {"LLM_GGUF": str(file), "LLAMA_SERVER_ARGS": ARGUMENTS, "LLM_TOOL_CALLS": "native"}


@pytest.fixture
def owner(tmp_path, driven_time, local):
    owner = Owner(tmp_path, driven_time, **local)
    yield owner
    owner.app.llama_server.stop()


def processes(local):
    """The server on this test's own file, and its watcher."""
    return [p for p in psutil.process_iter(["cmdline"]) if local["LLM_GGUF"] in (p.info["cmdline"] or [])]


def servers(local):
    return [process for process in processes(local) if process.info["cmdline"][0].endswith("llama-server")]


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@needs_server
async def test_it_is_started_and_replaced_when_it_dies_or_freezes(owner, local, monkeypatch):
    seen = set()
    for mishap in (psutil.Process.kill, psutil.Process.suspend, None):
        assert (await owner.say("hi"))[-1].text.startswith("Hello ")
        [server] = servers(local)
        seen.add(server.pid)
        if mishap:
            mishap(server)
        if mishap is psutil.Process.suspend:
            monkeypatch.setattr(llama_server, "SILENT_SECONDS", 3)
    assert len(seen) == 3
    assert owner.app.usage.since(owner.app.clock.today())[0].calls == 3
    owner.app.llama_server.stop()
    until(lambda: not processes(local))


@needs_server
async def test_processes_share_one_server_that_needs_its_key(owner, local):
    first, second = owner.app.llama_server, owner.restart().llama_server
    try:
        address, same = await asyncio.gather(first.ready(), second.ready())
        assert address == same and len(servers(local)) == 1
        with pytest.raises(urllib.error.HTTPError, match="401") as refusal:
            urllib.request.urlopen(f"{address.url}/chat/completions", b"{}")
        refusal.value.close()
    finally:
        first.stop()
    assert await second.ready() != address


@needs_server
@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ({"LLM_GGUF": "{}/absent.gguf"}, "LLM_GGUF names"),
        ({"LLM_GGUF_PROJECTOR": "{}/absent.gguf"}, "LLM_GGUF_PROJECTOR names"),
        ({"LLM_GGUF": "{}/page.gguf"}, "stopped as it started"),  # Its log may be cut short.
        ({"LLM_GGUF_PROJECTOR": "{}/page.gguf"}, "stopped as it started"),
        ({"LLAMA_SERVER_ARGS": "--no-such-option"}, "--no-such-option"),
    ],
)
async def test_a_server_that_cannot_start_is_explained_and_the_message_kept(owner, tmp_path, fault, advice):
    (tmp_path / "page.gguf").write_text("<html>Sign in to download this model.</html>")
    owner.restart(**{name: value.format(tmp_path) for name, value in fault.items()})
    assert advice in shown((await owner.say("A long walk."))[-1])
    assert "A long walk." in owner.note()


async def test_without_the_program_the_fallback_answers(owner, model, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert "brew install llama.cpp" in shown((await owner.say("hi"))[-1])
    owner.restart(LLM_FALLBACK_MODEL="stand-in", LLM_BASE_URL=model.url)
    assert (await owner.say("hi"))[-1].text == "Hello."


@needs_server
def test_the_bot_watches_its_server_and_leaves_none_behind(tmp_path, telegram, local):
    with Installation(tmp_path, telegram, **local, PATH=os.environ["PATH"]) as installed:
        installed.start()
        until(lambda: servers(local))[0].kill()
        until(lambda: not servers(local))
        [server] = until(lambda: servers(local))
        assert "TELEGRAM_BOT_TOKEN" not in server.environ()
        assert "Hello " in installed.run("chat", typed="hi\n").stdout
        assert servers(local) == [server]
        installed.kill()
        until(lambda: not processes(local))
        report = installed.run("doctor", check=False).stdout
        assert "ok   Local model" in report and "local answers, but made no tool call" in report
        until(lambda: not processes(local))


def test_the_file_may_serve_beside_a_hosted_model():
    values = {"LLM_GGUF": "/m.gguf", "LLM_MODEL": "gpt", "OPENAI_API_KEY": "k", "LLM_VISION_MODEL": "local"}
    endpoints = configured_endpoints(build_settings(values))
    assert {role: each.is_local for role, each in endpoints.items()} == {"main": False, "vision": True}


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"LLM_MODEL": "local"}, "needs LLM_GGUF"),
        ({"LLM_GGUF": "/m.gguf", "LLM_MODEL": "anthropic/x"}, "Remove LLM_MODEL"),
        ({"LLM_GGUF": "/m.gguf", "LLAMA_SERVER_ARGS": "--alias 'open"}, "close its quotes"),
        ({"LLM_GGUF": "/m.gguf", "LLAMA_SERVER_ARGS": "-c 4096 --port=8080"}, "sets --port itself"),
    ],
)
def test_wrong_settings_are_explained(values, advice):
    with pytest.raises(DaywardError, match=advice):
        configured_endpoints(build_settings(values))
