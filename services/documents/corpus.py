"""The documents that the owner has sent to the bot."""

from collections.abc import Collection, Iterator
from functools import partial

from services.core import Clock
from services.core.corpus import Corpus, Document, LazyDocument
from services.documents.store import Attachment, Attachments


def documents_corpus(attachments: Attachments, clock: Clock) -> Corpus:
    def documents(keys: Collection[str] | None) -> Iterator[LazyDocument]:
        def read(kept: Attachment) -> Document:
            return Document(str(kept.ref), kept.text(), day=clock.local(kept.at).date(), names=(kept.name,))

        for kept in attachments.newest():
            if kept.characters:
                yield LazyDocument(str(kept.ref), str(kept.at), partial(read, kept))

    return Corpus(kind="document", documents=documents)
