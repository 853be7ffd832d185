"""How `init` and `doctor` try a model."""

from pathlib import Path

import pytest

from bot.model_choice import CHOICES, OWN_SERVER, choose_model
from config import load_settings
from services.core import DaywardError
from tests.support.everyday_model import calls_tools, needs_guiding
from tests.support.fake_model import HOSTED, FakeModel, Reply


@pytest.fixture
def choose(tmp_path, monkeypatch):
    """Answers the question about the model, and returns the settings that are then saved."""
    monkeypatch.setattr("bot.logs.start_logging", lambda *arguments, **options: None)

    def choose(*answers, **environ):
        environ |= {"DAYWARD_HOME": str(tmp_path), "TIMEZONE": "Europe/Warsaw"}
        typed = iter(answers)
        choose_model(load_settings(environ), lambda question, secret=False: next(typed, ""), Path)
        return load_settings(environ)

    return choose


def number_of(start):
    return str(next(number for number, choice in enumerate(CHOICES, 1) if choice.startswith(start)))


async def doctor(owner):
    [check] = [check for check in owner.app.doctor.checks() if check.name == "Main model"]
    return await check.run()


@pytest.mark.parametrize("provider", HOSTED)
def test_init_offers_and_tries_each_provider(choose, tmp_path, provider):
    with FakeModel(provider) as model:
        model.respond, address = calls_tools, f"{provider.upper()}_BASE_URL"
        saved = choose(number_of(provider), "a-typed-key", **{address: model.settings[address]})
    assert saved.llm_model == f"{provider}/{model.requests[0].model}" and saved.llm_tool_calls == "native"
    assert getattr(saved, f"{provider}_api_key").get_secret_value() == "a-typed-key"
    assert len(model.requests[-1].tool_results) == 1 and not list(tmp_path.rglob("*.md"))


def test_init_takes_a_server_of_ones_own_and_warns_of_its_context(choose, model, capsys):
    model.respond = calls_tools
    model.act_as("ollama", 4096)
    saved = choose(number_of(OWN_SERVER), "openai/gpt-oss", model.url)
    assert (saved.llm_model, saved.llm_base_url) == ("openai/gpt-oss", model.url)
    assert "OLLAMA_CONTEXT_LENGTH" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply(status=401), "LLM_API_KEY"), (Reply("Saved!"), "no tool call")]
)
def test_init_saves_a_model_that_fails_only_if_the_owner_insists(choose, model, capsys, reply, cause):
    model.respond = lambda request: reply
    with pytest.raises(DaywardError, match="not saved"):
        choose("small", model.url, "a-wrong-key")
    assert cause in capsys.readouterr().out
    assert (choose().llm_model, choose().llm_api_key) == (None, None)
    assert choose("small", model.url, "", "y").llm_model == "small"


@pytest.mark.parametrize(
    ("answers", "advice"),
    [(["99"], "from 1 to"), ([number_of("A GGUF"), "gone.gguf"], "not a file"), (["1"], "OPENAI_API_KEY")],
)
def test_init_explains_a_wrong_answer(choose, answers, advice):
    with pytest.raises(DaywardError, match=advice):
        choose(*answers)


async def test_doctor_counts_the_tokens_and_changes_nothing_of_the_owners(owner, model):
    model.respond = calls_tools
    assert "3 of 3" in await doctor(owner)
    assert owner.app.usage.since(owner.app.clock.today())[0].calls == len(model.requests) == 6
    assert not list(owner.vault.iterdir()) and not owner.delivered()
    assert "bread" not in (await owner.command("/reminders"))[0].text


@pytest.mark.parametrize(
    ("server", "context", "stated", "advice"),
    [
        ("ollama", 4096, "", "holds 4,096 tokens.*OLLAMA_CONTEXT_LENGTH"),
        ("llama.cpp", 8191, "", "holds 8,191 tokens.*--ctx-size"),
        ("ollama", 8192, "32768", "LLM_CONTEXT_TOKENS says 32,768"),
        (None, 0, "6000", "LLM_CONTEXT_TOKENS is 6,000"),
    ],
)
async def test_doctor_finds_a_context_that_is_too_small(owner, model, server, context, stated, advice):
    model.respond = calls_tools
    model.act_as(server, context)
    owner.restart(LLM_CONTEXT_TOKENS=stated)
    with pytest.raises(DaywardError, match=advice):
        await doctor(owner)
    model.context = 8192
    owner.restart(LLM_CONTEXT_TOKENS="")
    assert "3 of 3" in await doctor(owner)


@pytest.mark.parametrize("refusal", [None, Reply("small does not support tools", status=400)])
def test_init_stores_guided_calls_for_a_model_that_needs_them(choose, model, refusal):
    model.respond = lambda request: refusal if refusal and request.tool_names else needs_guiding(request)
    assert choose("small", model.url).llm_tool_calls == "guided"


async def test_doctor_says_which_way_does_better(owner, model):
    model.respond = needs_guiding
    with pytest.raises(DaywardError, match="Set LLM_TOOL_CALLS=guided"):
        await doctor(owner)
    owner.restart(LLM_TOOL_CALLS="guided")
    assert (await doctor(owner)).endswith("3 of 3 everyday messages (guided calls)")
    model.respond = lambda request: (calls_tools if request.tool_names else needs_guiding)(request)
    assert "LLM_TOOL_CALLS=native works too" in await doctor(owner)
    model.respond = calls_tools
    with pytest.raises(DaywardError, match="Set LLM_TOOL_CALLS=native"):
        await doctor(owner)
