"""What the finder knows of a large vault, on disk, so that a start need not read every note again."""

import json
from contextlib import suppress
from datetime import date
from importlib.metadata import version
from pathlib import Path

from services.core import Trust
from services.tasks.task import Spot, Task

type Stamps = dict[str, int]
type TasksByNote = dict[str, tuple[date | None, list[tuple[Task, bool]]]]


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def load_snapshot(file: Path, rules: str) -> tuple[Stamps, TasksByNote]:
    """Nothing if it is missing or damaged, or was made under other rules or by another release."""
    with suppress(OSError, ValueError, TypeError):
        made_by, stamps, notes = json.loads(file.read_bytes())
        if made_by == [version("dayward"), rules]:
            return stamps, {
                path: (
                    _day(day),
                    [
                        (
                            Task(text, _day(due), rank, repeats, done, Trust(trust), Spot(*spot)),
                            is_under_tasks,
                        )
                        for (text, due, rank, repeats, done, trust, spot), is_under_tasks in tasks
                    ],
                )
                for path, (day, tasks) in notes.items()
            }
    return {}, {}


def save_snapshot(file: Path, rules: str, stamps: Stamps, notes: TasksByNote) -> None:
    content = json.dumps([[version("dayward"), rules], stamps, notes], default=str)
    with suppress(OSError):  # The next start then reads the notes.
        file.parent.mkdir(mode=0o700, exist_ok=True)
        file.write_text(content, encoding="ascii")
