"""Recognises an export by its content, hands it to its format, and keeps the record by which it is undone."""

import json
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from sqlite3 import Row

from services.core import Clock, Database, DaywardError, counted, instant
from services.core.child import Progress, ignore_progress
from services.core.errors import NotAnExport
from services.core.locks import file_lock, is_locked
from services.importing.format import Format, ImportRun, Question, Undoable
from services.importing.ledger import Ledger
from services.importing.upload import Member, open_upload

UNRECORDED = 0
MAX_NAMED_FILES = 3


@dataclass(frozen=True)
class Import:
    number: int | None
    """None if it changed nothing, so that there is nothing to undo."""
    name: str
    report: str
    """Plain text, which may quote the file."""
    at: datetime | None = None
    titles: str = ""
    questions: tuple[Question, ...] = ()

    def for_terminal(self) -> str:
        lines = [self.report]
        for question in self.questions:
            option = f"--answer '{question.key}={'|'.join(question.choices)}'"
            lines.append(f"{question.text} Import it again with {option} (choose one).")
        if self.number:
            lines.append(f"To take it back: dayward imports --undo {self.number}")
        return "\n".join(lines)


class Importer:
    """Its methods block, and one import or undo runs at a time in all processes."""

    def __init__(self, formats: Callable[[], list[Format]], db: Database, clock: Clock) -> None:
        self._formats, self._db, self._clock = formats, db, clock
        self._ledger = Ledger(db)
        self._waiting, self._lock_path = db.path.with_name("imports"), db.path.with_name("import.lock")

    def is_busy(self) -> bool:
        return is_locked(self._lock_path)

    def import_path(
        self,
        path: Path,
        progress: Progress = ignore_progress,
        answers: Mapping[str, str] | None = None,
        agree: Callable[[str], bool] = lambda _: True,
    ) -> str:
        """Import a file, zip or folder for the command line, and say in plain text what was found."""
        with self._lock():
            run = ImportRun(
                self._next_number(), self._clock.today(), progress, answers=answers or {}, agree=agree
            )
            return self._import(path, run).for_terminal()

    def receive(self, path: Path, only: Collection[Path] | None = None) -> Import:
        """Import what was sent or dropped, of a folder `only` these files. Open questions await `answer`."""
        with self._lock():
            return self._import(path, ImportRun(self._next_number(), self._clock.today(), asked=False), only)

    def answer(self, number: int, key: str, choice: str) -> Import:
        """The last open answer has the file read again."""
        with self._lock():
            row = self._row(number)
            answers = json.loads(row["answers"]) | {key: choice}
            questions = json.loads(row["questions"])
            if key not in (question["key"] for question in questions):
                raise DaywardError("That question is closed.")
            if left := [question for question in questions if question["key"] != key]:
                self._update(number, answers=json.dumps(answers), questions=json.dumps(left))
                return self.get(number)
            run = ImportRun(number, self._clock.today(), asked=False, answers=answers)
            return self._import(Path(row["waiting_file"]), run)

    def get(self, number: int) -> Import:
        if number == UNRECORDED and (found := self._unrecorded()):
            return found[0]
        return _import_of(self._row(number))

    def history(self) -> list[Import]:
        """Those that can be undone, the newest first."""
        rows = self._db.all("SELECT * FROM imports WHERE NOT undone ORDER BY id DESC")
        return [*map(_import_of, rows), *self._unrecorded()]

    def undo(self, number: int) -> str:
        """Restore what it changed. Whatever a later import brought too, or the owner has changed, stays."""
        with self._lock():
            name = self.get(number).name
            remarks = self._take_back(number)
            self._update(number, undone=True, answers="{}", questions="[]")
        return " ".join([f"The import of {name} is undone.", *remarks])

    def _import(self, path: Path, run: ImportRun, only: Collection[Path] | None = None) -> Import:
        with open_upload(path, only) as upload:
            found, others = self._recognise(upload)
            if not found:
                titles = "; ".join(kind.title for kind in self._formats())
                raise NotAnExport(f"{path.name} is nothing that I can import. I read: {titles}.")
            run.earlier_answers = self._earlier_answers()
            tables = {table: self._ledger.columns(table) for kind, _ in found for table in kind.tables}
            # Before any change, so that an import that is killed can be undone too.
            is_new = self._db.execute(
                "INSERT OR IGNORE INTO imports (id, at, name, titles, columns) VALUES (?, ?, ?, ?, ?)",
                *(run.number, self._clock.now().timestamp(), path.name.encode(errors="replace").decode()),
                *("; ".join(kind.title for kind, _ in found), json.dumps(tables)),
            ).rowcount
            try:
                with self._ledger.recording(run.number, tables):
                    reports = [kind.run(members, run) for kind, members in found]
            except Exception:
                if is_new:
                    self._take_back(run.number)
                    self._db.execute("DELETE FROM imports WHERE id = ?", run.number)
                raise
        if others:
            names = ", ".join(member.name for member in others[:MAX_NAMED_FILES])
            more = ", …" * (len(others) > MAX_NAMED_FILES)
            run.pass_over(f"{counted(len(others), 'other file', grouped=True)} ({names}{more})")
        return self._finish(path, run, _report(reports, run), may_forget=bool(is_new))

    def _finish(self, path: Path, run: ImportRun, report: str, may_forget: bool) -> Import:
        questions = tuple(run.questions.values())
        waits = bool(questions) and not run.asked
        if may_forget and not (waits or run.changed_elsewhere or self._ledger.has_changes(run.number)):
            self._db.execute("DELETE FROM imports WHERE id = ?", run.number)
            return Import(None, path.name, report, questions=questions)
        kept = self._waiting / str(run.number)
        if not waits:
            shutil.rmtree(kept, ignore_errors=True)
        elif path.is_file() and path.parent != kept:
            kept.mkdir(mode=0o700, parents=True, exist_ok=True)
            path = shutil.copyfile(path, kept / path.name)
        given = {key.casefold() for key in run.answers}
        answers = {
            it.key: choice
            for it, choice in run.settled.items()
            if it.key.casefold() in given and (it.lasting or waits)
        }
        self._update(
            run.number,
            report=report,
            answers=json.dumps(answers),
            questions=json.dumps([asdict(question) for question in questions if waits]),
            waiting_file=str(path) if waits else None,
        )
        return replace(self.get(run.number), questions=questions)

    def _recognise(self, upload: list[Member]) -> tuple[list[tuple[Format, list[Member]]], list[Member]]:
        """Each format with its files, and the files that none reads."""
        for last_resort in (False, True):
            kinds = [kind for kind in self._formats() if kind.last_resort == last_resort]
            members: defaultdict[int | None, list[Member]] = defaultdict(list)
            for member in upload:
                reader = next((place for place, kind in enumerate(kinds) if kind.recognises(member)), None)
                members[reader].append(member)
            if found := [(kind, members[place]) for place, kind in enumerate(kinds) if place in members]:
                return found, members[None]
        return [], upload

    def _take_back(self, number: int) -> list[str]:
        columns = json.loads(self._db.value("SELECT columns FROM imports WHERE id = ?", number) or "{}")
        remarks = [store.undo_import(number) for store in self._stores()]
        if stayed := self._ledger.undo(number, columns):
            remarks.append(f"I left {counted(stayed, 'record')} that had been changed since.")
        for kind in self._formats():
            kind.after_undo()
        shutil.rmtree(self._waiting / str(number), ignore_errors=True)
        return [remark for remark in remarks if remark]

    def _stores(self) -> list[Undoable]:
        return list(dict.fromkeys(store for kind in self._formats() for store in kind.stores))

    def _unrecorded(self) -> list[Import]:
        if not any(store.holds_unrecorded() for store in self._stores()):
            return []
        report = "All conversations from the time before imports were recorded one by one."
        return [Import(UNRECORDED, "Earlier chat exports", report)]

    def _earlier_answers(self) -> dict[str, str]:
        rows = self._db.all("SELECT answers FROM imports WHERE answers != '{}' ORDER BY id")
        return {key: choice for (answers,) in rows for key, choice in json.loads(answers).items()}

    def _row(self, number: int) -> Row:
        if row := self._db.one("SELECT * FROM imports WHERE id = ? AND NOT undone", number):
            return row
        raise DaywardError(f"There is no import {number}, or it has been undone already.")

    def _update(self, number: int, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._db.execute(f"UPDATE imports SET {assignments} WHERE id = ?", *columns.values(), number)

    def _next_number(self) -> int:
        return int(self._db.value("SELECT coalesce(max(id), 0) + 1 FROM imports"))

    def _lock(self) -> AbstractContextManager[None]:
        return file_lock(self._lock_path)


def _report(reports: list[str], run: ImportRun) -> str:
    lines = ["\n\n".join(filter(None, reports))]
    if answers := [f"{it.key} = {choice}" for it, choice in run.settled.items() if it.lasting]:
        lines.append(f"As you answered: {', '.join(answers)}.")
    if run.passed_over:
        lines.append(f"Passed over: {'; '.join(run.passed_over)}.")
    return "\n".join(lines).strip().encode(errors="replace").decode()


def _import_of(row: Row) -> Import:
    report = row["report"] or "It has not come to its end. Import the file again, or undo this part."
    questions = tuple(Question(**question) for question in json.loads(row["questions"]))
    return Import(row["id"], row["name"], report, row["at"] and instant(row["at"]), row["titles"], questions)
