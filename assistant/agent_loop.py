"""One attempt at a turn with one model, run by the agents library."""

import json
import time
from collections import Counter
from typing import Any, cast

import agents
from agents.tool_context import ToolContext

from assistant.gate import Gate
from assistant.models import CutOff, connect, describe_failure
from assistant.providers import Endpoint
from assistant.tool import Tool
from assistant.transcript import assistant_item, call_items
from assistant.turn import Profile, Turn, read_prompt
from config import Settings
from services.errors import DaywardError, Unavailable, explain
from services.events import EventLog
from services.history import Item
from services.usage import Spent, Usage, estimate_tokens

MOST_IDENTICAL_CALLS = 2
REPEAT_WARNING = "You had already made this exact call. Do not make it again; answer the owner."


class GoingInCircles(DaywardError):
    def __init__(self) -> None:
        super().__init__("The model kept calling tools without getting anywhere, so I stopped it.")


class AgentLoop:
    def __init__(self, settings: Settings, gate: Gate, usage: Usage, events: EventLog) -> None:
        self.settings, self.gate, self.usage, self.events = settings, gate, usage, events
        self._models: dict[Endpoint, tuple[agents.Model, agents.ModelSettings]] = {}
        # Always-loaded tools come first, so that loading another leaves the prompt's start as it was.
        ordered = sorted(gate.tools.values(), key=lambda tool: not tool.always_loaded)
        self._tools: list[agents.Tool] = [_function_tool(tool) for tool in ordered]

    def is_connected(self, endpoint: Endpoint) -> bool:
        return endpoint in self._models

    def connect(self, endpoint: Endpoint) -> None:
        self._models[endpoint] = connect(endpoint, self.settings.llm_timeout_seconds)

    async def run(self, profile: Profile, endpoint: Endpoint, turn: Turn, items: list[Item]) -> list[Item]:
        """What the model and its tools added. Raises Unavailable if this model fails."""
        model, model_settings = self._models[endpoint]
        attempt = _Attempt(self, profile, endpoint, turn)
        agent = agents.Agent[_Attempt](
            name="Dayward",
            instructions=read_prompt(profile.purpose),
            model=model,
            model_settings=model_settings,
            tools=[tool for tool in self._tools if profile.tools is None or tool.name in profile.tools],
        )
        config = agents.RunConfig(
            tracing_disabled=True,
            tool_not_found_behavior="return_error_to_model",
            # One at a time, so that each call is judged with the labels of all that was read before it.
            tool_execution=agents.ToolExecutionConfig(max_function_tool_concurrency=1),
        )
        result = agents.Runner.run_streamed(
            agent, cast(Any, items), attempt, profile.max_rounds, hooks=attempt, run_config=config
        )
        try:
            async for event in result.stream_events():
                if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                    attempt.add_text(event.data.delta)
        except agents.MaxTurnsExceeded:
            raise GoingInCircles from None
        except Exception as error:
            if isinstance(error, CutOff):
                attempt.count_call(None, attempt.draft)
            elif isinstance(error, DaywardError):
                raise
            raise Unavailable(self.settings.redact(describe_failure(endpoint, error))) from None
        finally:
            result.cancel()
        return attempt.items


def _function_tool(tool: Tool) -> agents.FunctionTool:
    async def invoke(context: ToolContext["_Attempt"], arguments: str) -> str:
        return await context.context.call(tool, arguments)

    def is_loaded(context: agents.RunContextWrapper["_Attempt"], agent: Any) -> bool:
        return tool.name in context.context.turn.loaded_tools

    return agents.FunctionTool(
        name=tool.name,
        description=tool.description,
        params_json_schema=tool.schema(),
        on_invoke_tool=invoke,
        strict_json_schema=False,
        is_enabled=tool.always_loaded or is_loaded,
    )


class _Attempt(agents.RunHooks[Any]):
    """Keeps the record of a run in a form that any provider accepts later, and counts its tokens."""

    def __init__(self, loop: AgentLoop, profile: Profile, endpoint: Endpoint, turn: Turn) -> None:
        self._loop, self._profile, self._endpoint, self.turn = loop, profile, endpoint, turn
        self.items: list[Item] = []
        self.draft = ""
        self._calls: Counter[tuple[str, str]] = Counter()
        self._prompt: tuple[str | None, Any] = ("", [])
        self._started = 0.0

    def add_text(self, text: str) -> None:
        self.draft += text
        self.turn.show(self.draft)

    async def call(self, tool: Tool, arguments: str) -> str:
        self.draft += "\n\n" if self.draft and not self.draft.endswith("\n\n") else ""
        self.turn.show(f"{self.draft}_{tool.activity}…_")
        tidy = "{}"  # providers refuse a history that holds broken JSON
        try:
            tidy = tool.parse(arguments).model_dump_json(exclude_defaults=True)
            result = (await self._loop.gate.call(self.turn, tool.name, tidy)).text
        except Exception as error:
            result = f"Error: {explain(error)}"
        result = self._loop.settings.redact(result)
        self._calls[tool.name, tidy] += 1
        if self._calls[tool.name, tidy] > 1:
            return f"{result}\n\n{REPEAT_WARNING}"
        self.items += call_items(tool.name, tidy, result)
        return result

    async def on_llm_start(
        self, context: Any, agent: Any, system_prompt: str | None, input_items: Any
    ) -> None:
        if max(self._calls.values(), default=0) > MOST_IDENTICAL_CALLS:
            raise GoingInCircles
        self._loop.usage.require_allowance()
        self._prompt, self._started = (system_prompt, input_items), time.monotonic()

    async def on_llm_end(self, context: Any, agent: Any, response: agents.ModelResponse) -> None:
        text = "".join(agents.ItemHelpers.extract_text(item) or "" for item in response.output).strip()
        if text:
            self.items.append(assistant_item(text))
        self.count_call(
            response.usage, text + "".join(getattr(item, "arguments", "") for item in response.output)
        )

    def count_call(self, usage: agents.Usage | None, output: str) -> None:
        """A call whose server reports no usage is estimated, so that it still counts toward the limit."""
        if usage and usage.input_tokens:
            tokens = (usage.input_tokens, usage.input_tokens_details.cached_tokens or 0, usage.output_tokens)
        else:
            prompt = json.dumps(self._prompt, ensure_ascii=False, default=str)
            tokens = (estimate_tokens(prompt), 0, estimate_tokens(output))
        spent = Spent(self._profile.purpose, 1, *tokens)
        self._loop.usage.record(self._endpoint.setting, spent)
        self._loop.events.record(
            "model",
            turn=self.turn.key,
            model=self._endpoint.setting,
            tokens=spent.tokens,
            seconds=round(time.monotonic() - self._started, 3),
            output=output,
        )
