"""Judges a model by the tools that it calls for everyday requests."""

import json
import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, RootModel

from assistant.gate import Gate
from assistant.tool import Effect, Outcome
from assistant.turn import Turn
from services.yaml_file import read_yaml

REQUESTS = Path(__file__).with_name("everyday_requests.yaml")
# These only read the made-up data. All others are noted and not run, so nothing leaves or changes.
RUN_FOR_REAL = (
    "search_tools",
    "fetch_context",
    "semantic_search",
    "list_facts",
    "search_facts",
    "list_reminders",
    "list_factors",
)


class Request(BaseModel, extra="forbid"):
    say: str
    forwarded: bool = False
    calls: dict[str, dict[str, str]] = {}
    also: list[str] = []


def everyday_requests() -> list[Request]:
    return read_yaml(REQUESTS, RootModel[list[Request]]).root


class Rehearsal:
    """Takes the place of the gate's `call`."""

    def __init__(self, gate: Gate) -> None:
        self._tools = gate.tools
        self._call: Callable[[Turn, str, str], Awaitable[Outcome]] = gate.call
        self.calls: list[tuple[str, dict[str, Any]]] = []
        self.unanswered = False

    async def call(self, turn: Turn, name: str, arguments: str, *, again: bool = False) -> Outcome:
        if again:  # Only code asks again: it saves a message that got no answer as a note.
            self.unanswered = True
            return Outcome("Done.")
        self.calls.append((name, json.loads(arguments)))
        return await self._call(turn, name, arguments) if name in RUN_FOR_REAL else Outcome("Done.")

    def faults(self, request: Request) -> list[str]:
        allowed = {*request.also, *(name for names in request.calls for name in names.split("|"))}
        faults = [
            f"called {name} unasked"
            for name in dict(self.calls)
            if name not in allowed and self._tools[name].effect is not Effect.READ
        ]
        for names, patterns in request.calls.items():
            made = [arguments for name, arguments in self.calls if name in names.split("|")]
            if not made:
                faults.append(f"did not call {names}")
            elif not any(_fits(arguments, patterns) for arguments in made):
                faults.append(f"called {names} with {json.dumps(made[-1], ensure_ascii=False)}")
        return faults


def _fits(arguments: dict[str, Any], patterns: dict[str, str]) -> bool:
    return all(re.search(pattern, str(arguments.get(name, "")), re.I) for name, pattern in patterns.items())
