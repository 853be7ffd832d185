"""The checks of the services that all features share."""

import platform
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.models.providers import Endpoint, configured_endpoints
from bot.checks import Check, NotDownloaded, in_thread
from bot.doctor.diagnosis import on_macos
from services.core import DaywardError
from services.core.database import fault_of
from services.core.errors import DamagedDatabase
from services.local_model.server import LOADING_SECONDS
from services.operations.env_file import EnvFile

if TYPE_CHECKING:
    from bot.core import Core

MIN_MACOS = 14
RECORDING = Path(__file__).with_name("good_morning.ogg")
"""Spoken by Piper's voice en_US-ljspeech-medium."""


def core_checks(app: "Core") -> Iterator[Check]:
    from bot.telegram.setup import check_telegram, greet_owner

    settings = app.settings
    if on_macos():
        yield Check("macOS", in_thread(_macos))
    yield Check("Settings", in_thread(partial(_settings, app)), state=app.doctor.saved_settings.changed)
    yield Check("Data folder", in_thread(partial(_database, app)))
    if settings.llm_gguf:
        # Before the model's check, so that the time which it takes to load does not count against that.
        yield Check("Local model", partial(_local_model, app), LOADING_SECONDS + 10)
    if settings.telegram_bot_token:
        yield Check(
            "Telegram",
            partial(check_telegram, settings),
            live=partial(greet_owner, app),
            address=settings.telegram_api_url,
        )
    try:
        endpoints = configured_endpoints(settings)
    except DaywardError:
        endpoints = {}  # The settings check reports the fault.
    for role, endpoint in endpoints.items():
        yield Check(
            f"{role.title()} model",
            partial(_model, app, endpoint),
            12 * settings.llm_timeout_seconds,
            live=partial(_one_tool_call, app, endpoint),
            address=None if endpoint.is_local else endpoint.base_url,
        )
    yield Check("Vault", in_thread(app.vault.check))
    yield Check("Daily notes", in_thread(app.notes.check))
    yield Check("Dated notes", in_thread(app.notes.check_uncounted), only_warns=True)
    yield Check("Speech", in_thread(app.transcriber.check), live=partial(_transcription, app))


def _macos() -> str:
    release = platform.mac_ver()[0]
    if int(release.partition(".")[0]) < MIN_MACOS:
        raise DaywardError(f"This is macOS {release}, and Dayward needs {MIN_MACOS} or later. Update macOS.")
    return f"{release}; Dayward needs {MIN_MACOS} or later"


def _settings(app: "Core") -> str:
    settings, path = app.settings, app.settings.dayward_env_file
    if path.exists() and path.stat().st_mode & 0o077:
        raise DaywardError(f"Other users can read your secrets. Run: chmod 600 '{path}'")
    configured_endpoints(settings)
    if path.exists() and (fault := EnvFile(settings, configured_endpoints).fault()):
        raise DaywardError(f"The next start would fail. {fault}")
    parts = {"Telegram": settings.telegram_bot_token, "a model": settings.llm_model}
    missing = " and ".join(name for name, is_set in parts.items() if not is_set)
    source = f"read from {path}" if path.exists() else f"there is no {path}"
    return f"{source}; the zone is {app.clock.zone()}" + (
        f"; `dayward init` sets up {missing}" if missing else ""
    )


def _database(app: "Core") -> str:
    if app.db.path.stat().st_mode & 0o077:
        raise DaywardError(f"Other users can read your conversations. Run: chmod 600 '{app.db.path}'*")
    for path in app.settings.dayward_home.glob("*.db"):
        if fault := fault_of(path):
            raise DamagedDatabase(path, fault)
    return f"the database in {app.settings.dayward_home} is sound"


async def _model(app: "Core", endpoint: Endpoint) -> str:
    from bot.model_trial import context_fault, try_both_ways

    own, best = await try_both_ways(app, endpoint)
    faults = [await context_fault(app, endpoint)]
    try:
        best.require_a_call()
    except DaywardError as error:
        faults.append(str(error))
    if best.passed > own.passed:
        faults.append(f"{best.summary}, but for {own.passed} as it is set up. Set LLM_TOOL_CALLS={best.way}.")
    if any(faults):
        raise DaywardError(" ".join(filter(None, faults)))
    return own.summary + ("" if best is own else f"; LLM_TOOL_CALLS={best.way} works too, and is quicker")


async def _one_tool_call(app: "Core", endpoint: Endpoint) -> str:
    from bot.model_trial import try_until_a_call

    trial = await try_until_a_call(app, endpoint)
    trial.require_a_call()
    return f"{endpoint.setting} called the right tool, and read its result ({trial.way} calls)"


async def _local_model(app: "Core") -> str:
    await app.llama_server.ready()
    return f"llama-server has loaded {app.settings.llm_gguf}"


async def _transcription(app: "Core") -> str:
    app.transcriber.check()  # A wrong name is no missing download.
    if not app.transcriber.prepared:
        raise NotDownloaded(app.settings.whisper_model)
    if not (heard := (await app.transcriber.transcribe(RECORDING)).text):
        raise DaywardError(f"{app.settings.whisper_model} heard no words in a clear recording.")
    return f"{app.settings.whisper_model} heard “{heard}”"
