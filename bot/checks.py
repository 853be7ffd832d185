"""What a feature gives `dayward doctor` and the Connections page to try."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import KW_ONLY, dataclass

from services.core import DaywardError
from services.core.declared import Declared

type Attempt = Callable[[], Awaitable[str]]
"""Returns what it found, or raises DaywardError with advice. It changes nothing of the owner's."""


@dataclass(frozen=True)
class Check(Declared):
    name: str
    """Goes into reports that are made public, so it holds nothing of the owner's."""
    run: Attempt | None
    """None for what only `doctor --live` tries."""
    seconds: float = 45
    _: KW_ONLY
    live: Attempt | None = None
    """What `doctor --live` tries in place of `run`."""
    label: str = ""
    """What the owner sees in place of the name, where there may be several of its kind."""
    address: str | None = None
    """The server that it needs. After a failure it is dialled, to tell why."""
    state: Callable[[], object] = lambda: None
    """A result holds only for as long as this stays the same."""
    only_warns: bool = False
    """What it finds may be as the owner wants it."""

    @property
    def title(self) -> str:
        return self.label or self.name


class NotDownloaded(DaywardError):
    def __init__(self, model: str) -> None:
        super().__init__(f"{model} was not tried, as it is downloaded only on first use.")


def in_thread(check: Callable[[], str]) -> Attempt:
    """In a thread of its own: one that hangs on a permission dialog must not use up the bot's few."""

    async def run() -> str:
        pool = ThreadPoolExecutor(1)
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, check)
        finally:
            pool.shutdown(wait=False)

    return run
