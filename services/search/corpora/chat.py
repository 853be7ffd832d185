"""Every conversation in full, and its summaries."""

from collections.abc import Collection, Iterator
from functools import partial

from services.clock import Clock
from services.history import History
from services.search.corpus import Corpus, Document, Unread
from services.trust import Trust

_OWN_PART = "+own"


def keys_of(ref: int) -> tuple[str, str]:
    """In a turn that read foreign text, the owner's words are a second document, which taints nothing."""
    return str(ref), f"{ref}{_OWN_PART}"


def documents(keys: Collection[str] | None, *, history: History, clock: Clock) -> Iterator[Unread]:
    def read(key: str) -> Document | None:
        if not (exchange := history.exchange(int(key.removesuffix(_OWN_PART)))):
            return None
        if not key.endswith(_OWN_PART):
            return Document(key, exchange.as_text(), day=exchange.day(clock), trust=exchange.trust)
        if exchange.trust is Trust.OWNER or not exchange.owner_words:
            return None
        return Document(key, f"Owner: {exchange.owner_words}", day=exchange.day(clock), trust=Trust.OWNER)

    if keys is None:
        keys = [
            key for ref, trust in history.labels() for key in keys_of(ref)[: 1 + (trust is Trust.FOREIGN)]
        ]
    # A row never changes, so any stamp will do.
    return (Unread(key, "row", partial(read, key)) for key in keys)


CHAT = Corpus(kind="chat", documents=documents)
