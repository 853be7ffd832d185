"""What a format declares, and what it is given while it runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

from services.core import DaywardError
from services.core.child import Progress, ignore_progress
from services.core.declared import Declared
from services.importing.upload import Member

YES, NO = "yes", "no"


@dataclass(frozen=True)
class Question:
    """Something that the file cannot tell."""

    key: str
    """As in `--answer KEY=CHOICE`."""
    text: str
    choices: Sequence[str]
    lasting: bool = True
    """The answer also holds for later imports, until this one is undone."""


@dataclass
class ImportRun:
    """One import, which may be of several formats."""

    number: int
    today: date
    progress: Progress = ignore_progress
    asked: bool = True
    """False for a file that was merely sent, or dropped into the folder."""
    answers: Mapping[str, str] = field(default_factory=dict)
    earlier_answers: Mapping[str, str] = field(default_factory=dict)
    agree: Callable[[str], bool] | None = None
    """Asks the owner on the spot, where that is possible."""

    questions: dict[str, Question] = field(default_factory=dict)
    """Those left open."""
    settled: dict[Question, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)
    changed_elsewhere: bool = False
    """A format sets it when it changes something outside its `tables`."""

    def ask(self, question: Question) -> str | None:
        """One of its choices. With None, store all that does not depend on it.

        The format is run again, as part of the same import, once the owner has answered.
        """
        known = {**(self.earlier_answers if question.lasting else {}), **self.answers}
        answer = {key.casefold(): value for key, value in known.items()}.get(question.key.casefold())
        if answer is None:
            self.questions[question.key] = question
            return None
        for choice in question.choices:
            if choice.casefold() == answer.casefold():
                self.settled[Question(question.key, "", (), question.lasting)] = choice
                return choice
        raise DaywardError(f"The answer to '{question.key}' must be one of: {', '.join(question.choices)}.")

    def confirm(self, key: str, text: str) -> bool:
        """Whether the owner agrees to what the text announces. It is False until they have."""
        if self.agree and key not in self.answers:
            return self.agree(text)
        return self.ask(Question(key, text, (YES, NO), lasting=False)) == YES

    def pass_over(self, what: str) -> None:
        """For the report, as in "3 naps"."""
        if what not in self.passed_over:
            self.passed_over.append(what)


class Undoable(Protocol):
    """A place outside the main database in which a format stores, by the import's number."""

    def undo_import(self, number: int) -> str:
        """Say what had to stay, if anything. It is called for every import, and again after a kill."""

    def holds_unrecorded(self) -> bool:
        """Whether it has something from before imports had numbers, which import 0 stands for."""


@dataclass(frozen=True, kw_only=True)
class Format(Declared):
    title: str
    """As in "I can import ...", such as "an Apple Health export"."""
    recognises: Callable[[Member], bool]
    """Whether this file is one that the format reads, judged by its `head`. The first format wins it."""
    run: Callable[[list[Member], ImportRun], str]
    """Takes the recognised members, and says in plain text what it read. Blocking.

    Running it twice must change nothing, and its transactions must be small. If it raises, the whole import
    is taken back.
    """
    tables: Sequence[str] = ()
    """Those of the main database that it writes, in its own thread. Undo restores them."""
    stores: Sequence[Undoable] = ()
    after_undo: Callable[[], None] = lambda: None
    last_resort: bool = False
    """It is tried only if no other format recognises anything."""
