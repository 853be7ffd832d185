"""Sends what is due. A reminder is queued and advanced in one transaction, and so exactly once."""

from dataclasses import replace
from datetime import timedelta
from itertools import islice

from services.core import Clock, Database, Trust, describe_span
from services.core.outbox import Button, Message, Outbox, Urgency
from services.reminders.reminder import Reminder, State
from services.reminders.store import Reminders
from services.reminders.wording import marked, moment_in_short

LATE_AFTER = timedelta(minutes=1)
SNOOZES = {"Snooze 10 min": 10, "Snooze 1 h": 60, "Tomorrow": 24 * 60}


class ReminderDelivery:
    def __init__(self, reminders: Reminders, db: Database, clock: Clock, outbox: Outbox) -> None:
        self._reminders, self._db, self._clock, self._outbox = reminders, db, clock, outbox

    async def send_next(self) -> bool:
        due = self._reminders.due(prompts=False)
        if due:
            self.send(due[0])
        return bool(due)

    def send(self, reminder: Reminder, below: str = "", trust: Trust = Trust.OWNER) -> None:
        """Nothing happens if it has been changed or sent since it was read."""
        with self._db.transaction():
            if self._reminders.get(reminder.id) != reminder:
                return
            text = "\n".join(filter(None, [f"⏰ {marked(reminder)}", self._advance(reminder)]))
            self._outbox.put(
                Message(
                    f"{text}\n\n{below}".strip(),
                    () if reminder.is_prompt else _buttons(reminder),
                    Trust.of(reminder.trust, trust),
                    label="reminder",
                    urgency=Urgency.FIRST,
                )
            )

    def _advance(self, reminder: Reminder) -> str:
        """Move on to the next occurrence, and say whether this one is late."""
        assert reminder.schedule
        now, first = self._clock.now(), reminder.schedule
        passed, coming = [first], None
        for each in islice(first.moved_to(self._clock.zone()).occurrences(), 1, None):
            if each.due > now:
                coming = each
                break
            passed.append(each)
        if coming:
            self._reminders.reschedule(reminder, replace(coming, began=first.began or first.wall))
        else:
            state: State = "done" if reminder.repeats or reminder.is_prompt else "open"
            self._reminders.save(replace(reminder, due=None, state=state))

        remarks, due = [], passed[-1].due
        if now - due > LATE_AFTER:
            remarks.append(
                f"{describe_span(now - due)} late: it was due {moment_in_short(due, self._clock)}."
            )
        if missed := len(passed) - 1:
            times = f"{missed} earlier times, from" if missed > 1 else "an earlier time,"
            remarks.append(f"This also stands for {times} {moment_in_short(first.due, self._clock)}.")
        return f"_{' '.join(remarks)}_" if remarks else ""


def _buttons(reminder: Reminder) -> tuple[tuple[Button, ...], ...]:
    snoozes = [Button(label, "snooze", f"{reminder.id} {span}") for label, span in SNOOZES.items()]
    return (Button("Done", "reminder_done", str(reminder.id)),), tuple(
        snoozes[: 2 if reminder.repeats else 3]
    )
