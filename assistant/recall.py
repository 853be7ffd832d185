"""What the assistant is reminded of with each message. No model is asked, and no foreign text is shown."""

import asyncio
import logging
import re
from collections.abc import Iterable, Sequence

from services.errors import DaywardError, explain
from services.memory.fact import Fact, by_ref
from services.memory.store import Memory, Withheld
from services.search.corpus import Hit
from services.search.index import Index
from services.trust import Trust
from services.usage import estimate_tokens

log = logging.getLogger(__name__)

CORE_TOKENS, FACT_TOKENS, PASSAGE_TOKENS = 150, 150, 250
MOST_PARAGRAPHS = 4
SHORTEST_PARAGRAPH = 6
"""In bytes. "hi" and "ok" are about nothing."""
PASSAGE_CHARACTERS = 300
MOST_STUBS = 3
PATIENCE_SECONDS = 1
# The least overlap of words, or else the least cosine. A fact is short, and costly to miss.
FACT_BAR, PASSAGE_BAR = (0.15, 0.35), (0.5, 0.6)


class Recall:
    def __init__(self, memory: Memory, index: Index) -> None:
        self._memory, self._index = memory, index

    async def lines(self, message: str) -> list[str]:
        """A slow or broken vault or index costs only the lines that were still to come."""
        lines: list[str] = []
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                facts = await self._facts(lines)
                core = _within(CORE_TOKENS, (fact.statement for fact in facts if fact.is_core))
                lines += _line("Known about the owner", core)
                if paragraphs := _paragraphs(message):
                    others = by_ref(fact for fact in facts if fact.statement not in core)
                    lines += await self._relevant(paragraphs, others)
        except Exception as error:
            log.warning(
                "Recall is incomplete: %s", "too slow" if type(error) is TimeoutError else explain(error)
            )
        return lines

    async def _facts(self, lines: list[str]) -> Sequence[Fact]:
        try:
            return await asyncio.to_thread(self._memory.facts, for_model=True)
        except Withheld:
            return ()
        except DaywardError:
            lines.append("[The saved facts cannot be read right now.]")
            return ()

    async def _relevant(self, paragraphs: list[str], facts: dict[str, Fact]) -> list[str]:
        # Facts are searched apart, lest notes crowd them out. Old chat, mostly questions, is not recalled.
        await self._index.refresh("fact")
        fact_hits, hits = await asyncio.gather(
            self._search(paragraphs if facts else [], {"fact"}, FACT_BAR),
            self._search(paragraphs, self._index.corpora.keys() - {"fact", "chat"}, PASSAGE_BAR),
        )
        # The file has the last word, as the index may be a moment behind it.
        statements = (facts[hit.key].dated for hit in fact_hits if hit.key in facts)
        own = (f"{_stub(hit)}: {_clipped(hit.text)}" for hit in hits if hit.trust is Trust.OWNER)
        stubs = list(dict.fromkeys(_stub(hit) for hit in hits if hit.trust is Trust.FOREIGN))
        return [
            *_line("Perhaps relevant facts", _within(FACT_TOKENS, statements)),
            *(line for text in _within(PASSAGE_TOKENS, own) for line in _line("Perhaps relevant", [text])),
            *_line("Perhaps relevant, and semantic_search can read it", stubs[:MOST_STUBS]),
        ]

    async def _search(self, paragraphs: list[str], kinds: set[str], bar: tuple[float, float]) -> list[Hit]:
        """Each paragraph's best hit comes before any paragraph's second."""
        results = await asyncio.gather(*(self._index.search(text, 8, kinds=kinds) for text in paragraphs))
        good = [
            [hit for hit in hits if hit.overlap >= bar[0] or (hit.similarity or 0) >= bar[1]]
            for hits in results
        ]
        ranked = [(rank, hit) for hits in good for rank, hit in enumerate(hits)]
        return [hit for _, hit in sorted(ranked, key=lambda pair: pair[0])]


def _paragraphs(message: str) -> list[str]:
    """Neighbours are joined when there are too many."""
    parts = [
        part
        for part in message.splitlines()
        if len(part.strip().encode(errors="replace")) >= SHORTEST_PARAGRAPH
    ]
    size = -(-len(parts) // MOST_PARAGRAPHS) or 1
    return ["\n".join(parts[start : start + size]) for start in range(0, len(parts), size)]


def _within(tokens: int, texts: Iterable[str]) -> list[str]:
    kept = []
    for text in dict.fromkeys(texts):
        if (cost := estimate_tokens(text)) <= tokens:
            tokens -= cost
            kept.append(text)
    return kept


def _line(title: str, texts: list[str]) -> list[str]:
    return [re.sub(r"\s+", " ", f"[{title}: {' | '.join(texts)}]")] if texts else []


def _stub(hit: Hit) -> str:
    """In code's words alone: even a file's name may be someone else's."""
    return f"a {hit.kind}" + (f" of {hit.day}" if hit.day else "")


def _clipped(text: str) -> str:
    return text if len(text) <= PASSAGE_CHARACTERS else f"{text[:PASSAGE_CHARACTERS]}…"
