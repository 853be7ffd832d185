"""The one way to run a model: with a profile, under the daily limit, and with a fallback."""

import asyncio
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import BaseModel, SecretStr, ValidationError

from assistant.gate import Gate
from assistant.models.providers import Endpoint, configured_endpoints
from assistant.transcript import PICTURES, call_items, spoken_text, user_item
from assistant.turn import Profile, Turn
from config import Settings
from services.core import DaywardError, Unavailable, is_blank
from services.core.events import EventLog
from services.core.history import Item
from services.core.outages import Outages
from services.core.usage import Usage
from services.local_model.server import LlamaServer

if TYPE_CHECKING:
    from assistant.models.connection import ModelConnection


class TurnRunner:
    def __init__(
        self,
        settings: Settings,
        gate: Gate,
        usage: Usage,
        events: EventLog,
        outages: Outages,
        llama_server: LlamaServer,
    ) -> None:
        self._settings, self._gate, self._usage = settings, gate, usage
        self._events, self._outages, self._llama_server = events, outages, llama_server
        self._connections: dict[Endpoint, ModelConnection] = {}
        self._loading = asyncio.Lock()
        self.turns_under_way = 0

    @cached_property
    def endpoints(self) -> dict[str, Endpoint]:
        return configured_endpoints(self._settings)

    async def run(self, profile: Profile, turn: Turn, items: list[Item]) -> list[Item]:
        """What the turn added to `items`, effects from its earlier attempts included."""
        failure = Unavailable("No model is set up (LLM_MODEL).")
        roles = ["background"] * profile.background + ["main", "fallback"]
        if "vision" in self.endpoints and any(PICTURES in item for item in items):
            roles = ["vision"]
        for endpoint in [self.endpoints[role] for role in roles if role in self.endpoints]:
            self.turns_under_way += 1
            try:
                return await self.attempt(profile, endpoint, turn, items)
            except Unavailable as error:
                failure = error
                self._outages.report(f"model:{endpoint.setting}", str(error), tell_after=None)
            finally:
                self.turns_under_way -= 1
        raise failure

    async def ask(self, profile: Profile, turn: Turn, text: str) -> str:
        return spoken_text(await self.run(profile, turn, [user_item(self._settings.redact(text))]))

    async def ask_for[Answer: BaseModel](
        self, profile: Profile, turn: Turn, text: str, kind: type[Answer]
    ) -> Answer:
        reply = await self.ask(replace(profile, output_type=kind), turn, text)
        try:
            # Servers that do not enforce the schema let the model wrap its JSON in a fence or a sentence.
            return kind.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
        except ValidationError:
            raise DaywardError("The model's answer was not in the form that it was asked for.") from None

    async def attempt(
        self, profile: Profile, endpoint: Endpoint, turn: Turn, items: list[Item]
    ) -> list[Item]:
        endpoint = await self.with_address(endpoint)
        connection = await self.load(endpoint)
        from assistant.engine import Attempt, run_attempt

        done = self.effects_so_far(turn, profile.tools)
        attempt = Attempt(self._settings, self._gate, profile, turn)
        added = done + await run_attempt(attempt, connection, items + done)
        if is_blank(spoken_text(added)) and not self._gate.past_calls(turn) and not turn.failures:
            raise Unavailable(f"The model {endpoint.setting} gave an empty reply.")
        self._outages.clear(f"model:{endpoint.setting}")
        return added

    async def with_address(self, endpoint: Endpoint) -> Endpoint:
        """Adds the local model's address, which is known only once its server is ready."""
        if not endpoint.is_local:
            return endpoint
        address = await self._llama_server.ready()
        return replace(endpoint, base_url=address.url, key=SecretStr(address.key))

    def effects_so_far(self, turn: Turn, tools: tuple[str, ...] | None = None) -> list[Item]:
        """Shown to the model as its own calls, so that it goes on from them instead of repeating them."""
        items = []
        for past in self._gate.past_calls(turn):
            turn.read(past.trust)
            if tools is None or past.tool in tools:
                items += call_items(past.tool, self._settings.redact(past.arguments), past.result)
        return items

    async def load(self, endpoint: Endpoint) -> "ModelConnection":
        """The libraries take over a second to import, so that happens in a thread."""
        async with self._loading:
            if endpoint not in self._connections:
                self._connections[endpoint] = await asyncio.to_thread(self._connect, endpoint)
            return self._connections[endpoint]

    def _connect(self, endpoint: Endpoint) -> "ModelConnection":
        import assistant.engine  # noqa: F401 - loaded here, off the event loop
        from assistant.models.connection import ModelConnection

        return ModelConnection(endpoint, self._settings, self._usage, self._events, self._outages)
