"""The owner's reminders."""

import sqlite3
from dataclasses import replace
from datetime import datetime, timedelta

from services.core import Clock, Database, DaywardError, Trust, instant, is_blank
from services.reminders.reminder import Reminder, State
from services.reminders.resolve import recalculated
from services.reminders.schedule import Schedule
from services.tasks.task import Priority

MAX_TEXT_CHARACTERS = 2000
OVERDUE_FOR = timedelta(days=7)
NAMED_IN = "reminders_named_in_briefing"


def checked_text(text: str) -> str:
    if is_blank(text):
        raise DaywardError("Say what it is about, as in /remind tomorrow at 9: call the bank.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise DaywardError(f"A reminder holds {MAX_TEXT_CHARACTERS} characters at most. Shorten it.")
    return text.strip()


class Reminders:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def add(
        self,
        key: str,
        text: str,
        schedule: Schedule | None,
        trust: Trust,
        priority: Priority = "normal",
        is_prompt: bool = False,
    ) -> Reminder:
        """The same key again adds nothing."""
        schedule = schedule and self._stamped(schedule)
        with self._db.transaction(durable=True):
            self._db.execute(
                """INSERT OR IGNORE INTO reminders (key, text, priority, is_prompt, trust, state, due_at,
                   schedule) VALUES (?, ?, ?, ?, ?, 'open', ?, ?)""",
                *(key, checked_text(text), priority, is_prompt, trust),
                *(schedule and schedule.due.timestamp(), schedule and schedule.as_json()),
            )
        return self._where("key = ?", key)[0]

    def get(self, number: int) -> Reminder:
        if not (found := self._where("id = ?", str(number))):
            raise DaywardError(f"There is no reminder number {number}.")
        return found[0]

    def get_open(self, number: int) -> Reminder:
        reminder = self.get(number)
        if reminder.state != "open":
            raise DaywardError(f"That one is already {reminder.state}.")
        return reminder

    def save(self, reminder: Reminder) -> Reminder:
        self._db.execute(
            """UPDATE reminders SET text = ?, priority = ?, trust = ?, state = ?, due_at = ?, schedule = ?,
               attempts = 0 WHERE id = ?""",
            *(checked_text(reminder.text), reminder.priority, reminder.trust, reminder.state),
            reminder.due and reminder.due.timestamp(),
            reminder.schedule and reminder.schedule.as_json(),
            reminder.id,
        )
        return self.get(reminder.id)

    def reschedule(self, reminder: Reminder, schedule: Schedule) -> Reminder:
        return self.save(replace(reminder, schedule=schedule, due=schedule.due))

    def close(self, number: int, state: State) -> Reminder:
        """Marking a routine as done settles only the occurrence that was sent."""
        with self._db.transaction():
            reminder = self.get(number)
            self._db.execute("UPDATE reminders SET state = ? WHERE key = ?", state, f"snooze:{number}")
            return (
                reminder
                if reminder.repeats and state == "done"
                else self.save(replace(reminder, state=state))
            )

    def restore(self, before: Reminder) -> Reminder:
        """A routine goes on from now, without the occurrences that passed in between."""
        if before.schedule and before.repeats:
            coming = before.schedule.moved_to(self._clock.zone()).after(self._clock.now())
            return self.reschedule(before, coming) if coming else self.save(replace(before, state="done"))
        return self.save(before)

    def reopen(self, number: int) -> Reminder:
        reminder = self.get(number)
        return reminder if reminder.state == "open" else self.restore(replace(reminder, state="open"))

    def snooze(self, number: int, until: datetime) -> Reminder:
        """A routine keeps its own times, so a single copy of it is snoozed."""
        reminder, once = self.get(number), self._stamped(Schedule.once(until))
        if not reminder.repeats or reminder.state == "deleted":
            return self.reschedule(self.get_open(number), once)
        copy = self.add(f"snooze:{number}", reminder.text, once, reminder.trust)
        return self.reschedule(replace(reminder, id=copy.id, state="open"), once)

    def timed(self) -> list[Reminder]:
        """Overdue ones first. Those that are not of high priority drop out after a week."""
        self._follow_owner()
        lapsed = self._clock.now() - OVERDUE_FOR
        found = self._where("state = 'open' AND schedule IS NOT NULL ORDER BY due_at, id")
        return [
            each
            for each in found
            if each.due or each.priority == "high" or (each.schedule and each.schedule.due > lapsed)
        ]

    def newly_overdue(self, briefing: datetime) -> list[Reminder]:
        """Those that no other briefing has named. One that is snoozed and rings again counts anew."""
        overdue = {f"{it.id} {it.schedule.due}": it for it in self.timed() if it.schedule and it.overdue}
        named = self._db.get_state(NAMED_IN, {})
        named = {key: named.get(key, briefing.timestamp()) for key in overdue}
        self._db.set_state(NAMED_IN, named)
        return [each for key, each in overdue.items() if named[key] == briefing.timestamp()]

    def due(self, *, prompts: bool) -> list[Reminder]:
        self._follow_owner()
        return self._where(
            "state = 'open' AND due_at <= ? AND is_prompt = ? ORDER BY due_at, priority != 'high', id",
            self._clock.now().timestamp(),
            prompts,
        )

    def has_due_within(self, span: timedelta) -> bool:
        return bool(self._where("state = 'open' AND due_at <= ?", (self._clock.now() + span).timestamp()))

    def after_clock_jump(self, seconds_ahead: float) -> list[str]:
        moved, early = self._recalculate(seconds_ahead), self._take_back_early()
        return [
            *["Reminders that came early will come again at their time."] * bool(early),
            *["Reminders set meanwhile now count from the true time; see /reminders."] * bool(moved),
        ]

    def _recalculate(self, seconds_ahead: float) -> int:
        """After the clock was ahead: recalculate what was set meanwhile. Returns how many moved."""
        now, count = self._clock.now(), 0
        for each in self._where("json_extract(schedule, '$.set_at') > ?", now.timestamp()):
            assert each.schedule
            said_at = min(instant(each.schedule.set_at - seconds_ahead), now)
            schedule = recalculated(each.schedule, said_at, self._clock.zone())
            if each.schedule.began:
                schedule = schedule.after(now) or schedule
            self.save(replace(each, schedule=schedule, due=each.due and schedule.due))
            count += each.state == "open" and schedule != each.schedule
        return count

    def _take_back_early(self) -> int:
        """After the clock was ahead: what it had sent before its time is due again."""
        now, count = self._clock.now(), 0
        for each in self._where("schedule IS NOT NULL AND state != 'deleted'"):
            assert each.schedule
            used_up = not each.due and (each.repeats or each.is_prompt)
            owed = replace(each.schedule, wall=each.schedule.began or each.schedule.wall).after(now)
            if (each.state == "open" or used_up) and owed and (not each.due or owed.due < each.due):
                self.reschedule(replace(each, state="open"), owed)
                count += 1
        return count

    def count_attempt(self, reminder: Reminder) -> int:
        """How often this occurrence has been started."""
        sql = "UPDATE reminders SET attempts = attempts + 1 WHERE id = ? RETURNING attempts"
        return int(self._db.value(sql, reminder.id))

    def _stamped(self, schedule: Schedule) -> Schedule:
        return replace(schedule, set_at=schedule.set_at or self._clock.now().timestamp())

    def _follow_owner(self) -> None:
        """A routine that fell due before the journey stays due."""
        zone = self._clock.zone()
        left_behind = (
            """state = 'open' AND due_at > ? AND json_extract(schedule, '$.follows_owner')
               AND json_extract(schedule, '$.zone') != ?""",
            self._clock.now().timestamp(),
            zone.key,
        )
        if self._where(*left_behind):
            with self._db.transaction():
                for reminder in self._where(*left_behind):
                    assert reminder.schedule
                    self.reschedule(reminder, reminder.schedule.moved_to(zone))

    def _where(self, condition: str, *values: object) -> list[Reminder]:
        return [_reminder(row) for row in self._db.all(f"SELECT * FROM reminders WHERE {condition}", *values)]


def _reminder(row: sqlite3.Row) -> Reminder:
    return Reminder(
        id=row["id"],
        text=row["text"],
        priority=row["priority"],
        is_prompt=bool(row["is_prompt"]),
        trust=Trust(row["trust"]),
        state=row["state"],
        schedule=Schedule.from_json(row["schedule"]) if row["schedule"] else None,
        due=instant(row["due_at"]) if row["due_at"] else None,
    )
