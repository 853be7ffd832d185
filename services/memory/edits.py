"""The changes that can be made to the facts, each recorded so that it can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from services.errors import DaywardError
from services.matching import share_found
from services.memory.fact import Fact, Importance, Topic, day_in, statement_key, stems, tidy_statement
from services.memory.sheet import Sheet

_KEPT_SOURCES = 5
_MAX_CANDIDATES = 8


class Step(NamedTuple):
    """None stands for no row."""

    before: Fact | None
    after: Fact | None


@dataclass
class Edit:
    sheet: Sheet
    steps: list[Step]

    def current(self, statement: str) -> list[Fact]:
        return [fact for fact in self.matching(statement) if fact.is_current]

    def matching(self, statement: str) -> list[Fact]:
        """Several if the owner has repeated a row, or something was true twice."""
        key = statement_key(statement)
        return [fact for fact in self.sheet.facts if fact.key == key]

    def named(self, statement: str) -> list[Fact]:
        """As `matching`, current rows first; or an error that offers the nearest wordings."""
        if facts := self.matching(statement):
            return sorted(facts, key=lambda fact: not fact.is_current)
        if any(line.key == statement_key(statement) for line in self.sheet.prose):
            raise DaywardError("That line is outside the tables of facts, so only the owner can edit it.")
        near = ", ".join(f'"{fact.statement}"' for fact in most_alike(self.sheet.facts, statement)[:3])
        raise DaywardError(f'No fact reads "{statement}".' + (f" The nearest: {near}." if near else ""))

    def wording_of(self, words: str) -> str:
        """The statement of the one fact that holds all these words. History counts only if no other does."""
        if not self.matching(words):
            fitting = [fact for fact in self.sheet.facts if share_found(words, fact.statement) == 1]
            fitting = [fact for fact in fitting if fact.is_current] or fitting
            statements = list({fact.key: fact.statement for fact in fitting}.values())
            if len(statements) > 1:
                listed = ", ".join(f'"{statement}"' for statement in statements[:_MAX_CANDIDATES])
                raise DaywardError(f'{len(statements)} facts fit "{words}". Name one, such as: {listed}.')
            words = statements[0] if statements else words
        return self.named(words)[0].statement

    def add(self, fact: Fact) -> None:
        taken, base, number = {row.id for row in self.sheet.facts}, fact.id, 0
        while fact.id in taken:
            number += 1
            fact = replace(fact, id=f"{base}-{number}")
        self.take(Step(None, fact))

    def confirm(self, fact: Fact, again: Fact) -> None:
        """The owner has said it again. That may raise its importance, and never lowers it."""
        sources = list(dict.fromkeys(filter(None, [*fact.sources.split("; "), again.sources])))
        del sources[1 : 1 - _KEPT_SOURCES]
        seen = again.last_seen if again.last_seen > day_in(fact.last_seen) else fact.last_seen
        importance = "core" if again.importance == "core" else fact.importance
        self.take(
            Step(fact, replace(fact, sources="; ".join(sources), last_seen=seen, importance=importance))
        )

    def retire(self, statement: str, day: date, successor: Fact | None = None) -> None:
        """Keep it as dated history."""
        for fact in self.current(statement):
            self.take(Step(fact, replace(fact, status=f"{'superseded' if successor else 'ended'} {day}")))

    def save(self, fact: Fact, day: date, replaces: Fact | None = None) -> None:
        if replaces and replaces.key != fact.key:
            self.retire(replaces.statement, day, fact)
            fact = replace(fact, importance="core") if replaces.is_core else fact
        if known := self.current(fact.statement):
            self.confirm(known[0], fact)
        else:
            self.add(fact)

    def correct(
        self,
        statement: str,
        wording: str | None = None,
        importance: Importance | None = None,
        topic: Topic | None = None,
    ) -> Fact:
        """Mend a mistake, which leaves no history."""
        fact = self.named(statement)[0]
        mended = replace(
            fact,
            statement=tidy_statement(wording) if wording else fact.statement,
            importance=importance or fact.importance,
            topic=topic or fact.topic,
        )
        self.take(Step(fact, mended))
        return mended

    def forget(self, statement: str) -> None:
        for fact in self.named(statement):
            self.take(Step(fact, None))

    def undo(self, steps: list[Step]) -> None:
        """Bears repeating. A row that the owner has since reworded or deleted stays as they left it."""
        for before, after in reversed(steps):
            if after and (row := self._row_like(after)):
                self.take(Step(row, before))
            elif before and not self._row_like(before):
                if after:
                    raise DaywardError("That fact has been changed since, so it stays. /memory shows it.")
                self.take(Step(None, before))

    def take(self, step: Step) -> None:
        if step.before == step.after:
            return
        if step.before and step.after:
            self.sheet.change(step.before, step.after)
        elif step.before:
            self.sheet.remove(step.before)
        elif step.after:
            self.sheet.add(step.after)
        self.steps.append(step)

    def _row_like(self, fact: Fact) -> Fact | None:
        return next((row for row in self.matching(fact.statement) if row.status == fact.status), None)


def most_alike(facts: Iterable[Fact], text: str) -> list[Fact]:
    """Those that share a word with the text, the one that shares most first."""
    wanted = stems(text)
    shared = {fact: len(wanted & fact.stems) for fact in facts}
    return sorted((fact for fact in shared if shared[fact]), key=lambda fact: -shared[fact])
