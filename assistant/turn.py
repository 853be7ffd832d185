"""One run of the assistant, and what is known about the text in its prompt."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from services.core import Trust, Unavailable


class KeyRefused(Unavailable):
    """The API key was refused. Trying again will not help until the owner has changed it."""


@cache
def read_prompt(name: str) -> str:
    return (Path(__file__).parent / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


@dataclass(frozen=True)
class Profile:
    """A way of using the model."""

    purpose: str
    """Names its prompt file, and its line in /usage."""
    tools: tuple[str, ...] | None = ()
    """The names of the tools that it may call; None allows all."""
    background: bool = False
    """Prefers the cheaper model."""
    max_rounds: int = 1
    output_type: type[BaseModel] | None = None
    replies_in_calls: bool = False
    """An action may bring the reply with it, which ends the turn and saves a model call."""
    opening: str = ""
    closing: str = ""
    """These two stand before and after the prompt file's text."""
    round_cap: Callable[[set[str], int], int] = lambda loaded_tools, max_rounds: max_rounds
    """Asked before each round, as a tool that has just been loaded may need more of them."""

    @property
    def instructions(self) -> str:
        prompt = "\n".join(filter(None, [self.opening, read_prompt(self.purpose), self.closing]))
        if not self.output_type:
            return prompt
        schema = json.dumps(self.output_type.model_json_schema(), ensure_ascii=False, separators=(",", ":"))
        schema = re.sub(r'"title":"[\w ]*",|,"title":"[\w ]*"|,"default":null', "", schema)  # to save tokens
        return f"{prompt}\n\nAnswer with one JSON object that fits this schema, and nothing else:\n{schema}"


@dataclass(frozen=True)
class Failure:
    """An action that was asked for and did not happen."""

    tool: str
    activity: str
    cause: str
    round: int
    subject: frozenset[str]
    """Words of what it was to add. Empty for other calls, and for a malformed one."""


@dataclass
class Turn:
    key: str
    """The same when the turn is replayed, so that its effects are not repeated."""
    at: datetime
    """When the owner sent the message, or the job fell due."""
    by_owner: bool = False
    trust: Trust = Trust.OWNER
    owner_messages: tuple[str, ...] = ()
    """What the owner typed or said in this turn."""
    items_sent: int = 0
    """How many things the owner sent: their own sentences, forwards and files."""
    paths: set[str] = field(default_factory=set)
    """The vault's files whose text is in its prompt."""
    inputs: list[str] = field(default_factory=list)
    """The messages in its prompt, and what the web gave it. Addresses in them were not composed here."""
    loaded_tools: set[str] = field(default_factory=set)
    failures: list[Failure] = field(default_factory=list)
    """The failures that no later call has made good."""
    files_sent: list[str] = field(default_factory=list)
    """Files sent by tools that only read, and so leave no action behind."""
    has_looked_up: bool = False
    show: Callable[[str], None] = lambda draft: None
    """Gets the reply so far, for a live preview."""

    def read(self, trust: Trust) -> None:
        """Text with this label has entered the prompt."""
        self.trust = Trust.of(self.trust, trust)

    def try_again(self, tool: str, round: int, subject: frozenset[str]) -> None:
        """Drop an earlier round's failure if this call is another try at the same thing."""
        for failure in self.failures:
            is_same = failure.tool == tool and (subject & failure.subject or not failure.subject)
            if is_same and failure.round < round:
                self.failures.remove(failure)
                return

    @property
    def label(self) -> Trust:
        """What the turn's writes are labelled: only the owner's own clean turn writes as the owner."""
        return self.trust if self.by_owner else Trust.FOREIGN
