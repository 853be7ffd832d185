"""Every conversation in full, and its summaries."""

from collections.abc import Collection, Iterator
from functools import partial

from services.core import Clock, Trust
from services.core.corpus import Corpus, Document, LazyDocument
from services.core.history import History

OWN_PART = "+own"


def keys_of(ref: int) -> tuple[str, str]:
    """In a turn that read foreign text, the owner's words are a second document, which taints nothing."""
    return str(ref), f"{ref}{OWN_PART}"


def chat_corpus(history: History, clock: Clock) -> Corpus:
    def documents(keys: Collection[str] | None) -> Iterator[LazyDocument]:
        def read(ref: int, key: str) -> Document | None:
            if not (exchange := history.exchange(ref)):
                return None
            if key.endswith(OWN_PART):
                text = exchange.owner_words and f"Owner: {exchange.owner_words}"
                return Document(key, text, day=exchange.day(clock), trust=Trust.OWNER)
            return Document(key, exchange.as_text(), day=exchange.day(clock), trust=exchange.trust)

        first = min((int(key.removesuffix(OWN_PART)) for key in keys or ()), default=0)
        for ref, trust, withheld in history.labels(first):
            for key in keys_of(ref) if trust is Trust.FOREIGN and not withheld else keys_of(ref)[:1]:
                yield LazyDocument(key, "withheld" if withheld else "row", partial(read, ref, key))

    return Corpus(kind="chat", documents=documents, wakes_model=False)
