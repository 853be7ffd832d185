"""What a context source declares, and what it returns."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from services.core import Period
from services.core.day_facts import DayFact
from services.core.declared import Declared
from services.core.trust import Trust


@dataclass(frozen=True, kw_only=True)
class Section:
    """One source's part of the life context: fresh, stale or unavailable."""

    data: dict[str, Any] = field(default_factory=dict)
    """Everything, ready for JSON."""
    render: Callable[[int], str] = lambda budget: ""
    """Markdown of about that many characters at most. Over budget it summarises, and says so."""
    trust: Trust = Trust.OWNER
    for_owner: Callable[[], str] | None = None
    """If `render` gives stubs for others' text: Markdown with that text in full."""
    on_day: Callable[[], Iterable[DayFact]] = tuple
    """What the Day page shows of a period of one day. It may block."""
    paths: tuple[str, ...] = ()
    """The vault's files whose text it holds."""
    stale: str | None = None
    """Why the data may be behind, with its age."""
    unavailable: str | None = None
    """Why there is no data."""

    @property
    def status(self) -> str:
        return "unavailable" if self.unavailable else "stale" if self.stale else "fresh"


@dataclass(frozen=True, kw_only=True)
class ContextSource(Declared):
    name: str
    title: str
    load: Callable[[Period, bool], Awaitable[Section]]
    """The flag is `open_foreign`: without it, others' text is rendered as stubs.

    Raising DaywardError makes the section unavailable, with that cause.
    """


def blocking_source(name: str, title: str, read: Callable[[Period, bool], Section]) -> ContextSource:
    async def load(period: Period, open_foreign: bool) -> Section:
        return await asyncio.to_thread(read, period, open_foreign)

    return ContextSource(name=name, title=title, load=load)
