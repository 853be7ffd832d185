"""Reminders in Markdown, always from what is stored."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from services.core import Clock, Trust, literal, long_date, short_date
from services.core.wording import clock_time
from services.reminders.reminder import Reminder
from services.reminders.schedule import Schedule
from services.reminders.store import Reminders
from services.reminders.zones import zone_name
from services.tasks.task import Task

BRIEFED = 5
LATER_TIMES = 3
LISTED_CHARACTERS = 120


def moment_in_full(moment: datetime, clock: Clock) -> str:
    local = moment.astimezone(clock.zone())
    return f"{long_date(local)} at {local:%H:%M} ({zone_name(clock.zone())})"


def moment_in_short(moment: datetime, clock: Clock) -> str:
    local = moment.astimezone(clock.zone())
    day = short_date(local, year=local.year != clock.today().year)
    return f"{day}, {clock_time(local)}"


def in_full(schedule: Schedule, clock: Clock) -> str:
    when = moment_in_full(schedule.due, clock)
    return f"{schedule.wording}, next on {when}" if schedule.rule else when


def marked(reminder: Reminder, max_characters: int | None = None) -> str:
    return "❗ " * (reminder.priority == "high") + literal(shortened(reminder.text, max_characters))


def shortened(text: str, max_characters: int | None) -> str:
    return text if max_characters is None or len(text) <= max_characters else f"{text[: max_characters - 1]}…"


def describe(reminder: Reminder, clock: Clock, *, with_later_times: bool = True) -> str:
    """Its time with weekday, date and zone, then its text."""
    kind = "Prompt" if reminder.is_prompt else "Reminder"
    when = f" for {literal(in_full(reminder.schedule, clock))}" if reminder.schedule else ""
    priority = f", {reminder.priority} priority" * (reminder.priority != "normal")
    then = _later_times(reminder.schedule, clock) if reminder.schedule and with_later_times else ""
    return f"{kind}{when}{priority}{then}\n> {literal(reminder.text)}"


def _later_times(schedule: Schedule, clock: Clock) -> str:
    later = [moment_in_short(each.due, clock) for each in islice(schedule.occurrences(), 1, 1 + LATER_TIMES)]
    return f"\nThen {literal('; '.join(later))}" * bool(later)


def line(reminder: Reminder, clock: Clock, max_characters: int | None = LISTED_CHARACTERS) -> str:
    if not (schedule := reminder.schedule):
        return marked(reminder, max_characters) + " (low priority)" * (reminder.priority == "low")
    remarks = ["overdue"] * reminder.overdue + ["prompt"] * reminder.is_prompt
    remarks += [literal(schedule.wording)] * reminder.repeats
    remark = f" ({', '.join(remarks)})" * bool(remarks)
    return f"{moment_in_short(schedule.due, clock)}: {marked(reminder, max_characters)}{remark}"


def trust_of(reminders: Sequence[Reminder | Task]) -> Trust:
    return Trust.of(*(reminder.trust for reminder in reminders))


def briefing_lines(reminders: Reminders, clock: Clock, briefing: datetime) -> tuple[str, Trust]:
    """What is still to come today, and what is overdue: that only once, as few people tap Done."""
    timed = [each for each in reminders.timed() if not each.is_prompt]
    groups = {
        "⏰ Today": [each for each in timed if each.due and clock.local(each.due).date() <= clock.today()],
        "⏳ Overdue": reminders.newly_overdue(briefing),
    }
    lines = []
    for title, group in groups.items():
        items = [(f"{clock.local(each.due):%H:%M} " if each.due else "") + marked(each, 60) for each in group]
        more = f"; and {len(items) - BRIEFED} more" * (len(items) > BRIEFED)
        lines += [f"{title}: {'; '.join(items[:BRIEFED])}{more}"] * bool(items)
    return "\n".join(lines), trust_of([each for group in groups.values() for each in group[:BRIEFED]])
