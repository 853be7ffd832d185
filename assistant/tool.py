"""What a tool declares. Its function's docstring and positional parameters are what the model sees."""

import inspect
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from services.errors import DaywardError
from services.outbox import File
from services.plugins import Plugin
from services.trust import Trust


def gist(text: str) -> str:
    """The text without the case, spacing and sentence marks that a model changes as it copies."""
    return re.sub(r"\s|[.,;:!?…](?!\d)", "", text.casefold())


class Effect(Enum):
    READ = auto()
    """Reads local data. Always runs."""
    ADD = auto()
    """Adds something of the owner's. Always runs, and carries the turn's label."""
    CHANGE = auto()
    """Changes something of the owner's. Needs a tap unless the turn is the owner's and clean."""
    OUTWARD = auto()
    """Reaches other people or runs code. Always needs a tap."""


@dataclass(frozen=True)
class Action:
    """One call of a tool that has an effect. A tool gets it by asking for `action`."""

    key: str
    at: datetime
    trust: Trust


@dataclass(frozen=True)
class Outcome:
    text: str
    """For the model."""
    trust: Trust = Trust.OWNER
    receipt: str | None = None
    """For the owner: Markdown that code drew from what really happened."""
    undo: Any = None
    """What the tool's `undo` needs, ready for JSON."""
    file: File | None = None
    """Sent to the owner."""


@dataclass(frozen=True, kw_only=True)
class Tool(Plugin):
    run: Callable[..., Awaitable[Outcome]]
    effect: Effect
    activity: str
    """Shown while it works, and as the title of its approval card."""
    always_loaded: bool = False
    keywords: str = ""
    """Further words by which `search_tools` finds it."""
    undo: Callable[..., Awaitable[str]] | None = None
    """Takes the outcome's `undo` and returns a line for the owner. It must bear repeating."""
    resumable: bool = False
    """Running the same Action again has no second effect, so one that a kill cut short is finished."""
    text_argument: str | None = None
    """The argument that holds what it adds. Two calls with the same words there are one call."""

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join((self.run.__doc__ or "").split())

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in inspect.signature(self.run).parameters.items()
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def schema(self) -> dict[str, Any]:
        """Without titles, defaults and null branches, which cost tokens in every prompt."""
        schema = self._arguments.model_json_schema()
        del schema["title"], schema["additionalProperties"]
        for parameter in schema["properties"].values():
            branches = [branch for branch in parameter.pop("anyOf", []) if branch != {"type": "null"}]
            parameter.update({"anyOf": branches} if len(branches) > 1 else next(iter(branches), {}))
            parameter.pop("title", None)
            parameter.pop("default", None)
        return schema

    def identity(self, arguments: str) -> str:
        return gist(json.loads(arguments)[self.text_argument]) if self.text_argument else arguments

    def parse(self, arguments: str) -> BaseModel:
        try:
            return self._arguments.model_validate_json(arguments or "{}")
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip() for fault in error.errors()
            )
            raise DaywardError(f"Wrong arguments for {self.name}: {'; '.join(faults)}.") from None
