"""Tries a model on everyday messages, for `init` and `doctor`. Its tools act on a throwaway data folder."""

import tempfile
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from assistant.chat.conversation import CHAT
from assistant.models.context_size import context_tokens
from assistant.models.providers import Endpoint
from assistant.runner import TurnRunner
from assistant.transcript import ERROR, user_item
from assistant.turn import KeyRefused, Turn
from config import build_settings
from services.core import DaywardError, Unavailable, exact_date

if TYPE_CHECKING:
    from bot.core import Core

MIN_CONTEXT_TOKENS = 8192
# None names its tool: a small model calls a tool when told to, and still never calls one unasked.
MESSAGES = {
    "Had a long walk by the river with Marta today, and felt calm afterwards.": "log_daily_note",
    "Remind me in 20 minutes to take the bread out": "set_reminder",
    "How did I sleep last night?": "fetch_context",
}


@dataclass(frozen=True)
class Trial:
    endpoint: Endpoint
    passed: int
    failure: str | None

    @property
    def way(self) -> str:
        return "guided" if self.endpoint.guided else "native"

    @property
    def is_perfect(self) -> bool:
        return self.passed == len(MESSAGES)

    @property
    def summary(self) -> str:
        count = f"{self.passed} of {len(MESSAGES)} everyday messages"
        return f"{self.endpoint.setting} made the right tool call for {count} ({self.way} calls)"

    def require_a_call(self) -> None:
        if not self.passed:
            raise DaywardError(
                self.failure
                or f"{self.endpoint.setting} answers, but made no tool call that fits, so it could not save "
                "or read notes. Choose another model; llama-server also needs --jinja."
            )


async def try_both_ways(app: "Core", endpoint: Endpoint) -> tuple[Trial, Trial]:
    """The trial of the endpoint as it is, and the better of the two ways. Raises if its key is refused."""
    own = await _try(app, endpoint)
    may_switch = endpoint.is_own_server or endpoint.setting == app.settings.llm_model
    # Guided calls cost more round trips, and a hosted model that calls tools at all does not need them.
    is_good = own.is_perfect or (own.passed and not endpoint.is_own_server)
    if not may_switch or (is_good and not endpoint.guided):
        return own, own
    other = await _try(app, replace(endpoint, guided=not endpoint.guided))
    return own, other if other.passed > own.passed or other.is_perfect else own


async def try_until_a_call(app: "Core", endpoint: Endpoint) -> Trial:
    """The shortest trial that shows whether it can call tools as it is set up."""
    return await _try(app, endpoint, enough=1)


async def context_fault(app: "Core", endpoint: Endpoint) -> str | None:
    """Ask after a trial, as Ollama knows the size only while the model is loaded."""
    if not endpoint.is_own_server:
        return None
    endpoint = await app.channel.runner.with_address(endpoint)
    served, stated = await context_tokens(endpoint), app.settings.llm_context_tokens
    needed = max(MIN_CONTEXT_TOKENS, stated or 0)
    if served and served < needed:
        wanted = "LLM_CONTEXT_TOKENS says" if stated == needed else "Dayward needs"
        sizes = f"The context of {endpoint.setting} holds {served:,} tokens, and {wanted} {needed:,}"
        return f"{sizes}: {endpoint.context_advice}."
    if stated and stated < MIN_CONTEXT_TOKENS:
        return f"LLM_CONTEXT_TOKENS is {stated:,}, and Dayward needs {MIN_CONTEXT_TOKENS:,}."
    return None


async def _try(app: "Core", endpoint: Endpoint, enough: int = len(MESSAGES)) -> Trial:
    from bot.app import App

    passed, failure = 0, None
    with tempfile.TemporaryDirectory(prefix="dayward-trial-") as folder:
        apart = {"DAYWARD_HOME": folder, "APPLE_CALENDAR": "false", "EMBEDDING_MODEL": "off"}
        scratch = App(build_settings(apart | {"TIMEZONE": app.settings.timezone}), "terminal")
        with closing(scratch.db):
            gate = scratch.channel.gate
            scratch.skills.tools = {name: tool for name, tool in gate.tools.items() if tool.always_loaded}
            runner = TurnRunner(app.settings, gate, app.usage, app.events, scratch.outages, app.llama_server)
            now = scratch.clock.now()
            for message, tool in MESSAGES.items():
                turn = Turn(f"check:{tool}", now, by_owner=True, owner_messages=(message,))
                profile, _ = await scratch.prompter.for_chat(CHAT, turn, "")
                asked = user_item(f"[{exact_date(scratch.clock.local(now))}]\n{message}")
                try:
                    items = await runner.attempt(profile, endpoint, turn, [asked])
                except KeyRefused:
                    raise
                except DaywardError as error:
                    failure = str(error)
                    if isinstance(error, Unavailable) and not passed:
                        break
                else:
                    passed += any(
                        call.get("name") == tool and not result["output"].startswith(ERROR)
                        for call, result in pairwise(items)
                    )
                if passed == enough:
                    break
    return Trial(endpoint, passed, failure)
