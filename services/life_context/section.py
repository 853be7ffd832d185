"""What a context source declares, and what it returns."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from services.errors import DaywardError
from services.plugins import Plugin
from services.trust import Trust


@dataclass(frozen=True)
class Period:
    """A range of days, both ends included."""

    first: date
    last: date

    def __post_init__(self) -> None:
        if self.first > self.last:
            raise DaywardError(f"The range starts on {self.first}, after its end on {self.last}.")
        if self.first.year < 1900 or self.last.year > 2200:
            raise DaywardError("Dates must lie between the years 1900 and 2200.")

    @classmethod
    def ending(cls, last: date, days: int) -> "Period":
        return cls(date.fromordinal(max(1, last.toordinal() - days + 1)), last)

    def days(self) -> list[date]:
        return [self.first + timedelta(days=offset) for offset in range((self.last - self.first).days + 1)]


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
class Source(Plugin):
    name: str
    title: str
    load: Callable[..., Awaitable[Section]]
    """Takes the Period, and may ask for `open_foreign`: without it, others' text is rendered as stubs.

    Raising DaywardError makes the section unavailable, with that cause.
    """
