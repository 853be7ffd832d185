"""Facts drawn from the owner's words in the background, and the rules by which they enter the file."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from services.core import short_hash
from services.memory.edits import Edit
from services.memory.fact import Fact, day_in, restates
from services.memory.store import Memory

type Change = Literal["add", "same", "update", "remove"]

_MAX_PASSAGE_CHARACTERS = 8_000
_GREETING = len("thanks!")


@dataclass(frozen=True)
class OwnPassage:
    """Something that the owner wrote or said."""

    day: date
    source: str
    text: str

    @property
    def digest(self) -> str:
        return short_hash(f"{self.day} {self.text}", 32)


def passages(day: date, source: str, text: str) -> list[OwnPassage]:
    """Paragraph by paragraph, without those too short to state anything."""
    pieces = (
        paragraph[start : start + _MAX_PASSAGE_CHARACTERS].strip()
        for paragraph in re.split(r"\n\s*\n", text)
        for start in range(0, len(paragraph), _MAX_PASSAGE_CHARACTERS)
    )
    return [
        OwnPassage(day, source, piece) for piece in pieces if len(piece.encode(errors="replace")) > _GREETING
    ]


@dataclass(frozen=True)
class FactFinding:
    change: Change
    fact: Fact
    passage: OwnPassage
    target: Fact | None = None
    """The known fact that it repeats, updates or ends, as that was when the model saw it."""


def apply_findings(memory: Memory, findings: Iterable[FactFinding]) -> Counter[Change]:
    """How many of each kind were applied. Whatever would overrule the owner is dropped."""
    counts: Counter[Change] = Counter()

    def apply_all(edit: Edit) -> None:
        deleted = memory.deleted(edit.sheet.facts)
        for finding in sorted(findings, key=lambda finding: finding.passage.day):
            if change := _apply(memory, edit, finding, deleted):
                counts[change] += 1

    memory.edit(apply_all, for_model=True)
    return counts


def _apply(memory: Memory, edit: Edit, finding: FactFinding, deleted: list[str]) -> Change | None:
    fact, day = finding.fact, finding.passage.day
    rows = edit.current((finding.target or fact).statement)
    if not rows:
        # A target that is missing was reworded or deleted while the model was thinking.
        if finding.target or _is_over(edit, finding, deleted):
            return None
        edit.add(fact)
        return "add"
    row = rows[0]
    if finding.change == "same" or (finding.change != "remove" and row.key == fact.key):
        # Only a fact without a grade takes the model's, since a grade may be the owner's.
        edit.confirm(row, replace(fact, importance="") if row.importance else fact)
        return "same"
    if str(day) < day_in(row.last_seen) or str(day) <= memory.written_on(row):
        return None
    if finding.change == "remove":
        edit.retire(row.statement, day)
        return "remove"
    if _is_over(edit, finding, deleted):
        return None
    edit.save(fact, day, row)
    return "update"


def _is_over(edit: Edit, finding: FactFinding, deleted: list[str]) -> bool:
    """Whether it restates a deleted fact, or one that has stopped being true since it was said."""
    day = str(finding.passage.day)
    ended = [
        fact.statement for fact in edit.sheet.facts if not fact.is_current and day <= (fact.until or day)
    ]
    return any(restates(finding.fact.statement, statement) for statement in [*deleted, *ended])


def describe_counts(counts: Counter[Change]) -> str:
    return f"Facts added: {counts['add']}, updated: {counts['update']}, removed: {counts['remove']}."
