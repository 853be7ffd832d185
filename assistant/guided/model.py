"""Calling tools with a small model, which seldom calls one unasked.

It picks tools from a menu, fills in each one's arguments, and answers once it has the results. The server
enforces a JSON schema on the first two steps. To the Runner, the steps look like an ordinary model's reply.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from agents import AgentOutputSchemaBase, FunctionTool, ModelSettings
from openai.types.responses import ResponseCompletedEvent

from assistant.guided import prompts
from assistant.guided.days import as_date, checked_day
from assistant.guided.prompts import ANSWER
from assistant.guided.query_form import QueryForm, asks_for_a_calculation
from assistant.guided.situation import Situation
from assistant.models.provider_model import as_response, completed
from assistant.policy import ADDRESS
from assistant.tool import Effect, Tool
from assistant.transcript import FETCH_TOOL, NOTE_TOOL, QUERY_TOOL, SEARCH_TOOL
from assistant.turn import Profile, Turn
from assistant.turn_model import Events, ModelRequest, TurnModel
from services.core import Unavailable
from services.core.history import Item

MAX_TRIES = 2
STEP_SETTINGS = ModelSettings(temperature=0, max_tokens=2048)
ANSWER_SETTINGS = ModelSettings(temperature=0.3)


class GuidedModel(TurnModel):
    def __init__(
        self,
        ask: Callable[[ModelRequest], Events],
        loaded: Callable[[], tuple[FunctionTool, ...]],
        profile: Profile,
        turn: Turn,
        allowed: Callable[[], dict[str, Tool]],
    ) -> None:
        super().__init__(ask, loaded)
        self._profile, self._turn, self._allowed = profile, turn, allowed
        self._picked: list[str] = []
        self._readings: dict[str, str] = {}
        """By a query's SQL, how its question was read."""
        self._has_begun, self._seen = False, 0
        """How many of the turn's calls had their results at the last step."""

    def answer(self, request: ModelRequest) -> Events:
        return self._steps(request) if request.tools else self._ask(request)

    async def _steps(self, request: ModelRequest) -> Events:
        situation, allowed = Situation.of(request, self._turn), self._allowed()
        loaded = {tool.name for tool in request.tools} | prompts.guides().keys()
        tools = {name: tool for name, tool in allowed.items() if name in loaded}
        made, calls = [(call.name, call.arguments) for call in situation.calls], []
        # Each message of a joined turn is put to the model on its own, so that none is passed over.
        for part in [situation] if self._has_begun else situation.parts():
            for name in await self._next_tools(request, part, tools):
                for arguments in await self._fill(request, part, tools[name]):
                    if (name, arguments) not in made:
                        made.append((name, arguments))
                        calls.append({"id": None, "name": name, "arguments": arguments})
                        part = replace(part, planned=[*part.planned, (name, arguments)])
        self._has_begun = True
        if calls or self._receipts_say_it_all(situation, tools):
            yield _reply_of(request, calls=calls)
            return
        if (
            self._turn.by_owner
            and not self._turn.failures
            and (text := prompts.plain_answer(situation, self._readings))
        ):
            yield _reply_of(request, text=text)
            return
        instructions, items = prompts.answering(request, situation, tools)
        settings = request.settings.resolve(ANSWER_SETTINGS)
        async for event in self._ask(ModelRequest(instructions, items, settings, (), request.schema)):
            yield event

    async def _next_tools(
        self, request: ModelRequest, situation: Situation, tools: dict[str, Tool]
    ) -> list[str]:
        latest, self._seen = situation.calls[self._seen :], len(situation.calls)
        if self._has_begun:
            failures = [call.name for call in situation.calls if call.failed]
            again = [call.name for call in latest if call.failed and failures.count(call.name) < MAX_TRIES]
            # These do their job in one call. Asked for a second, a small model invents one.
            one_step = {name for name, tool in tools.items() if tool.acts or name in prompts.guides()}
            is_one_step = self._profile.tools is None and all(
                call.name in one_step - {SEARCH_TOOL} for call in latest
            )
            if again or is_one_step:
                return again
        menu = prompts.menu_of(tools)
        is_only_a_forward = self._turn.by_owner and not self._turn.owner_messages
        allowed = [name for name in menu if not is_only_a_forward or menu[name].tool in (NOTE_TOOL, ANSWER)]
        answer = await self._ask_for(request, *prompts.picking(situation, menu, allowed))
        picked = [menu[pick].tool for key in ("kind", "second") if (pick := answer.get(key)) in allowed]
        if FETCH_TOOL in tools and ADDRESS.search(situation.message):
            picked = [FETCH_TOOL if name == "web_search" else name for name in picked]
        if QUERY_TOOL in tools and asks_for_a_calculation(situation.message, answer.get("kind")):
            picked[:1] = [QUERY_TOOL]
        kinds = [tools[name].skill if name in tools else None for name in picked]
        if len(set(picked)) > len(set(kinds)):
            del picked[1:]  # Only the first: another might change a reminder that is not set yet.
        if self._has_begun and self._profile.tools is None:
            picked = [name for name in picked if name not in self._picked]
        self._picked += picked
        return [name for name in picked if name != ANSWER]

    async def _fill(self, request: ModelRequest, situation: Situation, tool: Tool) -> list[str]:
        """The arguments of each call. A small model rewords as it copies, so code gives a note's words."""
        if tool.tables:
            form = QueryForm(await tool.tables())
            values = await self._ask_for(request, *prompts.form_filling(situation, tool, form))
            call, reading = form.as_call(values, situation.message, situation.today)
            self._readings[call["sql"]] = reading
            return [json.dumps(call, ensure_ascii=False)]
        texts = situation.to_keep(self._turn.owner_messages) if tool.name == NOTE_TOOL else []
        given = [tool.text_argument] * bool(texts)
        values = await self._ask_for(request, *prompts.filling(situation, tool, without=given))
        chosen = {name: value for name, value in values.items() if value not in (None, "", [])}
        for name, kind in tool.schema().get("properties", {}).items():
            if kind.get("format") == "date" and name in chosen:
                chosen[name] = as_date(str(chosen[name]), situation.today)
        if tool.effect is Effect.ADD and "day" in chosen:
            chosen["day"] = checked_day(chosen["day"], situation.message, situation.today)
        each = [chosen | {str(tool.text_argument): text} for text in texts] or [chosen]
        return [json.dumps(arguments, ensure_ascii=False) for arguments in each]

    def _receipts_say_it_all(self, situation: Situation, tools: dict[str, Tool]) -> bool:
        """If so no answer is asked for, as a small model garbles them. A diary entry still gets one."""
        calls = [call for call in situation.calls if call.name != SEARCH_TOOL]
        errands = all(
            call.name in tools and tools[call.name].acts and call.name != NOTE_TOOL for call in calls
        )
        return self._turn.by_owner and bool(calls) and errands and ANSWER not in self._picked

    async def _ask_for(
        self, request: ModelRequest, instructions: str, items: list[Item], schema: dict[str, Any]
    ) -> dict[str, Any]:
        if schema.get("properties") == {}:
            return {}
        settings, text = request.settings.resolve(STEP_SETTINGS), ""
        step = replace(request, instructions=instructions, items=items, settings=settings, tools=())
        async for event in self._ask(replace(step, schema=_Schema(schema))):
            if event.type == "response.completed":
                text = event.response.output_text
        try:
            return dict(json.loads(text[text.find("{") : text.rfind("}") + 1]))
        except ValueError:
            raise Unavailable(
                "The model's server does not enforce JSON schemas, which LLM_TOOL_CALLS=guided needs."
            ) from None


class _Schema(AgentOutputSchemaBase):
    def __init__(self, schema: dict[str, Any]) -> None:
        self._schema = schema

    def is_plain_text(self) -> bool:
        return False

    def name(self) -> str:
        return "step"

    def json_schema(self) -> dict[str, Any]:
        return self._schema

    def is_strict_json_schema(self) -> bool:
        return False

    def validate_json(self, json_str: str) -> Any:
        return json.loads(json_str)


def _reply_of(request: ModelRequest, text: str = "", calls: Sequence[Item] = ()) -> ResponseCompletedEvent:
    return completed(as_response(request, text, list(calls), reasoning=None, usage=None))
