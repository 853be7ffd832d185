"""What a source of searchable text declares, and what a search returns."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date

from services.core.declared import Declared
from services.core.period import Period
from services.core.trust import Trust


@dataclass(frozen=True)
class Document:
    key: str
    """Unique within its kind."""
    text: str
    """Markdown, which the index cuts into passages."""
    path: str = ""
    """The file in the vault that holds it, if any. PRIVATE_FOLDERS is applied to this."""
    day: date | None = None
    trust: Trust = Trust.FOREIGN
    """In a text of the owner's, entries that are labelled foreign stay foreign."""
    names: tuple[str, ...] = ()
    """Its title, aliases and folder, whose words count for every passage."""
    tags: tuple[str, ...] = ()
    audience: str = ""
    """Who besides the owner may be told of it: nobody, or a label such as "room:ID" or "shared"."""


@dataclass(frozen=True)
class LazyDocument:
    """A document that is read only if its stamp has changed."""

    key: str
    """One that ends in a slash stands for a folder that cannot be listed, and for all keys in it."""
    stamp: str
    """Must change with anything in the document, its audience too."""
    read: Callable[[], Document | None]
    """None if it is gone. After a DaywardError the index keeps what it has, and tries again later."""


@dataclass(frozen=True, kw_only=True)
class Corpus(Declared):
    kind: str
    documents: Callable[[Collection[str] | None], Iterable[Document | LazyDocument]]
    """Takes the keys that were given to `Index.changed`, or None for all, and runs in a thread.

    It may offer more than was asked for. What is asked for and not offered leaves the index, so a
    source that cannot be read must raise DaywardError.
    """
    in_vault: bool = False
    """Looked at again whenever a file in the vault changes."""
    wakes_model: bool = True
    """If not, its text is embedded only once something else has had the model loaded."""
    search: "Callable[[str, int, Period | None], list[Hit]] | None" = None
    """For text that is too large for the index. Takes a query, a limit and a Period or None, in a thread.

    Only a search that someone asked for calls it. A hit's score is its `overlap`.
    """
    lines: "Callable[[str, Period | None], Iterable[Hit]] | None" = None
    """With `search`: a hit for every line that holds all of the query's words."""
    apart: bool = False
    """Found only by a search for this kind alone."""


@dataclass(frozen=True)
class Hit:
    key: str
    """Of its document, which may have several passages among the hits."""
    kind: str
    path: str
    text: str
    """The passage as written."""
    score: float
    """Orders the hits of one search, and means nothing between searches."""
    similarity: float | None
    """The cosine between query and passage, or None while only words answer."""
    day: date | None
    trust: Trust
    overlap: float = 0
    """How much of the query's wording the passage holds, from 0 to 1. Rare words weigh more."""
