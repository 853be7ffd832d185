"""The set-up's question about the model. A choice is tried before it is saved."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import typer

from assistant.models.providers import LOCAL, PROVIDERS, configured_endpoints
from bot.cli.common import open_app
from bot.model_trial import context_fault, try_both_ways
from config import Settings, build_settings, env_lines
from services.core import DaywardError
from services.operations.env_file import save_settings

type Ask = Callable[..., str]

OWN_SERVER = "A server of your own, such as Ollama"
GGUF_FILE = "A GGUF file, which Dayward serves with llama-server"
CHOICES = (
    "openai/gpt-6-luna",
    "openai/gpt-6.2-sol",
    "anthropic/claude-haiku-5-5",
    "anthropic/claude-sonnet-5-5",
    "gemini/gemini-3.5-flash-lite",
    "gemini/gemini-3.8-flash",
    "deepseek/deepseek-flash",
    "deepseek/deepseek-v4-pro",
    "mistral/mistral-small-latest",
    "mistral/mistral-large-latest",
    "openrouter/openai/gpt-6-luna",
    "openrouter/openai/gpt-6.2-sol",
    OWN_SERVER,
    GGUF_FILE,
)
OLLAMA_URL = "http://localhost:11434/v1"


def choose_model(settings: Settings, ask: Ask, as_path: Callable[[str], Path]) -> None:
    typer.echo("\nChoose a model. Of each provider's two, the first is the cheaper.")
    menu = {str(number): choice for number, choice in enumerate(CHOICES, 1)}
    typer.echo("\n".join(f"{number:>4}  {choice}" for number, choice in menu.items()))
    typer.echo("Give a number, any other provider/name, or a name that your own server knows.")
    typed = ask(f"Model (Enter for {settings.llm_model or 'none: messages are then saved as notes'})")
    if not typed:
        return
    if typed.isdigit() and typed not in menu:
        raise DaywardError(f"Choose a number from 1 to {len(menu)}.")
    choice = menu.get(typed, typed)
    if choice == GGUF_FILE:
        answers = _file(settings, as_path(ask("The GGUF file")))
    elif choice == LOCAL and settings.llm_gguf:
        answers = _file(settings, settings.llm_gguf)
    else:
        answers = _server(settings, choice, ask)
    way = _way_that_works(_with(settings, answers), ask)
    if answers.get("LLM_GGUF") == "":
        typer.echo(f"{answers['LLM_MODEL']} takes the place of {settings.llm_gguf}.")
    save_settings(settings, answers | {"LLM_TOOL_CALLS": way})


def _file(settings: Settings, path: Path) -> dict[str, str]:
    if not path.is_file():
        raise DaywardError(f"{path} is not a file.")
    answers = {"LLM_MODEL": LOCAL, "LLM_BASE_URL": ""}
    is_new = path.absolute() != settings.llm_gguf
    return answers | ({"LLM_GGUF": str(path.absolute()), "LLM_GGUF_PROJECTOR": ""} if is_new else {})


def _server(settings: Settings, choice: str, ask: Ask) -> dict[str, str]:
    provider, slash, _ = choice.partition("/")
    answers, key_name = {"LLM_MODEL": choice, "LLM_BASE_URL": ""}, f"{provider.upper()}_API_KEY"
    if not slash or provider not in PROVIDERS:
        key_name = "LLM_API_KEY"
        if choice == OWN_SERVER:
            answers["LLM_MODEL"] = ask("The model's name there, such as gemma4")
            answers["LLM_BASE_URL"] = ask(f"The server's address (Enter for {OLLAMA_URL})") or OLLAMA_URL
        else:
            answers["LLM_BASE_URL"] = ask(f"The server's address, such as {OLLAMA_URL}")
    known = getattr(settings, key_name.lower())
    written = {key.upper() for _, key, _ in env_lines(settings.dayward_env_file) if key}
    if key_name == "LLM_API_KEY" and settings.dayward_base_env_file and key_name not in written:
        known = None  # The base's key is for the base's server only.
    typed = ask(f"{key_name} (Enter for {'the one that is set' if known else 'none'})", secret=True)
    if typed or not known:
        answers[key_name] = typed
    roles = (settings.llm_fallback_model, settings.llm_background_model, settings.llm_vision_model)
    if settings.llm_gguf and LOCAL not in roles:
        # The bot would refuse to start with a model file that nothing uses.
        answers |= {"LLM_GGUF": "", "LLM_GGUF_PROJECTOR": ""}
    return answers


def _with(settings: Settings, answers: dict[str, str]) -> Settings:
    given = build_settings({name: value for name, value in answers.items() if value})
    return settings.model_copy(update={name.lower(): getattr(given, name.lower()) for name in answers})


def _way_that_works(settings: Settings, ask: Ask) -> str:
    """The value for LLM_TOOL_CALLS. Raises if the model fails, unless the owner insists."""
    endpoints = configured_endpoints(settings)
    if "main" not in endpoints:
        raise DaywardError("The model needs a name.")
    app, endpoint = open_app(settings), replace(endpoints["main"], guided=False)

    async def trial() -> str:
        _, best = await try_both_ways(app, endpoint)
        if fault := await context_fault(app, endpoint):
            typer.echo(fault)
        best.require_a_call()
        typer.echo(f"{best.summary}.")
        # The setting also counts for a GGUF file beside a hosted model, and that was not tried.
        return "" if settings.llm_gguf and not endpoint.is_local and best.way == "native" else best.way

    typer.echo("Trying it on a few everyday messages. A local model may take some minutes.")
    try:
        return asyncio.run(trial())
    except DaywardError as error:
        typer.echo(settings.redact(str(error)))
        if ask("Keep it all the same? (y/N)").lower() in ("y", "yes"):
            return ""
        raise DaywardError(f"{endpoint.setting} did not pass, so it is not saved.") from None
    finally:
        app.llama_server.stop()
