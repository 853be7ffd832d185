"""The conversation imported from mnemosyne-core. Forwards are not marked in it, so it is all foreign."""

from collections.abc import Collection, Iterator
from functools import partial

from services.core import Clock, Database, instant
from services.core.corpus import Corpus, Document, LazyDocument


def mnemosyne_corpus(db: Database, clock: Clock) -> Corpus:
    def documents(keys: Collection[str] | None) -> Iterator[LazyDocument]:
        def read(key: str) -> Document:
            [(at, content, response)] = db.all(
                "SELECT at, content, response FROM earlier_messages WHERE key = ?", key
            )
            return Document(key, f"{content}\n\n{response}".strip(), day=clock.local(instant(at)).date())

        return (
            LazyDocument(key, "row", partial(read, key))
            for (key,) in db.all("SELECT key FROM earlier_messages")
        )

    return Corpus(kind="mnemosyne_chat", documents=documents)
