"""The memory file: its rows, history included, and the owner's other lines."""

from collections.abc import Collection
from contextlib import suppress

from services.core import Trust
from services.core.corpus import Corpus, Document
from services.memory.store import Memory, Withheld


def memory_corpus(memory: Memory) -> Corpus:
    def documents(keys: Collection[str] | None) -> Collection[Document]:
        with suppress(Withheld):
            facts = memory.findable()
            return [Document(ref, fact.dated, memory.path, trust=Trust.OWNER) for ref, fact in facts.items()]
        return []

    return Corpus(kind="fact", documents=documents, in_vault=True)
