"""Open tasks as a part of the life context."""

from functools import partial
from itertools import accumulate

from services.core import STUB, Clock, Period, Trust
from services.core.section import ContextSource, Section, blocking_source
from services.tasks.task import Task
from services.tasks.task_list import TaskList
from services.tasks.wording import task_line, trust_of_tasks

MAX_SHOWN, SHOWN_CHARACTERS = 25, 3000


def _stub(task: Task) -> Task:
    return task._replace(text=STUB, repeats="", trust=Trust.OWNER) if task.trust is Trust.FOREIGN else task


def tasks_context(task_list: TaskList, clock: Clock) -> ContextSource:
    def render(shown: list[Task], total: int, budget: int) -> str:
        lines = [f"- {task_line(task, clock.today())}" for task in shown]
        fitting = sum(size <= budget - 50 for size in accumulate(len(line) + 1 for line in lines))
        more = [f"{total - fitting} more are open. /tasks shows them."] * (fitting < total)
        return "\n".join(lines[:fitting] + more) or "No open task."

    def read(period: Period, open_foreign: bool) -> Section:
        tasks, trouble = task_list.open()
        if trouble and not tasks:
            return Section(unavailable=trouble)
        first = tasks[:MAX_SHOWN]
        # A stub without a date would tell the model nothing.
        readable = first if open_foreign else [_stub(it) for it in first if it.due or it.trust is Trust.OWNER]
        records = [
            {"text": it.text, "due": it.due and str(it.due), "priority": it.priority, "path": it.spot.path}
            for it in tasks
        ]
        return Section(
            data={"open": records},
            render=partial(render, readable, len(tasks)),
            trust=trust_of_tasks(readable),
            for_owner=partial(render, first, len(tasks), SHOWN_CHARACTERS) if readable != first else None,
            paths=tuple({task.spot.path for task in first}),
            stale=trouble or None,
        )

    return blocking_source("tasks", "Open tasks", read)
