"""Which of the vault's boxes are tasks: not a template's, and not a habit that comes back every day."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import product

from services.core import DaywardError, Trust
from services.core.fingerprint import fingerprint
from services.tasks.boxes import Box, boxes_in
from services.tasks.task import DONE, OPEN, Task, read_words
from services.vault.corpus import exclusions
from services.vault.layout import TEMPLATER, optional_settings, plugin_settings
from services.vault.markup import FOREIGN_LABEL
from services.vault.names import folded
from services.vault.note import parse_note
from services.vault.view import VaultView

MIN_HABIT_DAYS, MIN_UNTICKED_HABIT_DAYS = 3, 7

_TEMPLATE = re.compile(
    r"(?:^|/)[\W\d_]*(?:templates?|templater|vorlagen|szablony|plantillas|modèles|шаблоны)/"
    r"|(?:[ (_-]template\)?\.md$|(?:^|/)[(\[]template[)\]][^/]*$)"
)
_HABITS = "habits?|routines?|rituals?|gewohnheiten|routinen|nawyki|hábitos|habitudes|привычки"
_HABIT_TITLE = re.compile(
    rf"(?i)[\W\d_]*(?:(?:my|daily|morning|evening|weekly) )*(?:{_HABITS})"
    r"(?: tracker| tracking| checklist)?\W*"
)
_DAILY_CHECKLIST = re.compile(
    rf"(?i)\b(?:(?!routine (?!check|track|log|for\b)\w)(?:{_HABITS})"
    r"|(?<!issue )(?<!bug )(?<!task )(?<!project )tracker"
    r"|daily check|health check|supplements|medications)"
)
_TASK_HEADING = re.compile(r"(?i)\b(?:tasks?|to[ -]?dos?|aufgaben|zadania|tareas|tâches)\b")
_WEEK = re.compile(r"\d{4}-W\d\d\.md$")
_LABEL_AFTER_BOX = re.compile(rf"^[^\[\n]*\[.\] .*{FOREIGN_LABEL}", re.MULTILINE)


def _named_templates(settings: object) -> Iterator[str]:
    """The files and folders that a plug-in's settings name as templates, at any depth."""
    pairs = settings.items() if isinstance(settings, dict) else ()
    for key, value in product([""], settings) if isinstance(settings, list) else pairs:
        if not isinstance(value, str):
            yield from _named_templates(value)
        elif key in ("template", "templatePath", "templates_folder"):
            yield value


class TaskRules:
    """As the vault's settings are now."""

    def __init__(self, view: VaultView, days: list[date]) -> None:
        vault, self.view, self._days = view.vault, view, days
        names = [
            str(optional_settings(vault, ".obsidian/templates.json").get("folder") or ""),
            view.layout.template,
            *_named_templates([plugin_settings(vault, name) for name in (TEMPLATER, "periodic-notes")]),
        ]
        self.named_templates = tuple(
            f"{own}/" for name in names if (own := folded(name).strip("/").removesuffix(".md"))
        )
        self._is_excluded = exclusions(vault)
        self._left_out: dict[str, bool] = {}  # A cached method would keep replaced rules in memory.
        self.required = str(plugin_settings(vault, "obsidian-tasks-plugin").get("globalFilter") or "")
        """If the Tasks plug-in has a global filter, only boxes with this text are tasks."""
        self.preset: set[str] = set()
        """The texts of the templates' boxes."""

    def summary(self) -> str:
        """All that the tasks of an unchanged note depend on, besides its day."""
        return fingerprint(self.view.vault.root, self.view.task_note, self.required, sorted(self.preset))

    def is_template(self, path: str) -> bool:
        path = folded(path)
        return f"{path.removesuffix('.md')}/".startswith(self.named_templates) or bool(_TEMPLATE.search(path))

    def read_templates(self, paths: list[str]) -> None:
        for path in paths:
            with suppress(DaywardError):
                boxes = boxes_in(path, self.view.vault.read_text(path) or "")
                self.preset |= {read_words(box.spot.words)[0] for box in boxes}

    def counts(self, path: str) -> bool:
        """Whether the note's boxes can be tasks."""
        if path not in self._left_out:
            self._left_out[path] = self._leaves_out(path)
        return not (self._left_out[path] or self.view.is_private(path))

    def _leaves_out(self, path: str) -> bool:
        is_left_out = self.is_template(path) or self._is_excluded(path) or self.view.is_memory(path)
        return is_left_out and not self.view.is_task_note(path)

    def tasks_in(self, path: str, text: str) -> Iterator[tuple[Task, bool]]:
        """Each with whether it stands under a heading such as "Tasks"."""
        if not (boxes := boxes_in(path, text)):
            return
        is_list, is_daily = self.view.is_task_note(path), self.view.is_daily(path)
        if is_list:  # There, a label after a box is about that line alone.
            text = _LABEL_AFTER_BOX.sub(lambda line: "x" * len(line[0]), text)
        spans = parse_note(text).foreign_spans if is_list or is_daily else [(0, len(text))]
        for box in boxes:
            words, due, priority, repeats = read_words(box.spot.words)
            if box.mark not in OPEN + DONE or not words.strip(".…"):
                continue
            if not is_list and (
                self.required not in box.spot.words or (not due and self._is_checklist(box, words, is_daily))
            ):
                continue
            foreign = FOREIGN_LABEL in box.spot.words or any(start <= box.start < end for start, end in spans)
            trust = Trust.FOREIGN if foreign else Trust.OWNER
            task = Task(words, due, priority, repeats, box.mark in DONE, trust, box.spot)
            yield task, is_daily and bool(_TASK_HEADING.search(" ".join(box.headings[-1:])))

    def _is_checklist(self, box: Box, text: str, is_daily: bool) -> bool:
        path = box.spot.path
        is_under_tasks = is_daily and _TASK_HEADING.search(" ".join(box.headings[-1:]))
        titles = (*path.removesuffix(".md").split("/"), *(() if is_under_tasks else box.headings))
        if "<%" in text or re.search(r"(?i)#habits?\b", text) or any(map(_HABIT_TITLE.fullmatch, titles)):
            return True
        if not (is_daily or _WEEK.search(path)):
            return False
        nearest = " ".join(box.headings[-1:])
        is_titled = any(map(_DAILY_CHECKLIST.search, box.headings)) and not _TASK_HEADING.search(nearest)
        return is_titled or text in self.preset

    def without_habits(self, daily: list[tuple[date, Task, bool]]) -> Iterator[Task]:
        """Of daily notes' boxes. One that is carried over from day to day counts once, where it is newest."""
        alike = defaultdict(list)
        for each in daily:
            alike[each[1].text, each[1].due].append(each)
        for (_, due), group in alike.items():
            if len(group) == 1:
                yield group[0][1]
                continue
            days = {day for day, _, _ in group}
            last = max(days)
            notes = bisect_right(self._days, last) - bisect_left(self._days, min(days))
            came_back = any(task.done and day < last for day, task, _ in group)
            stays = len(days) >= MIN_UNTICKED_HABIT_DAYS and not group[-1][2]
            if due or len(days) < max(MIN_HABIT_DAYS, notes / 2) or not (came_back or stays):
                yield from (task for day, task, _ in group if day == last or task.done)
