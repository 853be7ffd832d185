"""The tasks in the vault's notes."""

import asyncio
import json

from assistant.tool import Action
from assistant.tools.tasks import TaskTools
from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Purpose, Reply, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.tasks import TaskKeeper
from services.core import STUB, DaywardError, Trust, counted, is_blank, literal, shorten
from services.core.briefing import Paragraph
from services.core.outbox import Button, Message
from services.core.scheduler import Occurrence
from services.tasks.context import tasks_context
from services.tasks.edits import TaskEdit
from services.tasks.tables import tasks_table
from services.tasks.task import CANCELLED, Spot, read_words, take_priority
from services.tasks.task_list import TaskList
from services.tasks.wording import task_line, trust_of_tasks
from services.vault.changes import Changes

PAGE, BRIEFED, LABEL_CHARACTERS = 10, 5, 30
OUTDATED = (
    "This button is from before your tasks moved into the vault. Send /tasks for the list as it is now."
)


def _undo(**handle: str) -> tuple[tuple[Button]]:
    return ((Button("Undo", "task_undo", json.dumps(handle)),),)


class TasksFeature(Feature):
    def __init__(self, core: Core, changes: Changes) -> None:
        self.clock = core.clock
        self.task_list = TaskList(core.vault, core.notes, changes, core.db, core.clock)
        self.task_tools = TaskTools(self.task_list, core.clock)
        keeper = TaskKeeper(self.task_list)
        super().__init__(
            purpose=Purpose.PLANNING,
            commands=[
                Command(
                    "tasks", "See your tasks, or add one", self._list_or_add, takes_text=True, in_menu=True
                ),
                Command("tasks_clear", "Cancel the open tasks in your task note", self._clear),
                Tap("tasks_from", self._turn_page),
                Tap("task_tick", self._tick),
                Tap("task_undo", self._take_back, once=True),
                *(Tap(action, lambda _: OUTDATED) for action in ("task_done", "tasks_restore")),
            ],
            jobs=[keeper.daemon()],
            vault_watchers=[keeper.vault_changed],
            context=[tasks_context(self.task_list, core.clock)],
            tables=[tasks_table(self.task_list)],
            briefing=[self._first_tasks],
            checks=[Check("Tasks", in_thread(self.task_list.check))],
        )

    async def _list_or_add(self, call: Invocation) -> Reply:
        if not call.text:
            return await self._page(0)
        text, priority = take_priority(call.text)
        if is_blank(text):
            raise DaywardError("Say what it is about, as in /tasks buy stamps.")
        outcome = await self.task_tools.add(text, priority, Action(call.key, call.sent_at, Trust.OWNER))
        return Message(outcome.receipt or "", _undo(added=call.key), label="receipt")

    async def _turn_page(self, call: Invocation) -> Reply:
        return await self._page(int(call.text))

    async def _page(self, start: int) -> Reply:
        page = slice(start, start + PAGE)
        tasks, trouble = await asyncio.to_thread(self.task_list.open_at_once, page)
        warning = [f"⚠️ {literal(trouble)}"] * bool(trouble)
        if not tasks:
            return (
                warning[0]
                if trouble
                else "No tasks are open. Add one with /tasks buy stamps, or just tell me."
            )
        if not (shown := tasks[page]):
            return await self._page(0)
        today, own_note, end = self.clock.today(), self.task_list.note.path, start + len(shown)
        lines, buttons = ["**Tasks**" + f" {start + 1} to {end} of {len(tasks):,}" * (len(tasks) > PAGE)], []
        for place, task in enumerate(shown, start + 1):
            lines.append(f"{place}. {task_line(task, today, own_note=own_note)}")
            label = f"{place}. {shorten(task.text, LABEL_CHARACTERS)}"
            buttons.append((Button(label, "task_tick", json.dumps([task.trust, *task.spot])),))
        buttons += [(Button("More", "tasks_from", str(end)),)] * (end < len(tasks))
        text = "\n\n".join(["\n".join(lines), "Tap one when it is done.", *warning])
        return Message(text, tuple(buttons), trust_of_tasks(shown))

    async def _tick(self, call: Invocation) -> Message:
        trust, *place = json.loads(call.text)
        spot = Spot(*place)
        await asyncio.to_thread(self.task_list.change, call.key, [spot], TaskEdit("x"))
        text, _, _, rule = read_words(spot.words)
        again = f"\nIt comes back {literal(rule)}." * bool(rule)
        return Message(f"✅ Done: {literal(text)}{again}", _undo(changed=call.key), Trust(trust), "receipt")

    async def _clear(self, call: Invocation) -> Reply:
        path, (tasks, trouble) = self.task_list.note.path, await self.task_tools.open()
        if not (spots := [task.spot for task in tasks if task.spot.path == path]):
            return f"⚠️ {literal(trouble)}" if trouble else f"No tasks are open in {literal(path)}."
        await asyncio.to_thread(self.task_list.change, call.key, spots, TaskEdit(CANCELLED))
        text = f"🗑 Cancelled {counted(len(spots), 'task')} in {literal(path)}. Other notes stay as they are."
        return Message(text, _undo(changed=call.key), label="receipt")

    async def _take_back(self, call: Invocation) -> Message:
        line = await self.task_tools.undo(handle := json.loads(call.text))
        return Message(f"↩️ {line if 'added' in handle else 'Open again: /tasks'}", label="undo")

    async def _first_tasks(self, _: Occurrence) -> Paragraph:
        tasks = (await self.task_tools.open()).tasks
        if not (shown := tasks[:BRIEFED]):
            return Paragraph()
        text = f"📋 Tasks: {'; '.join(task_line(task, self.clock.today(), 60) for task in shown)}"
        text += f"; and {len(tasks) - BRIEFED:,} more" * (len(tasks) > BRIEFED)
        return Paragraph(text, f"Tasks: {STUB}" if trust_of_tasks(shown) is Trust.FOREIGN else None)


setup = TasksFeature
