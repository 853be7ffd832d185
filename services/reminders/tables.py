"""Reminders and tasks, for queries."""

from services.core import Clock, Trust
from services.core.table import OWN, Column, Rows, TableSource
from services.reminders.store import Reminders

TASK_COLUMNS = (
    Column("text", "VARCHAR", foreign=True),
    *(Column("done", "BOOLEAN"), Column("due", "DATE"), Column("path", "VARCHAR", foreign=True), OWN),
)


def tasks_table(reminders: Reminders, clock: Clock) -> TableSource:
    def read() -> Rows:
        return Rows(
            {"text": it.text, "done": it.state == "done", "own": it.trust is Trust.OWNER}
            | {"due": it.schedule and clock.local(it.schedule.due).date()}
            for it in reminders.open_and_done()
        )

    return TableSource(table="tasks", columns=TASK_COLUMNS, read=read)
