"""Tasks in Markdown."""

from collections.abc import Sequence
from datetime import date
from pathlib import PurePosixPath

from services.core import Trust, literal, short_date, shorten
from services.tasks.task import Task

LISTED_CHARACTERS = 120


def task_line(task: Task, today: date, max_characters: int = LISTED_CHARACTERS, own_note: str = "") -> str:
    """With `own_note`, any other note is named."""
    remarks = ["low priority"] * (task.priority == "low") + [literal(task.repeats)] * bool(task.repeats)
    if task.due:
        day = "today" if task.due == today else short_date(task.due, year=task.due.year != today.year)
        remarks.insert(0, f"{'was due' if task.due < today else 'due'} {day}")
    text = "❗ " * (task.priority == "high") + literal(shorten(task.text, max_characters))
    text += f" ({', '.join(remarks)})" * bool(remarks)
    if own_note and task.spot.path != own_note:
        text += f" · {literal(PurePosixPath(task.spot.path).stem)}"
    return text


def trust_of_tasks(tasks: Sequence[Task]) -> Trust:
    return Trust.of(*(task.trust for task in tasks))
