import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import accumulate, islice
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from assistant.own_words import passages
from assistant.tool import MAX_CHOICES, Action, Effect, Outcome, Plan, Skill, Tool, TurnChannel
from assistant.turn import Turn
from services.core import Clock, DaywardError, Trust, literal
from services.core.days import day_phrase
from services.core.matching import share_found
from services.reminders.phrases import EXAMPLES, read_phrase
from services.reminders.reminder import Priority, Reminder
from services.reminders.resolve import UnclearTime, resolve, usual_offers
from services.reminders.schedule import Schedule
from services.reminders.store import Reminders, checked_text
from services.reminders.wording import describe, in_full, line, moment_in_short, shortened, trust_of

LIST_CHARACTERS = 6_000
PROMPTS_APART = timedelta(hours=1)


def as_the_owner_said(call: dict[str, Any], *, turn: Turn) -> dict[str, Any] | None:
    said = next((each for each in passages(call["text"], turn.owner_messages) if not each.is_unwanted), None)
    return call | {"text": said.spelling(call["text"])} if said and not call.get("as_prompt") else None


def _numbered(reminder: Reminder, clock: Clock) -> str:
    return f"{reminder.id}. {'Task: ' * (not reminder.schedule)}{line(reminder, clock, 300)}"


def _names_only_a_day(when: str) -> bool:
    phrase = read_phrase(when) or day_phrase(when) or {}
    day = phrase.get("day", {})
    has_part = "part" in day or day.get("near") == "tonight"
    return bool(phrase) and phrase.keys() <= {"day", "weekday", "week"} and not has_part


def _terms(reminder: Reminder) -> str:
    """What the owner has set. A routine's next due time is left out, as it changes by itself."""
    timing = reminder.schedule and (reminder.schedule.wording or reminder.schedule.due.timestamp())
    return f"{reminder.text} {reminder.priority} {timing}"


@dataclass
class ReminderTools:
    clock: Clock
    reminders: Reminders

    async def plan_reminder(
        self,
        text: str,
        when: str | None = None,
        priority: Priority = "normal",
        as_prompt: bool = False,
        *,
        turn: Turn,
    ) -> Plan:
        arguments = {"text": checked_text(text), "priority": priority, "as_prompt": as_prompt}
        title = "Carry out later" if as_prompt else "Add a task" if when is None else "Set a reminder"
        card = f"**{title}**\n> {literal(text.strip())}"
        # Someone else's text, or a job, must not be able to leave instructions for a later turn.
        plan = Plan(arguments, Effect.CHANGE if as_prompt else None, card, card_trust=Trust.OWNER)
        return plan if when is None and not as_prompt else self._timed_plan(plan, when or "", turn, as_prompt)

    async def set_reminder(
        self,
        text: str,
        priority: Priority = "normal",
        as_prompt: bool = False,
        schedule: str | None = None,
        *,
        action: Action,
    ) -> Outcome:
        """Set a reminder, or with no `when` a to-do. when: as said, in English: in 3 hours, Friday 9am,
        every day 08:00. as_prompt: a job for you to do then."""
        timing = Schedule.from_json(schedule) if schedule else None
        reminder = self.reminders.add(action.key, text, timing, action.trust, priority, as_prompt)
        return self._outcome("⏰" if timing else "📋", reminder, reminder.id)

    async def claim_reminder(self, number: int) -> None:
        self.reminders.save(replace(self.reminders.get(number), trust=Trust.OWNER))

    async def take_back(self, number: int) -> str:
        return f"Removed: {literal(self.reminders.close(number, 'deleted').text)}"

    async def list_reminders(self) -> Outcome:
        """List open reminders and tasks."""
        found = self.reminders.timed() + self.reminders.tasks()
        lines = [_numbered(each, self.clock) for each in found]
        count = sum(total <= LIST_CHARACTERS for total in accumulate(len(each) + 1 for each in lines))
        if count < len(found):
            lines[count:] = [
                f"And {len(found) - count} more, left out for length. /reminders and /tasks show them."
            ]
        return Outcome("\n".join(lines) or "There are no open reminders or tasks.", trust_of(found[:count]))

    async def plan_change(
        self,
        which: Annotated[str, Field(coerce_numbers_to_str=True)],
        action: Literal["change", "done", "delete"] = "change",
        when: str | None = None,
        text: str | None = None,
        priority: Priority | None = None,
        *,
        turn: Turn,
    ) -> Plan:
        found, sure = self._find(which)
        if len(found) > MAX_CHOICES:
            raise DaywardError(
                f"{len(found)} fit. Give more of its words, or its number from list_reminders."
            )
        plans, refusals = [], []
        for reminder in found:
            try:
                plans.append(
                    self._plan_edit(reminder, when, text, priority, turn)
                    if action == "change"
                    else self._plan_closing(reminder, action == "done")
                )
            except DaywardError as refusal:
                refusals.append(refusal)
        if not plans:
            raise refusals[0]
        if sure and len(found) == 1:
            return plans[0]
        cards = [f"({place}) {plan.card}" for place, plan in enumerate(plans, 1)]
        choices = {
            f"{place}: {label}": plan.arguments | timing
            for place, plan in enumerate(plans, 1)
            for label, timing in (
                plan.choices or {shortened(self.reminders.get(plan.arguments["number"]).text, 30): {}}
            ).items()
        }
        card = "\n\n".join(["Which one do you mean?", *cards])
        return Plan({}, card=card, card_trust=trust_of(found), choices=choices)

    async def change_reminder(
        self,
        number: int,
        text: str | None = None,
        priority: Priority | None = None,
        schedule: str | None = None,
        close: Literal["done", "deleted"] | None = None,
        *,
        action: Action,
        channel: TurnChannel,
    ) -> Outcome:
        """Move, reword, tick off or delete a reminder or to-do. which: words of it."""
        if close:
            closed = self.reminders.close(number, close)
            symbols = {"open": "✅ Done, and it goes on:", "done": "✅ Done:", "deleted": "🗑 Deleted:"}
            return self._outcome(symbols[closed.state], closed, number)
        before = self.reminders.get_open(number)
        after = replace(before, priority=priority or before.priority)
        after = replace(after, text=text, trust=action.trust) if text else after
        after = (
            self.reminders.reschedule(after, Schedule.from_json(schedule))
            if schedule
            else self.reminders.save(after)
        )
        channel.outbox.withdraw(("reminder_done", "reminder_delete", "task_done", "snooze"), number)
        undo = [TypeAdapter(Reminder).dump_json(before).decode(), _terms(after)]
        return self._outcome("✏️ Changed:", after, undo)

    async def change_back(self, before: int | str | list[str]) -> str:
        """Takes the number of one that was closed, or the whole of one that was edited and its new terms."""
        if isinstance(before, int):
            return f"Open again: {line(self.reminders.reopen(before), self.clock)}"
        stored, *edited = [before] if isinstance(before, str) else before
        earlier = TypeAdapter(Reminder).validate_json(stored)
        now = self.reminders.get(earlier.id)
        if edited and (now.state != "open" or _terms(now) not in (*edited, _terms(earlier))):
            raise DaywardError("That reminder has been changed again since, so it stays as it is.")
        restored = self.reminders.restore(earlier)
        return f"As it was: {line(restored, self.clock)}"

    def _plan_edit(
        self, reminder: Reminder, when: str | None, text: str | None, priority: Priority | None, turn: Turn
    ) -> Plan:
        if not (text or when or priority):
            raise DaywardError("Give the new text, time or priority.")
        news = [
            f"\n\n_New {name}:_ {literal(new)}"
            for name, new in [("text", text), ("priority", priority)]
            if new
        ]
        plan = Plan(
            {"number": reminder.id, "text": text and checked_text(text), "priority": priority},
            card=f"**Change this?** {describe(reminder, self.clock)}{''.join(news)}",
            card_trust=reminder.trust,
        )
        if not when:
            return plan
        if reminder.repeats and "repeat" not in (read_phrase(when) or day_phrase(when) or {"repeat": {}}):
            assert reminder.schedule
            raise DaywardError(
                f"It repeats {reminder.schedule.wording}. Give the whole new rule, or delete it."
            )
        if reminder.due and _names_only_a_day(when):
            when += f" at {self.clock.local(reminder.due):%H:%M}"
        day = reminder.due and max(self.clock.local(reminder.due).date(), self.clock.local(turn.at).date())
        return self._timed_plan(plan, when, turn, reminder.is_prompt, day)

    def _plan_closing(self, reminder: Reminder, done: bool) -> Plan:
        card = f"**{'Mark this as done?' if done else 'Delete this?'}** {describe(reminder, self.clock)}"
        return Plan(
            {"number": reminder.id, "close": "done" if done else "deleted"},
            card=card,
            card_trust=reminder.trust,
        )

    def _timed_plan(
        self, plan: Plan, when: str, turn: Turn, is_prompt: bool, day: date | None = None
    ) -> Plan:
        """The plan with its schedule, or with a button for each time that may have been meant.

        A time of day alone falls on `day`, if there is one.
        """
        zone = self.clock.zone(turn.at)
        try:
            if not when.strip():
                raise UnclearTime("No time was given.", usual_offers(self.clock.local()))
            if not (phrase := read_phrase(when) or day_phrase(when)):
                raise DaywardError(f"That time is not one that I can read. Put it like {EXAMPLES}.")
            if day and phrase.keys() <= {"time", "part", "zone"}:
                phrase |= read_phrase(day.isoformat()) or {}
            why, offers = None, [resolve(phrase, turn.at, zone).moved_to(self.clock.zone())]
        except UnclearTime as unclear:
            why, offers = str(unclear), unclear.offers
        first, *second = islice(offers[0].occurrences(), 2)
        if is_prompt and second and second[0].wall - first.wall < PROMPTS_APART:
            raise DaywardError("A prompt can repeat once an hour at most, as each run calls the model.")
        if not why:
            card = f"{plan.card}\n\n_Time:_ {literal(in_full(first, self.clock))}"
            return replace(plan, arguments=plan.arguments | {"schedule": first.as_json()}, card=card)
        choices: dict[str, dict[str, Any]] = {
            moment_in_short(offer.due, self.clock) + f", {offer.wording}" * bool(offer.rule): {
                "schedule": offer.as_json()
            }
            for offer in offers
        }
        if not when.strip() and not is_prompt:
            choices["Keep as a task"] = {}
        return replace(plan, card=f"{plan.card}\n\n{why} Pick a time, or name another.", choices=choices)

    def _outcome(self, symbol: str, reminder: Reminder, undo: object) -> Outcome:
        stored = describe(reminder, self.clock)
        return Outcome(f"Number {reminder.id}: {stored}", reminder.trust, f"{symbol} {stored}", undo)

    def _find(self, which: str) -> tuple[list[Reminder], bool]:
        """The reminders that match best, and whether they hold all of the words."""
        if number := re.fullmatch(r"(?i)\s*(?:#|number |reminder |task )?(\d+)\.?\s*", which):
            return [self.reminders.get_open(int(number[1]))], True
        waiting = self.reminders.timed() + self.reminders.tasks()
        if exact := [each for each in waiting if each.text.casefold() == which.strip().casefold()]:
            return exact, True
        words = re.sub(r"(?i)\b(reminder|task)\b", "", which)
        shares = {each: share_found(words, each.text) for each in waiting}
        if best := max(shares.values(), default=0):
            return [each for each in waiting if shares[each] == best], best == 1
        # Someone else's words stay out of the prompt.
        own = [_numbered(each, self.clock) for each in waiting if each.trust is Trust.OWNER][:MAX_CHOICES]
        rest = [f"list_reminders shows all {len(waiting)}."] * (len(own) < len(waiting))
        listed = "\n".join(["Open are:", *own, *rest]) if waiting else "None is open."
        raise DaywardError(f"No reminder or task has those words. {listed}")

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.set_reminder,
                Effect.ADD,
                "Setting the reminder",
                prepare=self.plan_reminder,
                always_loaded=True,
                undo=self.take_back,
                text_argument="text",
                own_words=as_the_owner_said,
                claim=self.claim_reminder,
                resumable=True,
            ),
            Tool(
                self.list_reminders,
                Effect.READ,
                "Reading your reminders",
                always_loaded=True,
                keywords="todo show overdue",
            ),
            Tool(
                self.change_reminder,
                Effect.CHANGE,
                "Changing the reminder",
                prepare=self.plan_change,
                always_loaded=True,
                rare_arguments=("priority",),
                keywords="todo edit update reschedule postpone snooze cancel remove stop finish done"
                " priority",
                undo=self.change_back,
            ),
        ]
        return Skill("reminders", tools)
