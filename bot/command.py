"""What a command or a button declares. Each is written once, for every channel."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

from services.core.declared import Declared
from services.core.outbox import Message

if TYPE_CHECKING:
    from bot.channel import Channel

type Reply = Message | str | None
type Handler = Callable[[Invocation], Reply | Awaitable[Reply]]
"""A plain function runs exactly once, in one transaction with its reply, and must be quick. An async one
runs beside everything else, and again after a kill."""


class Ask(Protocol):
    """Asks the owner. Choices become buttons, and typed text is taken too. A secret is never stored.

    With `file`, the answer may also be a small text file, and is a secret.
    """

    async def __call__(
        self, question: str, choices: Sequence[str] = (), secret: bool = False, file: bool = False
    ) -> str: ...


async def _cannot_ask(*_: object, **__: object) -> str:
    raise RuntimeError("Declare the command with asks=True.")


@dataclass(frozen=True)
class Invocation:
    """One use of a command or a button."""

    text: str
    """What follows the command, or the button's argument."""
    channel: "Channel"
    inbox_id: int
    ask: Ask = _cannot_ask

    @property
    def key(self) -> str:
        """The same when it is run again after a kill."""
        return f"update:{self.inbox_id}"

    @property
    def sent_at(self) -> datetime:
        """When the owner sent it, which after downtime is not now."""
        received = self.channel.inbox.get(self.inbox_id)
        assert received
        return received.sent_at


class Purpose(StrEnum):
    """The headings of /help, in order."""

    LOGGING = "Log your day"
    PLANNING = "Plan"
    FINDINGS = "Find out and look back"
    NOTES = "Notes and memory"
    SOURCES = "Connect your data"
    CHAT = "This chat"
    AUTOMATION = "Work and automation"
    UPKEEP = "Settings and upkeep"
    OTHER = "More"


@dataclass(frozen=True)
class Command(Declared):
    name: str
    description: str
    run: Handler
    _: KW_ONLY
    purpose: Purpose | None = None
    """Only where it differs from its feature's."""
    in_menu: bool = False
    """Telegram's menu is for the dozen commands of daily use."""
    skill: str = ""
    """/help leaves it out while this skill is off."""
    takes_text: bool = False
    takes_file: bool = False
    """It asks for a secret file, which may also come with the command as its caption."""
    asks: bool = False
    """It is a form, and may use `Invocation.ask`."""
    holds_secret: Callable[[str], bool] | None = None
    """Whether the text after the command is secret. Then the message is erased and never replayed."""


@dataclass(frozen=True)
class Tap(Declared):
    action: str
    run: Handler
    _: KW_ONLY
    asks: bool = False
    once: bool = False
    """The message loses its buttons when this one has worked."""
