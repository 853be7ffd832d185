"""What a command or a button declares. Both work in Telegram and in the terminal."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from services.outbox import Message
from services.plugins import Plugin

type Reply = Message | str | None
type Handler = Callable[..., Reply | Awaitable[Reply]]
"""Takes the text after the command, or the button's argument.

A plain function runs exactly once, in one transaction with its reply, and must be quick. An async one
runs beside everything else, and again after a kill.
"""


@dataclass(frozen=True, kw_only=True)
class Command(Plugin):
    name: str
    description: str
    run: Handler


@dataclass(frozen=True, kw_only=True)
class Tap(Plugin):
    action: str
    run: Handler
    once: bool = False
    """The message loses its buttons when this one has worked."""
