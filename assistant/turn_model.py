"""The model as the library's Runner sees it."""

import json
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agents import AgentOutputSchemaBase, FunctionTool, Model, ModelResponse, ModelSettings

from services.core.history import Item

type Events = AsyncGenerator[Any]
"""The events of one streamed reply, in the format of OpenAI's Responses API."""


@dataclass(frozen=True)
class ModelRequest:
    instructions: str
    items: list[Item]
    settings: ModelSettings
    tools: tuple[FunctionTool, ...] = ()
    schema: AgentOutputSchemaBase | None = None


def read_object(arguments: str) -> dict[str, Any] | None:
    with suppress(ValueError):
        if isinstance(values := json.loads(arguments), dict):
            return values
    return None


def as_object(arguments: str) -> str:
    return "{}" if read_object(arguments) is None else arguments


class TurnModel(Model):
    """Shows the model only the tools that are loaded.

    The agent holds all of them, so that a tool which the model knows from the history still runs.
    """

    def __init__(
        self, ask: Callable[[ModelRequest], Events], loaded: Callable[[], tuple[FunctionTool, ...]]
    ) -> None:
        self._ask, self._loaded = ask, loaded

    def answer(self, request: ModelRequest) -> Events:
        return self._ask(request)

    def stream_response(
        self,
        system_instructions: str | None,
        input: Any,
        model_settings: ModelSettings,
        tools: Any,
        output_schema: AgentOutputSchemaBase | None,
        *_: Any,
        **__: Any,
    ) -> Events:
        instructions = system_instructions or ""
        # Servers refuse a prompt with broken arguments in it, even their own model's.
        items = [
            item | {"arguments": as_object(item["arguments"])} if "arguments" in item else item
            for item in input
        ]
        return self.answer(ModelRequest(instructions, items, model_settings, self._loaded(), output_schema))

    async def get_response(self, *_: Any, **__: Any) -> ModelResponse:
        raise TypeError("Turns are streamed: use Runner.run_streamed.")
