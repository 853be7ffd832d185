"""Judges a model by what its tool calls achieve for everyday requests."""

import inspect
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, RootModel

from assistant.tool import Effect, Outcome, Tool
from assistant.transcript import ERROR
from services.core.history import Item
from services.core.yaml_file import read_yaml

REQUESTS = Path(__file__).with_name("everyday_requests.yaml")
# These stay within the made-up data, so they really run, and a call that they refuse does not count.
LOCAL_SKILLS = frozenset(
    {"notes", "context", "semantic_search", "search_tools", "stubs", "undo", "memory", "reminders", "intake"}
    | {"insights", "charts", "experiments", "factors", "export_context", "vault_reading", "vault_writing"}
)


class Request(BaseModel, extra="forbid"):
    say: str
    after: str | None = None
    """A message before it, which is answered but not judged."""
    forwarded: bool = False
    calls: dict[str, dict[str, str]] = {}
    also: list[str] = []


class ScoredCall(NamedTuple):
    name: str
    arguments: dict[str, Any]


def everyday_requests(path: Path = REQUESTS) -> list[Request]:
    return read_yaml(path, RootModel[list[Request]]).root


def without_effect(tool: Tool) -> Tool:
    """The tool as the model sees it, but doing nothing if it could reach beyond this process."""
    if tool.skill in LOCAL_SKILLS:
        return tool

    async def run(*_: object) -> Outcome:
        return Outcome("Done." if tool.acts else "This is a trial with no network, so nothing was found.")

    asked = inspect.signature(tool.prepare or tool.run).parameters.values()
    shown = inspect.Signature([each for each in asked if each.kind is each.POSITIONAL_OR_KEYWORD])
    vars(run).update(__signature__=shown)
    run.__name__, run.__doc__ = tool.name, tool.description
    return replace(tool, run=run, prepare=None, undo=None)


def calls_in(items: list[Item]) -> tuple[list[ScoredCall], list[ScoredCall]]:
    """The calls that were accepted, and those that were refused."""
    refused = {item["call_id"] for item in items if item.get("output", "").startswith(ERROR)}
    calls = {
        i["call_id"]: ScoredCall(i["name"], json.loads(i["arguments"])) for i in items if "arguments" in i
    }
    return [call for key, call in calls.items() if key not in refused], [calls[key] for key in refused]


def faults_of(
    request: Request, calls: list[ScoredCall], refused: list[ScoredCall], tools: dict[str, Tool]
) -> list[str]:
    allowed = {*request.also, *(name for names in request.calls for name in names.split("|"))}
    unasked = [name for name in dict(calls + refused) if name not in allowed]
    faults = [f"called {name} unasked" for name in unasked if tools[name].effect is not Effect.READ]
    for names, patterns in request.calls.items():
        made = [call.arguments for call in calls if call.name in names.split("|")]
        tried = made or [call.arguments for call in refused if call.name in names.split("|")]
        if not tried:
            faults.append(f"did not call {names}")
        elif not any(_fits(arguments, patterns) for arguments in made):
            shown = json.dumps(tried[-1], ensure_ascii=False)
            faults.append(f"called {names} with {shown}{'' if made else ', which was refused'}")
    return faults


def _fits(arguments: dict[str, Any], patterns: dict[str, str]) -> bool:
    return all(re.search(pattern, str(arguments.get(name, "")), re.I) for name, pattern in patterns.items())
