"""An agenda in words, for the owner and for a model."""

from collections import Counter
from collections.abc import Callable
from datetime import date

from services.calendar.event import Event
from services.calendar.service import Agenda
from services.core import Period, literal
from services.core.wording import (
    clock_span,
    clock_time,
    describe_period,
    exact_date,
    first_bullets,
    long_date,
)

MAX_PER_DAY = 30


def when(event: Event) -> str:
    """In full, for a card or a receipt."""
    first, last = event.first_day, event.last_day
    if event.all_day:
        return describe_period(first, last) + ", all day" * (first == last)
    until = "–" if first == last else f" to {long_date(event.end)}, "
    return f"{long_date(first)}, {clock_span(event.start, event.end, until)} ({event.start.tzinfo})"


def hours(event: Event, day: date) -> str:
    """The part of it that falls on this day."""
    began, goes_on = event.first_day < day, event.last_day > day
    if event.all_day or (began and goes_on):
        return "All day"
    if began or goes_on:
        return f"Until {clock_time(event.end)}" if began else f"From {clock_time(event.start)}"
    return clock_span(event.start, event.end) if event.length else clock_time(event.start)


def by_day(agenda: Agenda) -> dict[date, list[Event]]:
    days: dict[date, list[Event]] = {}
    for event in agenda.events:
        within = Period(max(event.first_day, agenda.period.first), min(event.last_day, agenda.period.last))
        for day in within.days():
            days.setdefault(day, []).append(event)
    return dict(sorted(days.items()))


def line(event: Event, day: date, escape: Callable[[str], str] = str, *, calendar: bool = False) -> str:
    parts = [event.title, event.entry.location[:80], event.entry.calendar * calendar]
    kind = "Reminder: " * event.entry.reminder
    return f"- {hours(event, day)}  {kind}{' · '.join(escape(part) for part in parts if part)}"


def warnings(agenda: Agenda) -> list[str]:
    return agenda.missing + agenda.dated + agenda.remarks + agenda.faults


def nothing(agenda: Agenda) -> str:
    if not agenda.available:
        return "Calendar unavailable."
    return "Nothing in what could be read." if warnings(agenda) else "Nothing is planned."


def for_owner(agenda: Agenda, heading: str = "") -> str:
    """Markdown. A heading takes the place of the days' names."""
    several = len({event.entry.calendar for event in agenda.events}) > 1
    blocks = []
    for day, events in by_day(agenda).items():
        lines = first_bullets([line(event, day, literal, calendar=several) for event in events], MAX_PER_DAY)
        blocks.append("\n".join([f"📅 **{heading or long_date(day)}**", *lines]))
    days = describe_period(agenda.period.first, agenda.period.last)
    blocks = blocks or [f"📅 **{heading or days}**\n{nothing(agenda)}"]
    return "\n\n".join(blocks + [f"⚠️ {literal(warning)}" for warning in warnings(agenda)])


def for_model(agenda: Agenda, days: dict[date, list[Event]], today: date, budget: int) -> str:
    """Over budget, the days nearest today stay whole and the rest are counted."""
    blocks, room = {}, budget - sum(map(len, agenda.remarks)) - 300
    for day in sorted(days, key=lambda day: (abs((day - today).days), day < today)):
        block = "\n".join([exact_date(day), *(line(event, day) for event in days[day])])
        if (room := room - len(block) - 1) < 0:
            break
        blocks[day] = block
    lines = [blocks[day] for day in sorted(blocks)]
    if left := [day for day in days if day not in blocks]:
        titles = Counter(event.title[:30] for day in left for event in days[day])
        common = ", ".join(f"{title} ({count})" for title, count in titles.most_common(4))
        lines.append(
            f"Left out for length: {titles.total()} entries on {len(left)} other days from {left[0]} to"
            f" {left[-1]}; ask for a shorter range. Most often: {common}."
        )
    return "\n".join([*(lines or [nothing(agenda)]), *agenda.remarks, *agenda.faults])
