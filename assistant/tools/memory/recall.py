"""What the assistant is reminded of with each message. No model is asked, and no foreign text is shown."""

import asyncio
import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from assistant.prompting import PromptLines
from assistant.turn import Turn
from config import Settings
from services.core import DaywardError, Trust, explain, shorten
from services.core.corpus import Hit
from services.core.matching import stems
from services.core.usage import estimate_tokens
from services.memory.fact import Fact, by_ref
from services.memory.store import Memory, Withheld
from services.search.index import Index

log = logging.getLogger(__name__)

CORE_TOKENS, FACT_TOKENS, RELEVANT_TOKENS = 120, 150, 400
"""Passages get whatever facts leave of RELEVANT_TOKENS."""
MAX_PARAGRAPHS = 4
MIN_PARAGRAPH_BYTES = 6
""""hi" and "ok" are about nothing."""
_STEERING_WORDS = """
about actually add again ahead all also and back but can cancel change could delete did does don done
earlier evening fine for from good great hello hey hour hours how instead last later let make mean meant
mind minutes morning move never next night nope not now okay one please push put remove right same scrap
send set shift skip sorry stop sure than thank thanks that the them then these this those time today
tomorrow tonight too try undo wait week what when why would yeah yep yes yesterday you monday tuesday
wednesday thursday friday saturday sunday ändere auf bitte danke das doch heute lieber lösch lösche mach
morgen nein uhr verschieb verschiebe cofnij dzięki dziękuję dziś jednak jutro nie proszę przenieś przesuń
tak usuń zmień bórralo cámbialo eso gracias hoy las mañana mejor muévelo sí annule demain déplace merci non
oui plutôt ça
"""
STEERING = frozenset(_STEERING_WORDS.split())
"""A message of only these, such as "move it to 6", is about the last few turns and nothing else."""
PASSAGE_CHARACTERS = 300
MAX_STUBS = 3
TIMEOUT_SECONDS = 1
FACT_COSINE, PASSAGE_COSINE, PASSAGE_OVERLAP = 0.35, 0.6, 0.5
WORD_SCORE, MIN_SCORE = 0.3, 0.05
"""A shared word's score is split among the facts that hold it, so a common word counts for nothing."""


class Recall:
    def __init__(self, memory: Memory, index: Index, settings: Settings) -> None:
        self._memory, self._index, self._settings = memory, index, settings

    async def prompt_lines(self, turn: Turn, message: str) -> PromptLines:
        """A slow or broken vault or index costs only the lines that were still to come."""
        turn.paths.add(f"{self._settings.memory_folder}/*")
        known: list[str] = []
        lines: list[str] = []
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                facts = await self._facts(lines)
                core = _within(CORE_TOKENS, (fact.statement for fact in _always(facts)))
                known += _line("Known about the owner", core)
            if paragraphs := _paragraphs(message):
                await self._index.wait_for_model()
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    others = by_ref(fact for fact in facts if fact.statement not in core)
                    lines += await self._relevant(paragraphs, others, turn.paths)
        except Exception as error:
            log.warning(
                "Recall is incomplete: %s", "too slow" if type(error) is TimeoutError else explain(error)
            )
        return PromptLines(known, lines)

    async def _facts(self, lines: list[str]) -> Sequence[Fact]:
        try:
            return list((await asyncio.to_thread(self._memory.findable)).values())
        except Withheld:
            return ()
        except DaywardError:
            lines.append("[The saved facts cannot be read right now.]")
            return ()

    async def _relevant(self, paragraphs: list[str], facts: dict[str, Fact], paths: set[str]) -> list[str]:
        # Facts are searched apart, lest notes crowd them out. Old chat, mostly questions, is not recalled.
        found_facts, found_hits = await asyncio.gather(
            asyncio.gather(*(self._facts_about(paragraph, facts) for paragraph in paragraphs)),
            asyncio.gather(*(self._passages_about(paragraph) for paragraph in paragraphs)),
        )
        statements, hits = (fact.dated for fact in _in_turns(found_facts)), _in_turns(found_hits)
        paths.update(hit.path for hit in hits if hit.path and hit.trust is Trust.OWNER)
        # Of a line that is written again and again, one will do.
        distinct: dict[str, Hit] = {}
        for hit in hits:
            if hit.trust is Trust.OWNER:
                distinct.setdefault(hit.text, hit)
        own = (f"{_stub(hit)}: {shorten(text, PASSAGE_CHARACTERS)}" for text, hit in distinct.items())
        stubs = list(dict.fromkeys(_stub(hit) for hit in hits if hit.trust is Trust.FOREIGN))
        kept = _within(FACT_TOKENS, statements)
        room = RELEVANT_TOKENS - sum(map(estimate_tokens, kept))
        return [
            *_line("Perhaps relevant facts", kept),
            *(line for text in _within(room, own) for line in _line("Perhaps relevant", [text])),
            *_line("Perhaps relevant, and semantic_search can read it", stubs[:MAX_STUBS]),
        ]

    async def _facts_about(self, paragraph: str, facts: dict[str, Fact]) -> list[Fact]:
        """A fact is short and costly to miss, so one telling word in common is enough."""
        said = stems(paragraph)
        holders = Counter(stem for fact in facts.values() for stem in fact.stems & said)
        telling = {stem for stem, count in holders.items() if count == 1 or len(stem.encode()) > 3}
        scores = {
            ref: sum(WORD_SCORE / holders[s] for s in fact.stems & telling) for ref, fact in facts.items()
        }
        if facts and self._index.model and self._index.model.loaded:
            for hit in await self._index.search(paragraph, 40, kinds={"fact"}):
                # The file has the last word, as the index may be a moment behind it.
                if hit.key in facts and (cosine := hit.similarity or 0) >= FACT_COSINE:
                    scores[hit.key] += cosine
        return [
            facts[ref] for ref in sorted(scores, key=lambda ref: -scores[ref]) if scores[ref] >= MIN_SCORE
        ]

    async def _passages_about(self, paragraph: str) -> list[Hit]:
        hits = await self._index.search(paragraph, 8, kinds=self._index.corpora.keys() - {"fact", "chat"})
        return [h for h in hits if h.overlap >= PASSAGE_OVERLAP or (h.similarity or 0) >= PASSAGE_COSINE]


def _always(facts: Sequence[Fact]) -> list[Fact]:
    """Facts for every prompt: core ones, then ungraded health facts, as any of those may be vital."""
    ungraded = [fact for fact in facts if fact.topic == "health" and fact.is_current and not fact.importance]
    return [fact for fact in facts if fact.is_core] + ungraded


def _in_turns[T](rankings: list[list[T]]) -> list[T]:
    """Interleaved, so that each paragraph's best hit comes before any paragraph's second."""
    return [item for rank in zip_longest(*rankings) for item in rank if item is not None]


def _paragraphs(message: str) -> list[str]:
    """Neighbours are joined when there are too many."""
    parts = [
        part
        for part in message.splitlines()
        if len(part.strip().encode(errors="replace")) >= MIN_PARAGRAPH_BYTES and _has_a_subject(part)
    ]
    size = -(-len(parts) // MAX_PARAGRAPHS) or 1
    return ["\n".join(parts[start : start + size]) for start in range(0, len(parts), size)]


def _has_a_subject(paragraph: str) -> bool:
    words = re.findall(r"[^\W\d_]+", paragraph.casefold())
    return any(len(word.encode()) > 2 and word not in STEERING for word in words)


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
    """Only its kind and day, as even a file's name may be someone else's text."""
    return f"a {hit.kind}" + (f" of {hit.day}" if hit.day else "")
