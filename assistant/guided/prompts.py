"""What a small model is shown at each step of a guided turn: little, plain, and with examples."""

import json
import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, RootModel

from assistant.guided.days import DAY_SCHEMA, how_to_name_days
from assistant.guided.query_form import QueryForm
from assistant.guided.situation import FORWARD, MEMORY, Situation, text_of, without_system_lines
from assistant.tool import Tool
from assistant.tools.context import NOT_SHOWN, SHOWN
from assistant.transcript import ERROR, SEARCH_TOOL, assistant_item, user_item
from assistant.turn import read_prompt
from assistant.turn_model import ModelRequest
from services.core import exact_date, literal, shorten
from services.core.history import Item
from services.core.yaml_file import read_yaml
from services.query.outline import TABLES_HEADING

ANSWER = "answer"
SMALL_TALK_WORDS, FOLLOW_UP_WORDS = 8, 4
EARLIER_TURNS, EARLIER_CHARACTERS, MESSAGE_CHARACTERS, RESULT_CHARACTERS = 2, 300, 2000, 1500
_NOTHING_FOUND = re.compile(r"\A.{0,80}\bnothing was found\.\Z", re.IGNORECASE)
_TIME = {"type": "string", "pattern": "^([01][0-9]|2[0-3]):[0-5][0-9]$"}

MessageType = Literal["small talk", "statement", "personal question", "general question", "request"]
type Step = tuple[str, list[Item], dict[str, Any]]
"""Instructions, messages, and the schema of the answer."""


class Guide(BaseModel, extra="forbid"):
    """How a tool is presented to a small model. A tool without a guide uses its own description."""

    picks: dict[MessageType, dict[str, str]] = {}
    """Its lines in the menu, each under a name that says what the owner wants."""
    fill: str = ""
    arguments: list[str] | None = None
    """Those that the model is asked for, in this order."""
    required: list[str] = []
    """Besides those that the tool itself requires."""
    needs_facts: bool = False
    speaks_for_itself: bool = False
    """Its result is the answer. A small model would garble its figures."""
    examples: dict[str, str] = {}
    """A message, and its arguments as JSON."""


class Pick(NamedTuple):
    tool: str
    type: MessageType
    line: str


@cache
def guides() -> dict[str, Guide]:
    return read_yaml(Path(__file__).parents[1] / "prompts" / "guides.yaml", RootModel[dict[str, Guide]]).root


def menu_of(tools: dict[str, Tool]) -> dict[str, Pick]:
    guided = {
        pick: Pick(name, type, line)
        for name, guide in guides().items()
        if name in (*tools, ANSWER)
        for type, picks in guide.picks.items()
        for pick, line in picks.items()
    }
    others = {name: tool for name, tool in tools.items() if name not in guides()}
    return guided | {name: Pick(name, "request", tool.description) for name, tool in others.items()}


def picking(situation: Situation, menu: dict[str, Pick], allowed: Collection[str]) -> Step:
    """The message's type comes first and narrows the menu, so that "slept badly" is not taken to ask.

    All but the last message is the same in every turn, as a small machine takes long to read it anew.
    """
    items = []
    for example in read_prompt("guided_picks").splitlines():
        message, *answer = example.split(" | ")
        if set(answer[1:]) <= menu.keys():
            shown = json.dumps(dict(zip(("type", "kind", "second"), answer, strict=False)))
            items += [user_item(f"Message: {message}"), assistant_item(shown)]
    usual = {name: pick for name, pick in menu.items() if pick.tool in guides()}
    further = _listed("Further kinds of request:", {name: menu[name] for name in menu if name not in usual})
    sections, branches = [], []
    for type in get_args(MessageType):
        sections += _listed(f"Kinds of {type}:", {n: pick for n, pick in usual.items() if pick.type == type})
        # "Show me my list" is a request too, and a model that is denied its choice takes a random one.
        types = (type, "personal question") if type == "request" else (type,)
        is_possible = type != "small talk" or len(situation.message.split()) <= SMALL_TALK_WORDS
        if is_possible and (kinds := [name for name in allowed if menu[name].type in types]):
            branches.append(_object({"type": {"const": type}, "kind": {"enum": kinds}}))
            branches[-1]["properties"]["second"] = {"enum": [*allowed]}
    instructions = read_prompt("guided_picking").format(menu="\n\n".join(sections))
    return instructions, [*items, user_item("\n\n".join([*further, _task(situation)]))], {"anyOf": branches}


def _listed(title: str, picks: dict[str, Pick]) -> list[str]:
    return ["\n".join([title, *(f"- {name}: {pick.line}" for name, pick in picks.items())])] if picks else []


def filling(situation: Situation, tool: Tool, without: Collection[str | None]) -> Step:
    guide, schema = guides().get(tool.name) or Guide(), tool.schema()
    if guide.arguments is not None:
        # If all are required, a small model fills in null. If none is, it skips those that are needed.
        needed, known = [*schema.get("required", ()), *guide.required], schema["properties"]
        asked = {name: _enforceable(known[name]) for name in guide.arguments if name not in without}
        schema = _object(
            {n: kind if n in needed else {"anyOf": [kind, {"type": "null"}]} for n, kind in asked.items()}
        )
    described = guide.fill or f"{tool.description}\nIts arguments: {json.dumps(schema.get('properties', {}))}"
    if guide.fill:  # The server enforces the schema without showing it.
        for name, kind in tool.schema()["properties"].items():
            if (choices := kind.get("items", kind).get("enum")) and name in schema["properties"]:
                described += f"\n`{name}` takes: {', '.join(choices)}."
    items = _examples(guide)
    situation = replace(situation, planned=[call for call in situation.planned if call[0] == tool.name])
    facts = f"\nSaved facts: {' | '.join(situation.facts) or 'none'}" * guide.needs_facts
    calendar = [how_to_name_days(situation.today)] * (DAY_SCHEMA["pattern"] in json.dumps(schema))
    instructions = "\n\n".join(
        [read_prompt("guided_filling"), *calendar, f"The tool is {tool.name}. {described}"]
    )
    return instructions, [*items, user_item(_task(situation) + facts)], schema


def form_filling(situation: Situation, tool: Tool, form: QueryForm) -> Step:
    guide = guides()[tool.name]
    # Only a short follow-up needs what came before, which is slow to read and tempting to copy.
    is_follow_up = len(situation.message.split()) <= FOLLOW_UP_WORDS
    task = _task(replace(situation, earlier=situation.earlier * is_follow_up, calls=[], planned=[]))
    return (
        f"{guide.fill}\n{form.choices()}",
        [*_examples(guide), user_item(task)],
        form.schema(situation.message),
    )


def _examples(guide: Guide) -> list[Item]:
    pairs = ((user_item(f"Message: {said}"), assistant_item(given)) for said, given in guide.examples.items())
    return [item for pair in pairs for item in pair]


def plain_answer(situation: Situation, readings: dict[str, str]) -> str:
    """The results themselves, where a small model could only spoil them or make something up."""
    calls = [call for call in situation.calls if call.name != SEARCH_TOOL]
    latest = {call.name: call for call in calls}.values()
    if len(calls) == 1 and json.loads(calls[0].arguments).get("include") == ["calendar"]:
        if SHOWN in calls[0].result:
            return "That is what your calendar holds."
        if NOT_SHOWN not in calls[0].result:
            return calls[0].result.removeprefix(ERROR)
    read = [readings.get(json.loads(call.arguments).get("sql")) for call in calls if not call.failed]
    if any(read):  # Code has sent the figures already.
        return literal(" ".join(filter(None, read)))
    if all(
        call.failed
        or _NOTHING_FOUND.search(call.result)
        or guides().get(call.name, Guide()).speaks_for_itself
        for call in latest
    ):
        return "\n\n".join(call.result.removeprefix(ERROR) for call in latest)
    return ""


def answering(request: ModelRequest, situation: Situation, tools: dict[str, Tool]) -> tuple[str, list[Item]]:
    """The answer's prompt. It holds no tool calls, which many small models' templates cannot show."""
    said = [
        {"role": item["role"], "content": text}
        for item in situation.earlier
        if "role" in item and (text := without_system_lines(text_of(item)))
    ]
    calls = [call for call in situation.calls if call.name != SEARCH_TOOL]
    results = [
        f"{tools[call.name].activity if call.name in tools else call.name}:\n{call.result}" for call in calls
    ]
    remembered = [facts for _, facts in MEMORY.findall(text_of(situation.asked))]
    parts = [
        *(f"You remember: {each}" for each in remembered),
        *results,
        f"Today is {exact_date(situation.today)}. The owner's message:\n{situation.message}",
        read_prompt("guided_results" if calls else "guided_no_results"),
        *[read_prompt("guided_forward")] * bool(FORWARD.fullmatch(situation.message)),
    ]
    pictures = situation.asked["content"][:-1] if isinstance(situation.asked["content"], list) else []
    text = "\n\n".join(parts)
    asked = {
        "role": "user",
        "content": [*pictures, {"type": "input_text", "text": text}] if pictures else text,
    }
    instructions = request.instructions.replace(read_prompt("chat"), read_prompt("guided_answering"))
    instructions = re.sub(f"(?m)^{TABLES_HEADING}.*\n?", "", instructions)  # It writes no SQL.
    return instructions, [*_alternating(said), asked]


def _task(situation: Situation) -> str:
    starts = [position for position, item in enumerate(situation.earlier) if item.get("role") == "user"]
    earlier = [
        shorten(f"{item.get('role', 'called')}: {line}".replace("user", "owner", 1), EARLIER_CHARACTERS)
        for item in situation.earlier[starts[-EARLIER_TURNS:][0] if starts else 0 :]
        if (line := _gist_of(item))
    ]
    done = [
        f"{call.name} {call.arguments} gave: {shorten(call.result, RESULT_CHARACTERS)}"
        for call in situation.calls
    ]
    parts = [
        *(["Earlier, and dealt with:", *earlier, ""] if earlier else []),
        f"Message: {shorten(situation.message, MESSAGE_CHARACTERS)}",
        *(
            f"\nAlready done: {arguments}. Now give the message's other request."
            for _, arguments in situation.planned
        ),
        *(["", "Already called for this message:", *done] if done else []),
    ]
    return "\n".join(parts)


def _gist_of(item: Item) -> str:
    return f"{item['name']} {item['arguments']}" if "name" in item else without_system_lines(text_of(item))


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _enforceable(kind: dict[str, Any]) -> dict[str, Any]:
    """Our own schemas for dates and times, as servers take the format `time` to need seconds and a zone."""
    return {"time": _TIME, "date": DAY_SCHEMA}.get(kind.get("format", ""), kind)


def _alternating(messages: list[Item]) -> list[Item]:
    """Many chat templates insist that the two sides take turns, the owner first."""
    joined: list[Item] = []
    for message in messages:
        if joined and joined[-1]["role"] == message["role"]:
            joined[-1] = joined[-1] | {"content": f"{joined[-1]['content']}\n\n{message['content']}"}
        else:
            joined.append(message)
    return joined
