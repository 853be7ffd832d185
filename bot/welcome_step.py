"""What a feature shows in /start."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from services.core.outbox import Button


@dataclass(frozen=True)
class WelcomeLine:
    text: str
    """Markdown."""
    _: KW_ONLY
    is_done: bool = False
    buttons: Sequence[Button] = ()


@dataclass(frozen=True)
class WelcomeStep:
    title: str
    read: Callable[[], WelcomeLine | None]
    """It may block, but asks no server."""
    is_goal: bool = False
    """What the other steps lead to. It stands apart, below them."""
