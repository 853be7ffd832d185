"""The changes that can be made to the facts, each recorded so that it can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from services.core import DaywardError
from services.core.matching import share_found, statement_key, stems
from services.memory.fact import Fact, Importance, Topic, day_in, tidy_statement
from services.memory.sheet import Sheet

_KEPT_SOURCES = 5
_MAX_CANDIDATES = 8


class FactStep(NamedTuple):
    """None stands for no row."""

    before: Fact | None
    after: Fact | None


@dataclass
class Edit:
    sheet: Sheet
    steps: list[FactStep]

    def current(self, statement: str) -> list[Fact]:
        return [fact for fact in self.matching(statement) if fact.is_current]

    def matching(self, statement: str) -> list[Fact]:
        """Several if the owner has repeated a row, or something was true twice."""
        key = statement_key(statement)
        return [fact for fact in self.sheet.facts if fact.key == key]

    def named(self, which: Fact | str) -> list[Fact]:
        """That row, or the rows that a list shows with this text. An error suggests the nearest."""
        if isinstance(which, Fact):
            return [which]
        if facts := self._reading(which):
            return facts
        if any(line.key == statement_key(which) for line in self.sheet.prose):
            raise DaywardError("That line is outside the tables of facts, so only the owner can edit it.")
        near = ", ".join(f'"{fact.dated}"' for fact in most_alike(self.sheet.facts, which)[:3])
        raise DaywardError(f'No fact reads "{which}".' + (f" The nearest: {near}." if near else ""))

    def wording_of(self, words: str) -> str:
        """How the one fact that holds all these words reads. History counts only if no other does."""
        if not self._reading(words):
            fitting = self.matching(words) or [
                fact for fact in self.sheet.facts if share_found(words, fact.statement) == 1
            ]
            fitting = [fact for fact in fitting if fact.is_current] or fitting
            statements = list({statement_key(fact.dated): fact.dated for fact in fitting}.values())
            if len(statements) > 1:
                listed = ", ".join(f'"{statement}"' for statement in statements[:_MAX_CANDIDATES])
                raise DaywardError(f'{len(statements)} facts fit "{words}". Name one, such as: {listed}.')
            words = statements[0] if statements else words
        return self.named(words)[0].dated

    def add(self, fact: Fact) -> None:
        taken, base, number = {row.id for row in self.sheet.facts}, fact.id, 0
        while fact.id in taken:
            number += 1
            fact = replace(fact, id=f"{base}-{number}")
        self.take(FactStep(None, fact))

    def confirm(self, fact: Fact, again: Fact) -> None:
        """The owner has said it again. That may raise its importance, and never lowers it."""
        sources = list(dict.fromkeys(filter(None, [*fact.sources.split("; "), again.sources])))
        del sources[1 : 1 - _KEPT_SOURCES]
        seen = again.last_seen if again.last_seen > day_in(fact.last_seen) else fact.last_seen
        importance = "core" if again.importance == "core" else fact.importance
        confirmed = replace(fact, sources="; ".join(sources), last_seen=seen, importance=importance)
        self.take(FactStep(fact, confirmed))

    def retire(self, which: Fact | str, day: date, successor: Fact | None = None) -> None:
        """Keep it as dated history."""
        status = f"{'superseded' if successor else 'ended'} {day}"
        for fact in self.named(which):
            if fact.is_current:
                self.take(FactStep(fact, replace(fact, status=status)))

    def save(self, fact: Fact, day: date, replaces: Fact | None = None) -> None:
        if replaces and replaces.key != fact.key:
            self.retire(replaces.dated, day, fact)
            fact = replace(fact, importance="core") if replaces.is_core else fact
        if known := self.current(fact.statement):
            self.confirm(known[0], fact)
        else:
            self.add(fact)

    def correct(
        self,
        which: Fact | str,
        wording: str | None = None,
        importance: Importance | None = None,
        topic: Topic | None = None,
    ) -> Fact:
        """Mend a mistake, which leaves no history."""
        for fact in self.named(which):
            mended = replace(
                fact,
                statement=tidy_statement(wording) if wording else fact.statement,
                importance=importance or fact.importance,
                topic=topic or fact.topic,
            )
            self.take(FactStep(fact, mended))
        return mended

    def forget(self, which: Fact | str) -> None:
        for fact in self.named(which):
            self.take(FactStep(fact, None))

    def undo(self, steps: list[FactStep]) -> None:
        """Safe to repeat. A row that the owner has since reworded or deleted stays as they left it."""
        for before, after in reversed(steps):
            if after and (row := self._row_like(after)):
                self.take(FactStep(row, before))
            elif before and after and not self._row_like(before):
                raise DaywardError("That fact has been changed since, so it stays. /memory shows it.")
            elif before and not after and not self._is_back(before):
                self.take(FactStep(None, before))

    def take(self, step: FactStep) -> None:
        if step.before == step.after:
            return
        if step.before and step.after:
            self.sheet.change(step.before, step.after)
        elif step.before:
            self.sheet.remove(step.before)
        elif step.after:
            self.sheet.add(step.after)
        self.steps.append(step)

    def _reading(self, words: str) -> list[Fact]:
        key = statement_key(words)
        return [fact for fact in self.sheet.facts if statement_key(fact.dated) == key]

    def _row_like(self, fact: Fact) -> Fact | None:
        """A table may have no column for the id."""
        rows = [r for r in self.matching(fact.statement) if r.status == fact.status and r.id in ("", fact.id)]
        return min(rows, key=lambda row: row != fact, default=None)

    def _is_back(self, fact: Fact) -> bool:
        return bool((row := self._row_like(fact)) and (row.id or row == fact))


def most_alike(facts: Iterable[Fact], text: str) -> list[Fact]:
    """Those that share a word with the text, the one that shares most first."""
    wanted = stems(text)
    return sorted((fact for fact in facts if wanted & fact.stems), key=lambda fact: -len(wanted & fact.stems))
