from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from services.core import Trust
from services.reminders.schedule import Schedule
from services.tasks.task import Priority

type State = Literal["open", "done", "deleted"]


@dataclass(frozen=True)
class Reminder:
    id: int
    text: str
    priority: Priority
    is_prompt: bool
    """Its text is an instruction for the assistant, whose answer is sent."""
    trust: Trust
    state: State
    schedule: Schedule | None
    due: datetime | None
    """When it is sent next. None once a single reminder has been sent."""

    @property
    def repeats(self) -> bool:
        return bool(self.schedule and self.schedule.rule)

    @property
    def overdue(self) -> bool:
        """It has been sent, and is not marked as done."""
        return bool(self.schedule and not self.due and self.state == "open")
