"""What is known about the owner, for the life context and for search."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict

from services.core import Period, Trust
from services.core.corpus import Corpus, Document
from services.core.section import ContextSource, Section
from services.memory.store import Memory, Withheld
from services.memory.wording import outline

_MAX_CHARACTERS = 2_500


def memory_context(memory: Memory) -> ContextSource:
    async def load(period: Period, open_foreign: bool) -> Section:
        """What is true now, and what was still true when the period began."""
        facts = await asyncio.to_thread(memory.facts, for_model=True)
        held = [fact for fact in facts if fact.is_current or fact.until >= str(period.first)]
        return Section(
            data={"facts": [{k: v for k, v in asdict(fact).items() if k != "own_cells"} for fact in held]},
            render=lambda budget: outline(held, min(budget, _MAX_CHARACTERS)),
        )

    return ContextSource(name="memory", title="Facts about the owner", load=load)


def memory_corpus(memory: Memory) -> Corpus:
    """The memory file: its rows, history included, and the owner's other lines."""

    def documents(keys: Collection[str] | None) -> Collection[Document]:
        with suppress(Withheld):
            facts = memory.findable()
            return [Document(ref, fact.dated, memory.path, trust=Trust.OWNER) for ref, fact in facts.items()]
        return []

    return Corpus(kind="fact", documents=documents, in_vault=True)
