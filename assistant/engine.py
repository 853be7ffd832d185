"""One attempt at a turn with one model, run by the agents library. Every tool's callback is the gate."""

import itertools
import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any, cast

from agents import (
    Agent,
    AgentOutputSchema,
    AgentsException,
    FunctionTool,
    FunctionToolResult,
    ItemHelpers,
    ModelResponse,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Runner,
    ToolExecutionConfig,
    ToolsToFinalOutputResult,
)
from agents.models.interface import Model
from agents.tool_context import ToolContext
from pydantic import BaseModel

from assistant.gate import Gate
from assistant.models.connection import ModelConnection
from assistant.tool import REPLY, Effect, Outcome, Tool, WrongArguments
from assistant.transcript import ERROR, SEARCH_TOOL, assistant_item, call_items, for_request
from assistant.turn import Failure, Profile, Turn
from assistant.turn_model import TurnModel, as_object, read_object
from config import Settings
from services.core import DaywardError, Trust, Unavailable, explain, is_blank
from services.core.history import Item
from services.core.matching import key_words

MAX_IDENTICAL_CALLS = 2
REPEAT_WARNING = "You had already made this exact call. Do not make it again; answer the owner."
_ROUND_IDS = itertools.count()
STUCK = "The model kept calling tools without getting anywhere, so I stopped it."


@dataclass
class Attempt:
    """The context that the agents library passes to each callback."""

    settings: Settings
    gate: Gate
    profile: Profile
    turn: Turn
    record: list[Item] = field(default_factory=list)
    """What the attempt added, in a form that any provider accepts later."""
    calls: Counter[tuple[str, str]] = field(default_factory=Counter)
    rounds: int = 0
    round_id: int = 0
    """Unlike `rounds`, it goes on counting when another model takes over."""
    unsettled: int = 0
    """The calls of this round that have not yet worked, or whose result the model needs."""
    replies: list[str] = field(default_factory=list)

    def allowed_tools(self) -> dict[str, Tool]:
        tools, names = self.gate.available(), self.profile.tools
        return tools if names is None else {name: tools[name] for name in names if name in tools}

    def declare(self, tool: Tool) -> FunctionTool:
        in_chat = self.profile.replies_in_calls
        is_brief = in_chat and tool.always_loaded and tool.name not in self.turn.loaded_tools
        always_waits = tool.effect in (Effect.MESSAGE, Effect.OUTWARD)  # so its reply would never be sent
        return _function_tool(tool, is_brief, in_chat and tool.takes_reply and not always_waits)

    def loaded_tools(self) -> tuple[FunctionTool, ...]:
        """Everyday ones come first, so that loading another leaves the prompt's start alone."""
        allowed = self.allowed_tools().values()
        everyday = [tool for tool in allowed if tool.always_loaded or self.profile.tools]
        loaded = [tool for tool in allowed if tool.name in self.turn.loaded_tools and tool not in everyday]
        if any(tool.declaration for tool in everyday + loaded):
            self.turn.read(Trust.FOREIGN)
        return tuple(map(self.declare, everyday + loaded))

    async def call(self, tool: Tool, written: str) -> str:
        """Send the call through the gate, and return the result for the model."""
        arguments, reply = _split_reply(written) if tool.takes_reply else (written, "")
        if not tool.always_loaded:
            self.turn.loaded_tools.add(tool.name)
        subject = _subject(arguments) if tool.effect is Effect.ADD else frozenset()
        self.turn.try_again(tool.name, self.round_id, subject)
        try:
            arguments = self.gate.parse(self.turn, tool, arguments).model_dump_json(exclude_defaults=True)
            outcome = await self.gate.call(self.turn, tool.name, arguments)
        except Exception as error:
            cause = self.settings.redact(explain(error))
            outcome = Outcome(f"{ERROR}{cause}")
            if tool.acts:
                if isinstance(error, WrongArguments):
                    cause, subject = "The model's request was malformed.", frozenset()
                self.turn.failures.append(Failure(tool.name, tool.activity, cause, self.round_id, subject))
        else:
            self.turn.has_looked_up |= not tool.acts and tool.name != SEARCH_TOOL
            if tool.takes_reply and not outcome.waits:
                self.unsettled -= 1
                self.replies += [reply] * (not is_blank(reply))
        result = self.settings.redact(outcome.text)
        self.calls[tool.name, arguments] = 1 if outcome.acted else self.calls[tool.name, arguments] + 1
        if self.calls[tool.name, arguments] > 1:
            return f"{result}\n\n{REPEAT_WARNING}"
        self.record += call_items(tool.name, as_object(arguments), result)
        return result


async def run_attempt(attempt: Attempt, connection: ModelConnection, items: list[Item]) -> list[Item]:
    """What the model and its tools added. Raises Unavailable if this model fails."""
    profile, turn = attempt.profile, attempt.turn
    # An agent that a tool starts keeps its caller's inputs, as a model wrote its task.
    turn.inputs = turn.inputs or [item["content"] for item in items if item.get("role") == "user"]
    if turn.trust is Trust.OWNER:
        # Like other foreign text, a server's description of its tools leaves the prompt after a silence.
        turn.loaded_tools -= {name for name, tool in attempt.gate.tools.items() if tool.declaration}
    ask = partial(connection.stream, profile.purpose, turn)
    model: Model = TurnModel(ask, attempt.loaded_tools)
    if connection.endpoint.guided:
        from assistant.guided.model import GuidedModel  # Only small models need all that it imports.

        model = GuidedModel(ask, attempt.loaded_tools, profile, turn, attempt.allowed_tools)
    agent = Agent[Attempt](
        name=profile.purpose,
        instructions=profile.instructions,
        model=model,
        model_settings=connection.model_settings,
        output_type=_output_schema(profile.output_type) if profile.output_type else None,
        tools=[*map(_callable_tool, attempt.allowed_tools().values())],
        tool_use_behavior=_end_on_reply,
    )
    run = Runner.run_streamed(
        agent, cast(Any, for_request(items)), attempt, max_turns=None, hooks=_Rounds(), run_config=_RUN_CONFIG
    )
    draft = ""
    try:
        async for event in run.stream_events():
            if event.type != "raw_response_event":
                continue
            if event.data.type == "response.output_text.delta":
                draft += event.data.delta
                turn.show(draft)
            elif event.data.type == "response.completed" and draft.strip():
                draft = f"{draft.rstrip()}\n\n"
    except AgentsException as error:
        cause = attempt.settings.redact(" ".join(str(error).split())[:300].rstrip("."))
        raise Unavailable(f"The model {connection.endpoint.setting} failed: {cause}.") from None
    return attempt.record


class _Rounds(RunHooks[Attempt]):
    async def on_llm_start(self, context: RunContextWrapper[Attempt], *_: Any, **__: Any) -> None:
        attempt = context.context
        attempt.rounds, attempt.round_id = attempt.rounds + 1, next(_ROUND_IDS)
        cap = attempt.profile.round_cap(attempt.turn.loaded_tools, attempt.profile.max_rounds)
        if attempt.rounds > cap or max(attempt.calls.values(), default=0) > MAX_IDENTICAL_CALLS:
            raise DaywardError(STUCK)

    async def on_llm_end(
        self, context: RunContextWrapper[Attempt], agent: Agent[Attempt], response: ModelResponse
    ) -> None:
        attempt = context.context
        if text := "\n\n".join(filter(None, map(ItemHelpers.extract_text, response.output))).strip():
            attempt.record.append(assistant_item(text))
        calls = [item for item in response.output if item.type == "function_call"]
        attempt.unsettled, attempt.replies = len(calls), []
        known = {tool.name for tool in agent.tools}
        attempt.calls.update((call.name, call.arguments) for call in calls if call.name not in known)
        if not text and not calls and agent.output_type:
            raise Unavailable("The model gave an empty reply.")

    async def on_tool_end(self, context: RunContextWrapper[Attempt], agent: Any, tool: Any, _: Any) -> None:
        # search_tools may have learnt of a server's tools or of a new skill.
        attempt = context.context
        agent.tools = [*map(_callable_tool, attempt.allowed_tools().values())]


def _end_on_reply(
    context: RunContextWrapper[Attempt], _: list[FunctionToolResult]
) -> ToolsToFinalOutputResult:
    attempt = context.context
    if attempt.unsettled or not attempt.replies or not attempt.profile.replies_in_calls:
        return ToolsToFinalOutputResult(is_final_output=False)
    said = [item["content"] for item in attempt.record if item.get("role") == "assistant"]
    if reply := "\n\n".join(text for text in dict.fromkeys(attempt.replies) if text not in said):
        attempt.record.append(assistant_item(reply))
    return ToolsToFinalOutputResult(is_final_output=True, final_output=reply)


_RUN_CONFIG = RunConfig(
    tracing_disabled=True,
    # One at a time, so that each call is judged with the labels of all that was read before it.
    tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),
    tool_not_found_behavior="return_error_to_model",
)


@lru_cache(maxsize=512)
def _callable_tool(tool: Tool) -> FunctionTool:
    """For the runner. Its schema is built only if the model is shown it."""

    async def call(context: ToolContext[Attempt], arguments: str) -> str:
        return await context.context.call(tool, arguments)

    return FunctionTool(tool.name, tool.description, {}, call, strict_json_schema=False)


@lru_cache(maxsize=512)
def _function_tool(tool: Tool, is_brief: bool, with_reply: bool) -> FunctionTool:
    call = _callable_tool(tool).on_invoke_tool
    schema = tool.brief_schema() if is_brief else tool.schema()
    if with_reply:
        schema["properties"][REPLY] = {"type": "string"}
    return FunctionTool(tool.name, tool.description, schema, call, strict_json_schema=False)


class _LenientSchema(AgentOutputSchema):
    def validate_json(self, json_str: str) -> str:
        """Accept any text. The caller parses it, as a lenient server may wrap the JSON in prose."""
        return json_str


@cache
def _output_schema(kind: type[BaseModel]) -> AgentOutputSchema:
    return _LenientSchema(kind, strict_json_schema=False)


def _subject(arguments: str) -> frozenset[str]:
    values = read_object(arguments) or {}
    return frozenset(
        key_words(" ".join(str(values.get(name, "")) for name in ("text", "name", "note_content")))
    )


def _split_reply(written: str) -> tuple[str, str]:
    values = read_object(written)
    if not values or REPLY not in values:
        return written, ""
    reply = values.pop(REPLY)
    return json.dumps(values, ensure_ascii=False), reply.strip() if isinstance(reply, str) else ""
