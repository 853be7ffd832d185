"""The tasks, for queries."""

from services.core import Trust
from services.core.table import OWN, Column, Rows, TableSource
from services.tasks.task_list import TaskList

TASK_COLUMNS = (
    Column("text", "VARCHAR", foreign=True),
    *(Column("done", "BOOLEAN"), Column("due", "DATE"), Column("path", "VARCHAR", foreign=True), OWN),
)


def tasks_table(task_list: TaskList) -> TableSource:
    def read() -> Rows:
        tasks, trouble = task_list.all()
        rows = (
            {"text": it.text, "done": it.done, "due": it.due, "path": it.spot.path}
            | {"own": it.trust is Trust.OWNER}
            for it in tasks
        )
        return Rows(rows, remark=trouble)

    def files() -> dict[str, int]:
        """A note is stamped by its tasks, which also depend on other notes."""
        stamps: dict[str, int] = {}
        for task in task_list.all().tasks:
            stamps[task.spot.path] = hash((stamps.get(task.spot.path), task))
        return stamps

    return TableSource(table="tasks", columns=TASK_COLUMNS, read=read, files=files)
