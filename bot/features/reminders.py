"""Reminders without a model."""

import json
from datetime import timedelta

from assistant.tools.reminders import ReminderTools
from assistant.tools.tasks import TaskTools
from assistant.turn import Turn
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.reminders import ReminderJobs
from services.core import STUB, Trust, literal
from services.core.briefing import Paragraph
from services.core.outbox import Button, Message
from services.core.scheduler import Occurrence
from services.core.wording import describe_moment
from services.reminders.context import reminders_context
from services.reminders.delivery import ReminderDelivery
from services.reminders.phrases import read_phrase
from services.reminders.reminder import Reminder
from services.reminders.store import Reminders, checked_text
from services.reminders.translation import in_english
from services.reminders.wording import (
    briefing_lines,
    describe,
    line,
    marked,
    moment_in_full,
    shortened,
    trust_of,
)
from services.reminders.zones import zone_name
from services.tasks.task import take_priority

MAX_LISTED, LABEL_CHARACTERS = 40, 30
USAGE = """Tell me when and what:
- /remind in 5 minutes: water the basil
- /remind call mum tomorrow at 9
- /remind every weekday 8:00 pills !high"""


async def remind(call: Invocation) -> str | None:
    """The gate gives the receipt, its Undo and the offers, as it does for the model's call."""
    from services.reminders.readings import at_colon

    typed = call.text
    if not typed:
        return USAGE
    typed, priority = take_priority(checked_text(typed))
    before, after = at_colon(typed)
    english = None if read_phrase(before) else await in_english(before)
    when, text = (english, after) if english else ("", typed)
    turn = Turn(call.key, call.sent_at, by_owner=True)
    await call.channel.gate.call(
        turn, "set_reminder", json.dumps({"text": text, "when": when, "priority": priority})
    )
    return None


def _closed(verb: str, reminder: Reminder) -> Message:
    undoable = reminder.state == "deleted" or not reminder.repeats
    buttons = ((Button("Undo", "reminder_reopen", str(reminder.id)),),) * undoable
    return Message(f"{verb}: {marked(reminder)}", buttons, reminder.trust, "receipt")


class RemindersFeature(Feature):
    def __init__(self, core: Core, tasks: TaskTools) -> None:
        self.clock = core.clock
        self.reminders = Reminders(core.db, core.clock)
        self.reminder_delivery = ReminderDelivery(self.reminders, core.db, core.clock, core.outbox)
        commands: list[Command | Tap] = [
            Command("remind", "Set a reminder: /remind in 5 minutes: tea", remind, takes_text=True),
            Command("reminders", "Your coming and overdue reminders", self.list_reminders, in_menu=True),
            Tap("reminder", self.show),
            Tap("reminder_done", self.done, once=True),
            Tap("reminder_delete", self.delete, once=True),
            Tap("reminder_reopen", self.reopen, once=True),
            Tap("snooze", self.snooze, once=True),
        ]
        super().__init__(
            purpose=Purpose.PLANNING,
            skills=[ReminderTools(core.clock, self.reminders, tasks).skill()],
            commands=commands,
            jobs=ReminderJobs(
                self.reminders,
                self.reminder_delivery,
                core.channel.runner,
                core.channel.gate,
                core.clock,
                core.settings,
            ).jobs(),
            context=[reminders_context(self.reminders, core.clock)],
            briefing=[self.due_today],
            is_busy=lambda: self.reminders.has_due_within(timedelta(minutes=1)),
            status_lines=lambda: {"Reminders": self.describe_coming()},
            after_clock_jump=[self.reminders.after_clock_jump],
        )

    def describe_coming(self) -> str:
        if not (coming := [each.due for each in self.reminders.timed() if each.due]):
            return "none"
        return f"{len(coming)}, the next {describe_moment(min(coming), self.clock)}"

    def list_reminders(self, _: Invocation) -> Message | str:
        if not (found := self.reminders.timed()):
            return "No reminders are waiting. Set one with /remind, or just tell me."
        title = f"**Reminders** ({literal(zone_name(self.clock.zone()))})"
        return self._listing(title, found)

    def show(self, call: Invocation) -> Message:
        reminder = self.reminders.get_open(int(call.text))
        buttons = (Button("Done", "reminder_done", call.text), Button("Delete", "reminder_delete", call.text))
        return Message(
            f"⏰ {describe(reminder, self.clock)}", (buttons[reminder.repeats :],), reminder.trust, "reminder"
        )

    def done(self, call: Invocation) -> Message:
        return _closed("✅ Done", self.reminders.close(int(call.text), "done"))

    def delete(self, call: Invocation) -> Message:
        return _closed("🗑 Deleted", self.reminders.close(int(call.text), "deleted"))

    def reopen(self, call: Invocation) -> Message:
        reminder = self.reminders.reopen(int(call.text))
        return Message(f"↩️ Open again: {line(reminder, self.clock)}", trust=reminder.trust, label="undo")

    def snooze(self, call: Invocation) -> Message:
        number, minutes = map(int, call.text.split())
        span = timedelta(minutes=minutes)
        # Tomorrow keeps the time of day.
        until = (self.clock.local() if span.days else self.clock.now()) + span
        reminder = self.reminders.snooze(number, until)
        text = f"💤 Snoozed until {literal(moment_in_full(until, self.clock))}\n> {literal(reminder.text)}"
        return Message(text, trust=reminder.trust, label="receipt")

    def _listing(self, title: str, found: list[Reminder]) -> Message:
        shown = found[:MAX_LISTED]
        lines = [title, *(f"{place}. {line(each, self.clock)}" for place, each in enumerate(shown, 1))]
        lines.append(
            "\n"
            + f"And {len(found) - len(shown)} more. " * (len(found) > len(shown))
            + "Tap one to finish or delete it."
        )
        buttons = tuple(
            (
                Button(
                    f"{place}. {shortened(' '.join(each.text.split()), LABEL_CHARACTERS)}",
                    "reminder",
                    str(each.id),
                ),
            )
            for place, each in enumerate(shown, 1)
        )
        return Message("\n".join(lines), buttons, trust_of(shown))

    async def due_today(self, occurrence: Occurrence) -> Paragraph:
        text, trust = briefing_lines(self.reminders, self.clock, occurrence.at)
        return Paragraph(text, f"Reminders: {STUB}" if trust is Trust.FOREIGN else None)


setup = RemindersFeature
