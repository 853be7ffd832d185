"""What a feature adds to the morning briefing."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from services.core.outbox import File
from services.core.scheduler import NotYet, Occurrence


@dataclass(frozen=True)
class Paragraph:
    text: str = ""
    """Markdown."""
    stub: str | None = None
    """If the text holds other people's words: what the conversation keeps in its place."""
    for_model: str = ""
    """What the model is given of it, beside the life context."""
    picture: Awaitable[File | None] | None = None
    """It is drawn while the model writes."""


type BriefingSection = Callable[[Occurrence], Awaitable[Paragraph | NotYet]]
"""NotYet puts off the whole briefing."""
