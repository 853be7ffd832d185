"""What the persona, the skills and the features put into a prompt."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

from assistant.skills import Skills
from assistant.turn import Profile, Turn
from config import Settings
from services.core.persona import Personas


class PromptLines(NamedTuple):
    steady: Sequence[str] = ()
    """Lines that seldom change, and so go at the prompt's start, where providers cache them."""
    passing: Sequence[str] = ()
    """For this message alone. They come last and are never stored, so that the next prompt begins alike."""


type PromptSource = Callable[[Turn, str], Awaitable[PromptLines]]
"""Takes the turn and the text of its messages."""


class Pause(Protocol):
    """While one lasts, replies carry its banner. In a hard one, messages are only saved."""

    @property
    def mode(self) -> Literal["soft", "hard"]: ...

    @property
    def banner(self) -> str: ...


@dataclass(frozen=True)
class Prompter:
    settings: Settings
    personas: Personas
    skills: Skills
    sources: Callable[[], Sequence[PromptSource]]

    async def for_chat(self, profile: Profile, turn: Turn, said: str) -> tuple[Profile, list[str]]:
        """The profile with all that is steady, and the passing lines."""
        parts = [await source(turn, said) for source in self.sources()]
        steady = [*self.skills.prompt_lines(), *(line for part in parts for line in part.steady)]
        passing = [self.settings.redact(line) for part in parts for line in part.passing]
        return self.add_persona(profile, steady), passing

    def add_persona(self, profile: Profile, steady: Sequence[str]) -> Profile:
        return replace(
            profile,
            opening=self.settings.redact(self.personas.current().introduction),
            closing=self.settings.redact("\n".join(steady)),
            round_cap=self.skills.round_cap,
        )
