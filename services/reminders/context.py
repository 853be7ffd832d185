"""Open and overdue reminders as a part of the life context."""

from dataclasses import replace
from functools import partial
from itertools import accumulate, islice, takewhile
from typing import Any

from services.core import STUB, Clock, Period, Trust
from services.core.section import ContextSource, Section, blocking_source
from services.reminders.reminder import Reminder
from services.reminders.store import Reminders
from services.reminders.wording import line, trust_of

MAX_OCCURRENCES = 2000
SHOWN_CHARACTERS = 3000


def _stub(reminder: Reminder) -> Reminder:
    return replace(reminder, text=STUB, trust=Trust.OWNER) if reminder.trust is Trust.FOREIGN else reminder


def _falls_in(period: Period, reminder: Reminder, clock: Clock) -> bool:
    assert reminder.schedule
    occurrences = islice(reminder.schedule.occurrences(), MAX_OCCURRENCES)
    days = (clock.local(each.due).date() for each in occurrences)
    return any(day >= period.first for day in takewhile(lambda day: day <= period.last, days))


def _record(reminder: Reminder, clock: Clock) -> dict[str, Any]:
    record = {"id": reminder.id, "text": reminder.text, "priority": reminder.priority}
    if schedule := reminder.schedule:
        record |= {"due": clock.local(schedule.due).isoformat(), "repeats": schedule.wording or None}
    return record


def _render(shown: list[Reminder], clock: Clock, budget: int) -> str:
    lines = [f"- {line(each, clock)}" for each in shown]
    fitting = sum(total <= budget - 50 for total in accumulate(len(each) + 1 for each in lines))
    left_out = [f"{len(lines) - fitting} more are left out for lack of room."] * (fitting < len(lines))
    return "\n".join(lines[:fitting] + left_out) or "No reminder is waiting in these days."


def reminders_context(reminders: Reminders, clock: Clock) -> ContextSource:
    def read(period: Period, open_foreign: bool) -> Section:
        timed = reminders.timed()
        overdue = [each for each in timed if each.overdue]
        coming = [each for each in timed if each.due and _falls_in(period, each, clock)]
        groups = {"overdue": overdue, "coming": coming}
        listed = overdue + coming
        readable = listed if open_foreign else list(map(_stub, listed))
        return Section(
            data={name: [_record(each, clock) for each in group] for name, group in groups.items()},
            render=partial(_render, readable, clock),
            trust=trust_of(readable),
            for_owner=partial(_render, listed, clock, SHOWN_CHARACTERS) if readable != listed else None,
        )

    return blocking_source("reminders", "Open reminders", read)
