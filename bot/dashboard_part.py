"""What a feature adds to the dashboard."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from fastapi import APIRouter


class Insert(NamedTuple):
    """A template that another page shows at its `{{ inserts }}`."""

    page: str
    template: str
    values: Callable[[], Mapping[str, object]]


class CardState(NamedTuple):
    about: object
    outcome: str | None
    """None while it waits."""
    tone: str = ""
    """The outcome's style: "good", "busy", "warn", "bad", or none."""


class CardKind(NamedTuple):
    """Cards on the Waiting page, each known by a ref. The template NAME.html draws one."""

    name: str
    waiting: Callable[[], list[str]]
    under_way: Callable[[], list[str]]
    """Those that need no answer, but have not ended."""
    find: Callable[[str], CardState | None]


class FeedItem(NamedTuple):
    title: str
    text: str = ""
    failed: bool = False


@dataclass(frozen=True)
class DashboardPart:
    templates: Path
    routers: "Sequence[APIRouter]" = ()
    links: Mapping[str, str] = field(default_factory=dict)
    """For the navigation: each page's name, and its icon as an SVG path."""
    inserts: Sequence[Insert] = ()
    cards: Sequence[CardKind] = ()
    feed: Mapping[str, Callable[[dict[str, Any]], FeedItem]] = field(default_factory=dict)
    """The wording of its events in the feed, by their kind."""
    static: Path | None = None
    """A folder in the feature's package. Every page loads its .css and .js files, after the dashboard's."""
