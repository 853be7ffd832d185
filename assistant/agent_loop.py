"""One attempt at a turn with one model: rounds of a streamed reply and the tool calls in it.

The agents library's models do the talking. Its Runner is not used, as the gate already decides on tool
calls and the Runner would add half as much again to our time per turn.
"""

import json
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, cast

from agents.agent_output import AgentOutputSchema
from agents.model_settings import ModelSettings
from agents.models.interface import Model, ModelTracing
from agents.tool import FunctionTool
from openai.types.responses import Response, ResponseFunctionToolCall

from assistant.gate import Gate
from assistant.models import CutOff, connect, describe_failure, refuses_key
from assistant.providers import Endpoint
from assistant.tool import Tool
from assistant.transcript import assistant_item, call_items, for_request
from assistant.turn import KeyRefused, Profile, Turn
from config import Settings
from services.errors import DaywardError, Unavailable, explain
from services.events import EventLog
from services.history import Item
from services.trust import Trust
from services.usage import Spent, Usage, estimate_tokens

MOST_IDENTICAL_CALLS = 2
REPEAT_WARNING = "You had already made this exact call. Do not make it again; answer the owner."


@dataclass
class _Attempt:
    profile: Profile
    endpoint: Endpoint
    turn: Turn
    prompt: list[Item]
    """As this model needs it, its reasoning included."""
    record: list[Item] = field(default_factory=list)
    """What the attempt added, in a form that any provider accepts later."""
    draft: str = ""
    calls: Counter[tuple[str, str]] = field(default_factory=Counter)


class AgentLoop:
    def __init__(self, settings: Settings, gate: Gate, usage: Usage, events: EventLog) -> None:
        self._settings, self._gate, self._usage, self._events = settings, gate, usage, events
        self._models: dict[Endpoint, tuple[Model, ModelSettings]] = {}

    def is_connected(self, endpoint: Endpoint) -> bool:
        return endpoint in self._models

    def connect(self, endpoint: Endpoint) -> None:
        self._models[endpoint] = connect(endpoint, self._settings.llm_timeout_seconds)

    async def run(self, profile: Profile, endpoint: Endpoint, turn: Turn, items: list[Item]) -> list[Item]:
        """What the model and its tools added. Raises Unavailable if this model fails."""
        attempt = _Attempt(profile, endpoint, turn, list(items))
        # An agent that a tool starts keeps its caller's inputs, as a model wrote its task.
        turn.inputs = turn.inputs or [item["content"] for item in items if item.get("role") == "user"]
        if turn.trust is Trust.OWNER:
            # Like other foreign text, a server's description of its tools leaves the prompt after a silence.
            turn.loaded_tools -= {name for name, tool in self._gate.tools.items() if tool.declaration}
        rounds = 0
        while (rounds := rounds + 1) <= profile.round_cap(turn.loaded_tools, profile.max_rounds):
            response = await self._ask_model(attempt)
            if text := response.output_text.strip():
                attempt.record.append(assistant_item(text))
                attempt.draft += "\n\n"
            calls = [item for item in response.output if isinstance(item, ResponseFunctionToolCall)]
            if not calls:
                return attempt.record
            # One at a time, so that each call is judged with the labels of all that was read before it.
            results = [await self._call_tool(attempt, call) for call in calls]
            attempt.prompt += [item.model_dump(exclude_unset=True) for item in response.output] + results
            if max(attempt.calls.values()) > MOST_IDENTICAL_CALLS:
                break
        raise DaywardError("The model kept calling tools without getting anywhere, so I stopped it.")

    def _allowed_tools(self, profile: Profile) -> dict[str, Tool]:
        tools = self._gate.available()
        return (
            tools if profile.tools is None else {name: tools[name] for name in profile.tools if name in tools}
        )

    def _offered_tools(self, attempt: _Attempt) -> list[Any]:
        """Always-loaded ones come first, so that loading another leaves the prompt's start alone."""
        allowed = self._allowed_tools(attempt.profile).values()
        core = [tool for tool in allowed if tool.always_loaded or attempt.profile.tools]
        loaded = [tool for tool in allowed if tool.name in attempt.turn.loaded_tools and tool not in core]
        if any(tool.declaration for tool in core + loaded):
            attempt.turn.read(Trust.FOREIGN)
        return [_declaration(tool) for tool in core + loaded]

    async def _ask_model(self, attempt: _Attempt) -> Response:
        self._usage.require_allowance()
        model, model_settings = self._models[attempt.endpoint]
        started, response = time.monotonic(), None
        # Anthropic enforces only strict schemas, so there the one in the instructions has to do.
        output_type = None if attempt.endpoint.speaks_anthropic else attempt.profile.output_type
        events = model.stream_response(
            attempt.profile.instructions,
            cast(Any, for_request(attempt.prompt)),
            model_settings,
            self._offered_tools(attempt),
            AgentOutputSchema(output_type, strict_json_schema=False) if output_type else None,
            [],
            ModelTracing.DISABLED,
            previous_response_id=None,
            conversation_id=None,
            prompt=None,
        )
        try:
            async for event in events:
                if event.type == "response.output_text.delta":
                    attempt.draft += event.delta
                    attempt.turn.show(attempt.draft)
                elif event.type == "response.completed":
                    response = event.response
            if not response:
                raise CutOff
        except Exception as error:
            if isinstance(error, CutOff):
                self._count(attempt, None, started)
            failure = KeyRefused if refuses_key(error) else Unavailable
            raise failure(self._settings.redact(describe_failure(attempt.endpoint, error))) from None
        self._count(attempt, response, started)
        return response

    async def _call_tool(self, attempt: _Attempt, call: ResponseFunctionToolCall) -> Item:
        written, tool = call.arguments, self._allowed_tools(attempt.profile).get(call.name)
        call.arguments = "{}"  # providers refuse a history that holds broken JSON
        try:
            if not tool:
                raise DaywardError(f"There is no tool named {call.name}.")
            attempt.turn.show(f"{attempt.draft}_{tool.activity}…_")
            attempt.turn.loaded_tools.add(tool.name)
            call.arguments = tool.parse(written).model_dump_json(exclude_defaults=True)
            result = (await self._gate.call(attempt.turn, tool.name, call.arguments)).text
        except Exception as error:
            result = f"Error: {explain(error)}"
        result = self._settings.redact(result)
        attempt.calls[call.name, call.arguments] += 1
        if attempt.calls[call.name, call.arguments] > 1:
            result = f"{result}\n\n{REPEAT_WARNING}"
        elif tool:
            attempt.record += call_items(tool.name, call.arguments, result)
        return {"type": "function_call_output", "call_id": call.call_id, "output": result}

    def _count(self, attempt: _Attempt, response: Response | None, started: float) -> None:
        """A call whose server reports no usage is estimated, so that it still counts toward the limit."""
        output, usage = (response.output_text, response.usage) if response else (attempt.draft, None)
        if usage and usage.input_tokens:
            tokens = (usage.input_tokens, usage.input_tokens_details.cached_tokens or 0, usage.output_tokens)
        else:
            prompt = attempt.profile.instructions + json.dumps(attempt.prompt, ensure_ascii=False)
            tokens = (estimate_tokens(prompt), 0, estimate_tokens(output))
        spent, model = Spent(attempt.profile.purpose, 1, *tokens), attempt.endpoint.setting
        self._usage.record(model, spent)
        seconds = round(time.monotonic() - started, 3)
        self._events.record(
            "model", turn=attempt.turn.key, model=model, tokens=spent.tokens, seconds=seconds, output=output
        )


@lru_cache(maxsize=256)
def _declaration(tool: Tool) -> FunctionTool:
    # Models only read the declaration. The gate runs the tool, so there is nothing to invoke.
    return FunctionTool(tool.name, tool.description, tool.schema(), cast(Any, None), False)
