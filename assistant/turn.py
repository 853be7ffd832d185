"""One run of the assistant, and what is known about the text in its prompt."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

from services.trust import Trust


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


@dataclass
class Turn:
    key: str
    """The same when the turn is replayed, so that its effects are not repeated."""
    at: datetime
    """When the owner sent the message, or the job fell due."""
    by_owner: bool = False
    trust: Trust = Trust.OWNER
    loaded_tools: set[str] = field(default_factory=set)
    show: Callable[[str], None] = lambda draft: None
    """Gets the reply so far, for a live preview."""

    def read(self, trust: Trust) -> None:
        """Text with this label has entered the prompt."""
        self.trust = Trust.of(self.trust, trust)

    @property
    def label(self) -> Trust:
        """What the turn's writes are labelled: only the owner's own clean turn writes as the owner."""
        return self.trust if self.by_owner else Trust.FOREIGN
