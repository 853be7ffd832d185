"""Draws facts from the owner's words, in two steps.

The first step words the facts, and sees nothing but the owner's passages. The second sees the known
facts, and can answer only with numbers. So nothing that was recalled can be written down as new.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from services.core import Database, DaywardError, exact_date
from services.core.matching import stems
from services.memory.edits import most_alike
from services.memory.fact import Fact, Importance, Topic, new_fact
from services.memory.findings import Change, FactFinding, OwnPassage, apply_findings
from services.memory.store import Memory

FINDING = Profile("fact_finding", background=True)
MATCHING = Profile("fact_matching", background=True)
BATCH_CHARACTERS = 16_000
MAX_KNOWN = 300


class Statement(BaseModel, defer_build=True):
    statement: str
    passage: int
    topic: Topic
    importance: Importance = "normal"


class Statements(BaseModel, defer_build=True):
    facts: list[Statement]


class FactDecision(BaseModel, defer_build=True):
    new: int
    change: Literal["add", "same", "update", "remove", "skip"]
    known: int | None = None


class FactDecisions(BaseModel, defer_build=True):
    decisions: list[FactDecision]


class Learner:
    def __init__(self, memory: Memory, db: Database, runner: TurnRunner) -> None:
        self._memory, self._db, self._runner = memory, db, runner

    async def learn(self, turn: Turn, passages: Sequence[OwnPassage]) -> Counter[Change]:
        """Each passage is read once, so that repeating a job costs nothing and rewords nothing."""
        counts: Counter[Change] = Counter()
        unread = [
            passage
            for passage in passages
            if not self._db.one("SELECT 1 FROM memory_passages WHERE digest = ?", passage.digest)
        ]
        for batch in _batches(unread):
            # No tokens are spent while the file cannot take what they would yield.
            await asyncio.to_thread(self._memory.facts, for_model=True)
            if findings := await self._find(turn, batch):
                findings = await self._match(turn, findings)
                counts += await asyncio.to_thread(apply_findings, self._memory, findings)
            self._db.execute_many(
                "INSERT OR IGNORE INTO memory_passages VALUES (?)", [(passage.digest,) for passage in batch]
            )
        return counts

    async def _find(self, turn: Turn, batch: list[OwnPassage]) -> list[FactFinding]:
        numbered = dict(enumerate(batch, 1))
        text = "\n\n".join(
            f"[{n}] {exact_date(passage.day)}\n{passage.text}" for n, passage in numbered.items()
        )
        found = await self._runner.ask_for(FINDING, turn, text, Statements)
        findings = []
        for new in found.facts:
            # What rests on no passage, or is empty or an essay, is no fact.
            with suppress(KeyError, DaywardError):
                said = numbered[new.passage]
                fact = new_fact(new.statement, new.topic, new.importance, said.day, said.source)
                findings.append(FactFinding("add", fact, said))
        return findings

    async def _match(self, turn: Turn, findings: list[FactFinding]) -> list[FactFinding]:
        facts = await asyncio.to_thread(self._memory.facts, for_model=True)
        words = " ".join(f"{finding.fact.statement} {finding.passage.text}" for finding in findings)
        known, deleted = await asyncio.to_thread(self._related, facts, words)
        if not (known or deleted):
            return findings
        parts = {
            "Known facts": [f"{n}. {fact.statement}" for n, fact in known.items()],
            "Deleted by the owner": [f"- {statement}" for statement in deleted],
            "New statements": [f"{n}. {finding.fact.statement}" for n, finding in enumerate(findings, 1)],
        }
        text = "\n\n".join("\n".join([f"{title}:", *lines]) for title, lines in parts.items() if lines)
        answer = await self._runner.ask_for(MATCHING, turn, text, FactDecisions)
        decisions = {decision.new: decision for decision in answer.decisions}
        matched = []
        for number, finding in enumerate(findings, 1):
            if not (decision := decisions.get(number)):
                raise DaywardError("The model left a new fact undecided.")
            if decision.change == "add":
                matched.append(finding)
            elif decision.change != "skip":
                if not (target := known.get(decision.known or 0)):
                    raise DaywardError("The model named a fact that does not exist.")
                matched.append(FactFinding(decision.change, finding.fact, finding.passage, target))
        return matched

    def _related(self, facts: Sequence[Fact], words: str) -> tuple[dict[int, Fact], list[str]]:
        """The known facts by number. A deleted one is shown only beside words that touch on it anyway."""
        current = [fact for fact in facts if fact.is_current]
        if len(current) > MAX_KNOWN:
            current = list(dict.fromkeys([*most_alike(current, words), *current]))[:MAX_KNOWN]
        said = stems(words)
        deleted = [statement for statement in self._memory.deleted(facts) if stems(statement) & said]
        return dict(enumerate(current, 1)), deleted[-MAX_KNOWN:]


def _batches(passages: list[OwnPassage]) -> Iterator[list[OwnPassage]]:
    batch: list[OwnPassage] = []
    for passage in passages:
        if batch and sum(len(other.text) for other in [*batch, passage]) > BATCH_CHARACTERS:
            yield batch
            batch = []
        batch.append(passage)
    if batch:
        yield batch
