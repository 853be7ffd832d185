"""Reminders and tasks without a model."""

import json
import re
from datetime import timedelta

from assistant.gate import Gate
from assistant.turn import Turn
from bot.command import Command, Tap
from bot.sent_at import sent_at
from services.core import Clock, Database, Trust, literal
from services.core.inbox import Inbox
from services.core.outbox import Button, Message
from services.reminders.phrases import at_colon, read_phrase, split
from services.reminders.reminder import Priority, Reminder
from services.reminders.store import Reminders, checked_text
from services.reminders.translation import in_english
from services.reminders.wording import describe, line, marked, moment_in_full, shortened, trust_of
from services.reminders.zones import zone_name

MOST_LISTED, LABEL_CHARACTERS = 40, 30
PRIORITY_MARK = re.compile(r"(?:^|\s)!(high|low)\b", re.IGNORECASE)
USAGE = """Tell me when and what:
- /remind in 5 minutes: water the basil
- /remind call mum tomorrow at 9
- /remind every weekday 8:00 pills !high"""


def _take_priority(text: str) -> tuple[str, Priority]:
    marks = [mark.lower() for mark in PRIORITY_MARK.findall(text)]
    return PRIORITY_MARK.sub("", text), "high" if "high" in marks else "low" if marks else "normal"


async def remind(typed: str, *, gate: Gate, inbox: Inbox, update_key: str) -> str | None:
    """The gate gives the receipt, its Undo and the offers, as it does for the model's call."""
    if not typed:
        return USAGE
    typed, priority = _take_priority(checked_text(typed))
    before, after = at_colon(typed)
    english = None if read_phrase(before) else await in_english(before)
    when, text = (english, after) if english else split(typed)
    turn = Turn(update_key, sent_at(update_key, inbox), by_owner=True)
    await gate.call(turn, "set_reminder", json.dumps({"text": text, "when": when, "priority": priority}))
    return None


def _listing(title: str, found: list[Reminder], action: str, hint: str, clock: Clock) -> Message:
    shown = found[:MOST_LISTED]
    lines = [title, *(f"{place}. {line(each, clock)}" for place, each in enumerate(shown, 1))]
    lines.append("\n" + f"And {len(found) - len(shown)} more. " * (len(found) > len(shown)) + hint)
    buttons = tuple(
        (
            Button(
                f"{place}. {shortened(' '.join(each.text.split()), LABEL_CHARACTERS)}", action, str(each.id)
            ),
        )
        for place, each in enumerate(shown, 1)
    )
    return Message("\n".join(lines), buttons, trust_of(shown))


def list_reminders(_: str, *, reminders: Reminders, clock: Clock) -> Message | str:
    if not (found := reminders.timed()):
        return "No reminders are waiting. Set one with /remind, or just tell me."
    title = f"**Reminders** ({literal(zone_name(clock.zone()))})"
    return _listing(title, found, "reminder", "Tap one to finish or delete it.", clock)


def tasks(typed: str, *, reminders: Reminders, clock: Clock, update_key: str) -> Message | str:
    if typed:
        text, priority = _take_priority(typed)
        task = reminders.add(update_key, text, None, Trust.OWNER, priority)
        buttons = ((Button("Undo", "reminder_delete", str(task.id)),),)
        return Message(f"📋 {describe(task, clock)}", buttons, label="receipt")
    if not (found := reminders.tasks()):
        return "No tasks are open. Add one with /tasks buy stamps, or just tell me."
    return _listing("**Tasks**", found, "task_done", "Tap one when it is done.", clock)


def clear_tasks(_: str, *, reminders: Reminders, db: Database, update_key: str) -> Message | str:
    if not (cleared := [reminders.close(task.id, "deleted").id for task in reminders.tasks()]):
        return "No tasks are open."
    db.set_state(f"cleared:{update_key}", cleared)
    text = f"🗑 Cleared {len(cleared)} task{'s' * (len(cleared) > 1)}. Reminders stay as they are."
    return Message(text, ((Button("Undo", "tasks_restore", update_key),),), label="receipt")


def restore_tasks(key: str, *, reminders: Reminders, db: Database) -> Message:
    for number in db.get_state(f"cleared:{key}", []):
        reminders.reopen(number)
    return Message("↩️ Your tasks are back: /tasks", label="undo")


def show(number: str, *, reminders: Reminders, clock: Clock) -> Message:
    reminder = reminders.get_open(int(number))
    buttons = (Button("Done", "reminder_done", number), Button("Delete", "reminder_delete", number))
    return Message(
        f"⏰ {describe(reminder, clock)}", (buttons[reminder.repeats :],), reminder.trust, "reminder"
    )


def _closed(verb: str, reminder: Reminder) -> Message:
    undoable = reminder.state == "deleted" or not reminder.repeats
    buttons = ((Button("Undo", "reminder_reopen", str(reminder.id)),),) * undoable
    return Message(f"{verb}: {marked(reminder)}", buttons, reminder.trust, "receipt")


def done(number: str, *, reminders: Reminders) -> Message:
    return _closed("✅ Done", reminders.close(int(number), "done"))


def delete(number: str, *, reminders: Reminders) -> Message:
    return _closed("🗑 Deleted", reminders.close(int(number), "deleted"))


def reopen(number: str, *, reminders: Reminders, clock: Clock) -> Message:
    reminder = reminders.reopen(int(number))
    return Message(f"↩️ Open again: {line(reminder, clock)}", trust=reminder.trust, label="undo")


def snooze(argument: str, *, reminders: Reminders, clock: Clock) -> Message:
    number, minutes = map(int, argument.split())
    span = timedelta(minutes=minutes)
    until = (clock.local() if span.days else clock.now()) + span  # tomorrow keeps the time of day
    reminder = reminders.snooze(number, until)
    text = f"💤 Snoozed until {literal(moment_in_full(until, clock))}\n> {literal(reminder.text)}"
    return Message(text, trust=reminder.trust, label="receipt")


REMIND = Command(name="remind", description="Set a reminder: /remind in 5 minutes: tea", run=remind)
REMINDERS = Command(name="reminders", description="Your coming and overdue reminders", run=list_reminders)
TASKS = Command(name="tasks", description="See your tasks, or add one", run=tasks)
TASKS_CLEAR = Command(name="tasks_clear", description="Clear all open tasks", run=clear_tasks)
SHOW = Tap(action="reminder", run=show)
DONE = Tap(action="reminder_done", run=done, once=True)
TASK_DONE = Tap(action="task_done", run=done)
DELETE = Tap(action="reminder_delete", run=delete, once=True)
REOPEN = Tap(action="reminder_reopen", run=reopen, once=True)
SNOOZE = Tap(action="snooze", run=snooze, once=True)
RESTORE_TASKS = Tap(action="tasks_restore", run=restore_tasks, once=True)
