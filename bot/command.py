"""What a command or a button declares. Both work in Telegram and in the terminal."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from services.core.outbox import Message
from services.plugins import Plugin

type Reply = Message | str | None
type Handler = Callable[..., Reply | Awaitable[Reply]]
"""Takes the text after the command, named `_` if it has no use for any, or the button's argument.

A plain function runs exactly once, in one transaction with its reply, and must be quick. An async one
runs beside everything else, and again after a kill. It may ask for `update_key`, which is the same both
times, and for `ask`, which makes it a form.
"""


@runtime_checkable
class Ask(Protocol):
    """Asks the owner. Choices become buttons, and typed text is taken too. A secret is never stored.

    With `file`, the answer may also be a small text file, and is a secret.
    """

    async def __call__(
        self, question: str, choices: Sequence[str] = (), secret: bool = False, file: bool = False
    ) -> str: ...


@dataclass(frozen=True, kw_only=True)
class Command(Plugin):
    name: str
    description: str
    run: Handler
    holds_secret: Callable[[str], bool] | None = None
    """Given the text after the command. If so, the message is erased at once, and is never replayed."""


@dataclass(frozen=True, kw_only=True)
class Tap(Plugin):
    action: str
    run: Handler
    once: bool = False
    """The message loses its buttons when this one has worked."""
