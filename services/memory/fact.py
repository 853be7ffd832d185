"""One thing that is known about the owner, and how two wordings are compared."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

from services.core import DaywardError
from services.core.fingerprint import fingerprint
from services.core.matching import statement_key, stems
from services.vault.markup import tidy_text

# Plain aliases, which a JSON schema spells out in place.
Topic = Literal["health", "work", "people", "hobbies", "projects", "finance", "tools", "travel"]
Importance = Literal["core", "normal", "minor"]

# mnemosyne-core's headings, in English and in Polish.
HEADINGS: dict[Topic, tuple[str, str]] = {
    "health": ("Health and Well-being", "Zdrowie i Samopoczucie"),
    "work": ("Work and Productivity", "Praca i Produktywność"),
    "people": ("Relationships and Contacts", "Relacje i Kontakty"),
    "hobbies": ("Hobbies and Interests", "Hobby i Zainteresowania"),
    "projects": ("Personal Projects", "Projekty Osobiste"),
    "finance": ("Finance", "Finanse"),
    "tools": ("Systems and Tools", "Systemy i Narzędzia"),
    "travel": ("Travel", "Podróże"),
}
DEFAULT_TOPIC: Topic = "projects"
MAX_STATEMENT_CHARACTERS = 500
OUTSIDE_TABLES = "a line written by hand"

_PAST = re.compile(
    r"(?i)\W*(superseded|ended|archived|inactive|outdated|obsolete|deprecated|removed|deleted"
    r"|nieaktualn|nieaktywn|zarchiwizowan|archiwaln|usunięt)"
)
_ALLERGY = re.compile(r"(?i)all?[eé]rg|uczul|anaphyla|anafila|intoleran|nietoleran|алл?ерг|过敏|アレルギ")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, kw_only=True)
class Fact:
    """A row of the memory file. The owner may write anything in a cell, so each is kept as text."""

    topic: Topic
    id: str = ""
    statement: str
    category: str = ""
    confidence: str = ""
    first_seen: str = ""
    last_seen: str = ""
    sources: str = ""
    status: str = ""
    notes: str = ""
    importance: str = ""
    own_cells: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    """By column, what stands in those that the owner has added."""
    ref: str = field(default="", compare=False, repr=False)
    """Tells it from every other line of the file that it was read from."""

    @cached_property
    def key(self) -> str:
        return statement_key(self.statement)

    @property
    def handle(self) -> str:
        """For a button: this row, for as long as it reads as it does now."""
        return fingerprint(self.ref, self.dated)

    @cached_property
    def is_current(self) -> bool:
        return not _PAST.match(self.status)

    @cached_property
    def is_core(self) -> bool:
        """mnemosyne-core grades nothing, nor need the owner, and an allergy cannot wait for a grade."""
        is_vital = not self.importance and bool(_ALLERGY.search(self.key))
        return self.is_current and (is_vital or self.importance.casefold() == "core")

    @cached_property
    def stems(self) -> set[str]:
        return stems(self.statement)

    @property
    def until(self) -> str:
        """The day on which it stopped being true, if its status says so."""
        return "" if self.is_current else day_in(self.status)

    @property
    def dated(self) -> str:
        """The statement, worded so that history cannot be taken for the present."""
        if self.is_current:
            return self.statement
        return f"{self.statement} (no longer true{f' since {self.until}' if self.until else ''})"


def new_fact(statement: str, topic: Topic, importance: Importance, day: date, source: str) -> Fact:
    statement = tidy_statement(statement)
    named = f"{topic}|{statement.lower()}".encode(errors="replace")
    return Fact(
        topic=topic,
        id=f"{topic}-{hashlib.sha1(named, usedforsecurity=False).hexdigest()[:8]}",
        statement=statement,
        category=topic,
        first_seen=str(day),
        last_seen=str(day),
        sources=source,
        status="active",
        importance=importance,
    )


def with_refs(facts: Sequence[Fact]) -> Iterator[Fact]:
    """A row is known by its id. Without one of its own, by its cells and its place among rows like it."""
    ids = Counter(fact.id for fact in facts)
    names = [
        (f.id,) if f.id and ids[f.id] == 1 else (f.id, f.topic, f.statement, f.status, f.first_seen, f.notes)
        for f in facts
    ]
    alike, seen = Counter(names), Counter[tuple[str, ...]]()
    for fact, name in zip(facts, names, strict=True):
        seen[name] += 1
        # With their number, so that a deleted row's ref does not pass to its twin.
        yield replace(fact, ref=fingerprint(name, seen[name], alike[name]))


def by_ref(facts: Iterable[Fact]) -> dict[str, Fact]:
    return {fact.ref: fact for fact in facts}


def by_handle(facts: Iterable[Fact], handle: str) -> Fact:
    if fact := next((fact for fact in facts if fact.handle == handle), None):
        return fact
    raise DaywardError("That fact has been changed or deleted since, so nothing was done. Look it up again.")


def tidy_statement(statement: str) -> str:
    if not statement_key(statement).strip("\u200b\u2060\ufeff "):
        raise DaywardError("The fact is empty. Write a short sentence.")
    if len(statement) > MAX_STATEMENT_CHARACTERS:
        raise DaywardError(
            f"A fact may have {MAX_STATEMENT_CHARACTERS} characters. Shorten it, or save a note."
        )
    return tidy_text(statement)


def day_in(cell: str) -> str:
    """The ISO date that the cell holds, or nothing, which sorts before every date."""
    return match[0] if (match := _DATE.search(cell)) else ""


def restates(statement: str, older: str) -> bool:
    """Whether it holds all the words of the older one. A single word in common is not enough.

    Fewer words say less: "Works at Erste" may be true though "Sister works at Erste" was deleted.
    """
    words = stems(older)
    return words <= stems(statement) if len(words) > 1 else statement_key(statement) == statement_key(older)
