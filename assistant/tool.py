"""What a tool declares. Its function's docstring and positional parameters are what the model sees."""

import inspect
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date, datetime, timedelta
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from pydantic import (
    BaseModel,
    ConfigDict,
    RootModel,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
)

from assistant.own_words import gist
from config import Settings
from services.core import DaywardError, Trust
from services.core.days import Look, day_phrase, read_day, read_ends
from services.core.declared import Declared
from services.core.inbox import Inbox
from services.core.outbox import Buttons, File, Outbox
from services.core.table import Outline
from services.core.tasks import Foreground

if TYPE_CHECKING:
    from assistant.gate import Gate
    from assistant.runner import TurnRunner

MAX_CHOICES = 8
TOOL_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
"""What every provider accepts."""
REPLY = "reply"
"""The argument in which a model gives its answer along with an action."""


class WrongArguments(DaywardError):
    """The arguments do not fit the tool's schema."""


class Effect(Enum):
    """From the mildest to the strictest."""

    READ = auto()
    """Reads local data or searches the web. Always runs."""
    FETCH = auto()
    """Opens its `url`. Unless the turn is clean, needs a tap for an address that the model composed."""
    ADD = auto()
    """Adds something of the owner's. Runs, and carries the turn's label."""
    CHANGE = auto()
    """Changes something of the owner's. Needs a tap unless the turn is the owner's and clean."""
    MESSAGE = auto()
    """Writes to a familiar contact. Goes after a Cancel button if the turn is clean, else needs a tap."""
    OUTWARD = auto()
    """Reaches other people or runs code. Always needs a tap."""


class TurnChannel(Protocol):
    """The channel on which a turn runs. A tool gets it as the keyword-only parameter `channel`."""

    inbox: Inbox
    outbox: Outbox
    foreground: Foreground

    @property
    def gate(self) -> "Gate": ...

    @property
    def runner(self) -> "TurnRunner": ...


@dataclass(frozen=True)
class Action:
    """One call of a tool that has an effect. A tool gets it as the keyword-only parameter `action`."""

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
    buttons: Buttons = ()
    """Under the receipt of a tool that only reads."""
    links: tuple[str, ...] = ()
    """Addresses that came from the web, such as search hits. The turn may fetch them without a tap."""
    paths: tuple[str, ...] = ()
    """The vault's files whose text it holds, so that it can be withdrawn if their folder becomes private."""
    waits: bool = False
    """The gate has not run it, or cannot tell whether it ran."""
    receipt_trust: Trust = Trust.OWNER
    """Foreign if the receipt shows others' text that the model is not given."""
    acted: bool = False
    """This very call had an effect."""


@dataclass(frozen=True)
class Plan:
    """What a call comes to, once code has resolved it."""

    arguments: dict[str, Any]
    """For the tool's `run`, by name. Frozen as JSON, so that a tap approves exactly these."""
    effect: Effect | None = None
    """Counts only if it is stricter than the tool's."""
    card: str | None = None
    """Markdown that tells the owner all that the call will do. By default the arguments are listed."""
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Buttons in place of Approve: each one's label, and the arguments that it adds."""
    question: str = ""
    """What the choices answer. It heads a card that is held for no other reason."""
    can_wait: timedelta | None = None
    """For a card that is not urgent: how long it stays valid. From a job, it also obeys quiet hours."""
    card_trust: Trust = Trust.FOREIGN
    """Owner if `prepare` put nobody else's text into the card."""


@dataclass(frozen=True, eq=False)
class Declaration:
    """A tool as another program describes it. Its `run` takes the arguments as one dict."""

    name: str
    description: str
    schema: dict[str, Any]


def keyword_parameters(function: Callable[..., Any]) -> list[str]:
    """A tool's function may have `turn`, `action` and `channel` as these. They differ with each call."""
    return [name for name, p in inspect.signature(function).parameters.items() if p.kind is p.KEYWORD_ONLY]


def _date_in_words(value: object, info: ValidationInfo) -> object:
    """A model may pass the owner's words on. Where a range is asked for, a period gives its own end."""
    if not (info.context and isinstance(value, str) and day_phrase(value)):
        return value
    try:
        if (end := str(info.field_name).rpartition("_")[2]) in ("from", "to", "until"):
            return read_ends(value, info.context, Look.BOTH_WAYS)[end != "from"]
        return read_day(value, info.context, Look.BOTH_WAYS)
    except DaywardError as error:
        raise ValueError(str(error).removesuffix(".")) from None


def _model_of(function: Callable[..., Any]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    }
    if dates := [name for name, (kind, _) in fields.items() if kind in (date, date | None)]:
        fields["__validators__"] = {"dates": field_validator(*dates, mode="before")(_date_in_words)}
    config = ConfigDict(extra="forbid")
    return create_model(function.__name__, __config__=config, __module__=function.__module__, **fields)


@dataclass(frozen=True)
class Tool(Declared):
    run: Callable[..., Awaitable[Outcome]]
    effect: Effect
    activity: str
    """The title of its approval card, and the words in which a failure is told."""
    _: KW_ONLY
    always_loaded: bool = False
    rare_arguments: tuple[str, ...] = ()
    """For an always-loaded tool: arguments that are shown only once `search_tools` has found it."""
    keywords: str = ""
    """Further words by which `search_tools` finds it."""
    undo: Callable[..., Awaitable[str]] | None = None
    """Takes the outcome's `undo` and returns a line for the owner. It must be safe to repeat."""
    undo_names_it: bool = True
    """Whether that line says what was undone. If not, "scrap that" shows the call's card below it."""
    resumable: bool = False
    """Running the same Action again has no second effect, so one that a kill cut short is finished."""
    text_argument: str | None = None
    """The argument that holds what it adds. Two calls with the same words there are one call."""
    own_words: Callable[..., dict[str, Any] | None] | None = None
    """Takes a tainted turn's arguments, and may take `turn`. If the owner has said it themselves, it
    returns the arguments with nothing that they did not say, and the call runs as in a clean turn."""
    claim: Callable[..., Awaitable[None]] | None = None
    """Takes the outcome's `undo`, and makes what was stored as foreign the owner's."""
    card: dict[str, str] = field(default_factory=dict, compare=False)
    """A card's line for each argument of `run`, with {} for its value. A flag's line shows if it is set."""
    prepare: Callable[..., Awaitable[Plan]] | None = None
    """Runs before the gate decides, changes nothing, and may take `turn`.

    The model then sees its positional parameters, and `run` gets the plan's arguments.
    What it reads stays out of the prompt, unless it raises that in an error.
    """
    declaration: Declaration | None = None
    """In place of the function's name, docstring and parameters. It is foreign text."""
    silent: bool = False
    """Sends no receipt, as it touches only the assistant's own scratch work."""
    skill: str = ""
    """The name of the skill that it belongs to, which is filled in for it."""
    prompt_line: str = ""
    """Stands in every chat prompt while the skill is on."""
    tables: Callable[[], Awaitable[dict[str, Outline]]] | None = None
    """If it takes SQL: the tables. A small model then fills in a form, from which code writes the query."""
    max_rounds: int = 0
    """Once it is loaded, a chat turn may take this many rounds of tool calls."""
    services: Callable[[TurnChannel], dict[str, object]] = lambda channel: {}
    """For one of the owner's: the services that its functions name, which are filled in for it."""

    @property
    def name(self) -> str:
        return self.declaration.name if self.declaration else self.run.__name__

    @property
    def description(self) -> str:
        text = self.declaration.description if self.declaration else self.run.__doc__
        return " ".join((text or "").split())

    @property
    def acts(self) -> bool:
        return self.effect not in (Effect.READ, Effect.FETCH)

    @cached_property
    def takes_reply(self) -> bool:
        """False for an MCP tool or a silent one, whose result the model has to read."""
        own_word = self.declaration or REPLY in self._asked.model_fields
        return self.acts and not self.silent and not own_word

    @cached_property
    def _resolved(self) -> type[BaseModel]:
        return RootModel[dict[str, Any]] if self.declaration else _model_of(self.run)

    @cached_property
    def _asked(self) -> type[BaseModel]:
        return _model_of(self.prepare) if self.prepare else self._resolved

    def schema(self) -> dict[str, Any]:
        """Without titles, defaults and null branches, which cost tokens in every prompt."""
        if self.declaration:
            return self.declaration.schema
        schema = self._asked.model_json_schema()
        del schema["title"], schema["additionalProperties"]
        for parameter in schema["properties"].values():
            branches = [branch for branch in parameter.pop("anyOf", []) if branch != {"type": "null"}]
            parameter.update({"anyOf": branches} if len(branches) > 1 else next(iter(branches), {}))
            parameter.pop("title", None)
            parameter.pop("default", None)
        return schema

    def brief_schema(self) -> dict[str, Any]:
        """For every chat prompt, which says once how dates are written."""
        schema = self.schema()
        for name in self.rare_arguments:
            del schema["properties"][name]
        for parameter in schema["properties"].values():
            parameter.pop("format", None)
            if {"type": "string"} in parameter.get("anyOf", ()):  # The listed words are only examples.
                parameter["type"] = "string"
                del parameter["anyOf"]
        return schema

    def text_of(self, arguments: str) -> str:
        return json.loads(arguments).get(self.text_argument, "")  # type: ignore[no-any-return]

    def identity(self, arguments: str) -> object:
        """Equal for two calls that ask for the same thing. A model that repeats one may vary the tags."""
        if not self.text_argument:
            return arguments
        return json.loads(arguments) | {self.text_argument: gist(self.text_of(arguments)), "tags": None}

    def parse(self, arguments: str, today: date | None = None) -> BaseModel:
        """The arguments as the model gives them. With `today`, a date may be in words."""
        return self._validate(self._asked, arguments, today)

    def thaw(self, frozen: str) -> list[Any]:
        """The positional arguments for `run`, from their stored JSON."""
        return [value for _, value in self._validate(self._resolved, frozen)]

    def _validate(self, model: type[BaseModel], arguments: str, today: date | None = None) -> BaseModel:
        try:
            return model.model_validate_json(arguments or "{}", context=today)
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip() for fault in error.errors()
            )
            raise WrongArguments(f"Wrong arguments for {self.name}: {'; '.join(faults)}.") from None


class Skill(NamedTuple):
    """Tools that a persona switches on or off together."""

    name: str
    tools: Sequence[Tool]
    default: Literal["on", "off", "always"] = "on"
    when: Callable[[Settings], object] | None = None
    """The `when` of all its tools."""
    alias: str = ""
    """Its name in Pulse, by which a persona can switch it too."""
