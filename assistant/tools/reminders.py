from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import Any

from pydantic import TypeAdapter

from assistant.tool import Action, Effect, Outcome, Plan, Tool
from assistant.turn import Turn
from services.clock import Clock
from services.errors import DaywardError
from services.markdown import literal
from services.reminders.phrases import EXAMPLES, read_phrase
from services.reminders.reminder import Priority, Reminder
from services.reminders.resolve import Unclear, resolve, usual_offers
from services.reminders.schedule import Schedule
from services.reminders.store import Reminders, checked_text
from services.reminders.wording import describe, in_full, line, moment_in_short, trust_of

MOST_LISTED = 100
PROMPTS_APART = timedelta(hours=1)


def _timed_plan(plan: Plan, when: str, turn: Turn, clock: Clock, is_prompt: bool) -> Plan:
    """The plan with its schedule, or with a button for each time that may have been meant."""
    zone = clock.zone(turn.at)
    try:
        if not when.strip():
            raise Unclear("No time was given.", usual_offers(clock.local()))
        if not (phrase := read_phrase(when)):
            raise DaywardError(f"That time is not one that I can read. Put it like {EXAMPLES}.")
        why, offers = None, [resolve(phrase, turn.at, zone).moved_to(clock.zone())]
    except Unclear as unclear:
        why, offers = str(unclear), unclear.offers
    first, *second = islice(offers[0].occurrences(), 2)
    if is_prompt and second and second[0].wall - first.wall < PROMPTS_APART:
        raise DaywardError("A prompt can repeat once an hour at most, as each run calls the model.")
    if not why:
        card = f"{plan.card}\n\n_Time:_ {literal(in_full(first, clock))}"
        return replace(plan, arguments=plan.arguments | {"schedule": first.as_json()}, card=card)
    choices: dict[str, dict[str, Any]] = {
        moment_in_short(offer.due, clock) + f", {offer.wording}" * bool(offer.rule): {
            "schedule": offer.as_json()
        }
        for offer in offers
    }
    if not when.strip() and not is_prompt:
        choices["Keep as a task"] = {}
    return replace(plan, card=f"{plan.card}\n\n{why} Pick a time, or name another.", choices=choices)


def _outcome(symbol: str, reminder: Reminder, clock: Clock, undo: object) -> Outcome:
    stored = describe(reminder, clock)
    return Outcome(f"Number {reminder.id}: {stored}", reminder.trust, f"{symbol} {stored}", undo)


async def plan_reminder(
    text: str, when: str, priority: Priority = "normal", as_prompt: bool = False, *, turn: Turn, clock: Clock
) -> Plan:
    arguments = {"text": checked_text(text), "priority": priority, "as_prompt": as_prompt}
    card = f"**{'Carry out later' if as_prompt else 'Set a reminder'}**\n> {literal(text.strip())}"
    # Someone else's text, or a job, must not be able to leave instructions for a later turn.
    plan = Plan(arguments, Effect.CHANGE if as_prompt else None, card)
    return _timed_plan(plan, when, turn, clock, as_prompt)


async def set_reminder(
    text: str,
    priority: Priority,
    as_prompt: bool,
    schedule: str | None = None,
    *,
    reminders: Reminders,
    clock: Clock,
    action: Action,
) -> Outcome:
    """when: as they said it, in English: in 3 hours, Friday 9am, every weekday 08:00.
    as_prompt: text is a job for you to do then."""
    timing = Schedule.from_json(schedule) if schedule else None
    reminder = reminders.add(action.key, text, timing, action.trust, priority, as_prompt)
    return _outcome("⏰" if timing else "📋", reminder, clock, reminder.id)


async def add_task(
    text: str, priority: Priority = "normal", *, reminders: Reminders, clock: Clock, action: Action
) -> Outcome:
    """Add a task with no time to the owner's to-do list. With a time or a deadline, use set_reminder."""
    task = reminders.add(action.key, text, None, action.trust, priority)
    return _outcome("📋", task, clock, task.id)


async def take_back(number: int, *, reminders: Reminders) -> str:
    return f"Removed: {literal(reminders.close(number, 'deleted').text)}"


async def list_reminders(*, reminders: Reminders, clock: Clock) -> Outcome:
    """List the owner's open reminders and tasks, with the numbers by which to change them."""
    found = reminders.timed() + reminders.tasks()
    shown = found[:MOST_LISTED]
    lines = [f"{each.id}. {'Task: ' * (not each.schedule)}{line(each, clock, 300)}" for each in shown]
    lines += [f"And {len(found) - len(shown)} more."] * (len(found) > len(shown))
    return Outcome("\n".join(lines) or "There are no open reminders or tasks.", trust_of(shown))


async def plan_change(
    number: int,
    text: str | None = None,
    when: str | None = None,
    priority: Priority | None = None,
    *,
    reminders: Reminders,
    turn: Turn,
    clock: Clock,
) -> Plan:
    if not (text or when or priority):
        raise DaywardError("Give the new text, time or priority.")
    reminder = reminders.get_open(number)
    news = [
        f"\n\n_New {name}:_ {literal(new)}" for name, new in [("text", text), ("priority", priority)] if new
    ]
    plan = Plan(
        {"number": number, "text": text and checked_text(text), "priority": priority},
        card=f"**Change this?** {describe(reminder, clock)}{''.join(news)}",
    )
    if when and reminder.repeats and "repeat" not in (read_phrase(when) or {"repeat": {}}):
        assert reminder.schedule
        raise DaywardError(f"It repeats {reminder.schedule.wording}. Give the whole new rule, or delete it.")
    return _timed_plan(plan, when, turn, clock, reminder.is_prompt) if when else plan


async def change_reminder(
    number: int,
    text: str | None,
    priority: Priority | None,
    schedule: str | None = None,
    *,
    reminders: Reminders,
    clock: Clock,
    action: Action,
) -> Outcome:
    """Change the text, time or priority of a reminder or task from list_reminders. `when` is the whole new
    time, day included, as for set_reminder."""
    before = reminders.get_open(number)
    after = replace(before, priority=priority or before.priority)
    after = replace(after, text=text, trust=action.trust) if text else after
    after = reminders.reschedule(after, Schedule.from_json(schedule)) if schedule else reminders.save(after)
    return _outcome("✏️ Changed:", after, clock, TypeAdapter(Reminder).dump_json(before).decode())


async def change_back(before: str, *, reminders: Reminders, clock: Clock) -> str:
    restored = reminders.restore(TypeAdapter(Reminder).validate_json(before))
    return f"As it was: {line(restored, clock)}"


async def plan_closing(number: int, done: bool = False, *, reminders: Reminders, clock: Clock) -> Plan:
    question = "Mark this as done?" if done else "Delete this?"
    card = f"**{question}** {describe(reminders.get_open(number), clock)}"
    return Plan({"number": number, "done": done}, card=card)


async def delete_reminder(number: int, done: bool, *, reminders: Reminders, clock: Clock) -> Outcome:
    """Delete a reminder or task from list_reminders, or with `done`, tick it off as completed."""
    reminder = reminders.close(number, "done" if done else "deleted")
    symbol = "✅ Done, and it goes on:" if reminder.state == "open" else "✅ Done:" if done else "🗑 Deleted:"
    return _outcome(symbol, reminder, clock, number)


async def reopen(number: int, *, reminders: Reminders, clock: Clock) -> str:
    return f"Open again: {line(reminders.reopen(number), clock)}"


SET_REMINDER = Tool(
    run=set_reminder,
    prepare=plan_reminder,
    effect=Effect.ADD,
    activity="Setting the reminder",
    always_loaded=True,
    undo=take_back,
    resumable=True,
)
ADD_TASK = Tool(
    run=add_task,
    effect=Effect.ADD,
    activity="Adding the task",
    keywords="todo create new chore errand shopping",
    undo=take_back,
    resumable=True,
)
LIST_REMINDERS = Tool(
    run=list_reminders,
    effect=Effect.READ,
    activity="Reading your reminders",
    keywords="todo show overdue delete cancel move reschedule snooze done complete",
)
CHANGE_REMINDER = Tool(
    run=change_reminder,
    prepare=plan_change,
    effect=Effect.CHANGE,
    activity="Changing the reminder",
    keywords="todo edit update move reschedule postpone snooze",
    undo=change_back,
)
DELETE_REMINDER = Tool(
    run=delete_reminder,
    prepare=plan_closing,
    effect=Effect.CHANGE,
    activity="Closing the reminder",
    keywords="todo cancel remove stop finish mark",
    undo=reopen,
    resumable=True,
)
