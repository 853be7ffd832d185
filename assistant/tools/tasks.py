"""What the reminders' tools do when they are given a task. Tasks have no tools of their own."""

import asyncio
from dataclasses import dataclass
from datetime import date

from assistant.tool import Action, Outcome, Plan
from services.core import Clock, DaywardError, Trust, literal
from services.core.days import Look, day_phrase, read_ends
from services.tasks.edits import TaskEdit
from services.tasks.task import CANCELLED, Priority, Spot, Task, read_words
from services.tasks.task_list import FoundTasks, TaskList
from services.tasks.wording import task_line

type Handle = dict[str, str]
"""What Undo needs: the key under "added" or "changed"."""


@dataclass
class TaskTools:
    task_list: TaskList
    clock: Clock

    async def open(self) -> FoundTasks:
        return await asyncio.to_thread(self.task_list.open)

    def line(self, task: Task) -> str:
        return f"Task: {task_line(task, self.clock.today(), 300)}"

    async def add(self, text: str, priority: Priority, action: Action) -> Outcome:
        note = self.task_list.note
        entry = await asyncio.to_thread(note.add, action.key, text, priority, action.trust)
        place = f"for {literal(entry.path)}" if entry.waiting else f"in {literal(entry.path)}"
        stored = f"Task {place}{f', {priority} priority' * (priority != 'normal')}\n> {literal(entry.text)}"
        stored += f"\n\nIt is kept until it can be written. {literal(entry.waiting or '')}" * bool(
            entry.waiting
        )
        return Outcome(stored, entry.trust, f"📋 {stored}", {"added": action.key})

    async def claim(self, handle: Handle) -> None:
        await asyncio.to_thread(self.task_list.note.claim, handle["added"])

    async def undo(self, handle: Handle) -> str:
        if "added" in handle:
            entry = await asyncio.to_thread(self.task_list.note.remove, handle["added"])
            return f"Removed: {literal(entry.text)}"
        await asyncio.to_thread(self.task_list.undo, handle["changed"])
        return "The task is as it was."

    def plan(
        self, task: Task, action: str, when: str | None, text: str | None, priority: Priority | None
    ) -> Plan:
        shown = task_line(task, self.clock.today(), own_note=self.task_list.note.path)
        if action != "change":
            card = f"**{'Mark this as done?' if action == 'done' else 'Cancel this?'}** Task\n> {shown}"
            closing = {"task": task.spot, "close": "done" if action == "done" else "deleted"}
            return Plan(closing, card=card, card_trust=task.trust)
        if not (text or when or priority):
            raise DaywardError("Give the new text, day or priority.")
        if text and task.spot.path != self.task_list.note.path:
            raise DaywardError("That task stands in one of their notes. Reword it with change_note.")
        if when and not day_phrase(when):
            raise DaywardError("A task has a due day, but no time. For a time, use set_reminder.")
        due = str(read_ends(when, self.clock.today(), Look.AHEAD)[0]) if when else None
        news = {"text": text, "due": due, "priority": priority}
        lines = "".join(
            f"\n\n_New {name.replace('due', 'day')}:_ {literal(new)}" for name, new in news.items() if new
        )
        return Plan(
            {"task": task.spot} | news, card=f"**Change this?** Task\n> {shown}{lines}", card_trust=task.trust
        )

    async def change(
        self,
        spot: Spot,
        close: str | None,
        text: str | None,
        due: date | None,
        priority: Priority | None,
        action: Action,
    ) -> Outcome:
        """The model is not given the task's words, which may be someone else's."""
        mark, verb = {"done": ("x", "✅ Done"), "deleted": (CANCELLED, "🗑 Cancelled")}.get(
            close or "", (None, "✏️ Changed")
        )
        edit = TaskEdit(mark, text, due, priority, action.trust)
        await asyncio.to_thread(self.task_list.change, action.key, [spot], edit)
        was, was_due, was_priority, rule = read_words(spot.words)
        task = Task(text or was, due or was_due, priority or was_priority, rule, False, Trust.FOREIGN, spot)
        shown = literal(was) if close else task_line(task, self.clock.today())
        is_own = spot.path == self.task_list.note.path and "%%" not in spot.words
        return Outcome(
            f"{verb}.",
            receipt=f"{verb}: {shown}",
            undo={"changed": action.key},
            receipt_trust=Trust.OWNER if is_own else Trust.FOREIGN,
        )
