import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import accumulate, islice, pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from assistant.own_words import passages
from assistant.tool import MAX_CHOICES, Action, Effect, Outcome, Plan, Skill, Tool, TurnChannel
from assistant.tools.tasks import Handle, TaskTools
from assistant.turn import Turn
from services.core import Clock, DaywardError, Trust, literal
from services.core.day_words import Phrase
from services.core.days import day_phrase
from services.core.matching import share_found
from services.reminders.icalendar_rule import RULE_EXAMPLE
from services.reminders.phrases import EXAMPLES, has_time_of_day, part_of_day, read_phrase
from services.reminders.reminder import Reminder
from services.reminders.resolve import repeats
from services.reminders.schedule import Schedule
from services.reminders.store import Reminders, checked_text
from services.reminders.wording import describe, in_full, line, moment_in_short, shortened, trust_of
from services.tasks.task import Priority, Spot, Task

if TYPE_CHECKING:
    from services.reminders.readings import Reading

LIST_CHARACTERS = 6_000
LABEL_CHARACTERS = 30
PROMPTS_APART = timedelta(hours=1)


def as_the_owner_said(call: dict[str, Any], *, turn: Turn) -> dict[str, Any] | None:
    said = next((each for each in passages(call["text"], turn.owner_messages) if not each.is_unwanted), None)
    return call | {"text": said.spelling(call["text"])} if said and not call.get("as_prompt") else None


def _phrase(when: str) -> Phrase:
    """The words are all meant as a time, so "5pm Berlin" is "5pm Berlin time"."""
    if not (phrase := read_phrase(when) or day_phrase(when) or read_phrase(f"{when} time")):
        raise DaywardError(
            f"That time is not one that I can read. Put it like {EXAMPLES}. For any other routine, give an "
            f"RRULE as `when`, such as {RULE_EXAMPLE}, with DTSTART before it if it starts later."
        )
    return phrase


def _comes_too_often(schedule: Schedule) -> bool:
    walls = [each.wall for each in islice(schedule.occurrences(), 100)]
    return any(later - earlier < PROMPTS_APART for earlier, later in pairwise(walls))


def _terms(reminder: Reminder) -> str:
    """What the owner has set. A routine's next due time is left out, as it changes by itself."""
    timing = reminder.schedule and (reminder.schedule.wording or reminder.schedule.due.timestamp())
    return f"{reminder.text} {reminder.priority} {timing}"


@dataclass
class ReminderTools:
    clock: Clock
    reminders: Reminders
    tasks: TaskTools

    async def plan_reminder(
        self,
        text: str,
        when: str | None = None,
        priority: Priority = "normal",
        as_prompt: bool = False,
        *,
        turn: Turn,
    ) -> Plan:
        from services.reminders.readings import readings, with_time  # Its patterns would slow every start.

        arguments = {"text": checked_text(text), "priority": priority, "as_prompt": as_prompt}
        title = "Carry out later" if as_prompt else "Add a task" if when is None else "Set a reminder"
        # Someone else's text, or a job, must not be able to leave instructions for a later turn.
        plan = Plan(arguments, Effect.CHANGE if as_prompt else None, f"**{title}**", card_trust=Trust.OWNER)
        if when is None and not as_prompt:
            return replace(plan, card=f"{plan.card}\n> {literal(text.strip())}")
        # With an empty `when`, as /remind gives it, the time is sought in the text.
        found = with_time(text.strip(), _phrase(when)) if when and when.strip() else readings(text)
        return self._timed_plan(plan, found, turn, as_prompt)

    async def set_reminder(
        self,
        text: str,
        priority: Priority = "normal",
        as_prompt: bool = False,
        schedule: str | None = None,
        *,
        action: Action,
    ) -> Outcome:
        """Without when, a to-do. when: as said, in English: in 3 hours, Friday 9am, daily 8am.
        as_prompt: a job for you then."""
        if not schedule:
            return await self.tasks.add(text, priority, action)
        timing = Schedule.from_json(schedule)
        reminder = self.reminders.add(action.key, text, timing, action.trust, priority, as_prompt)
        return self._outcome("⏰", reminder, reminder.id)

    async def claim_reminder(self, number: int | Handle) -> None:
        if isinstance(number, dict):
            await self.tasks.claim(number)
        else:
            self.reminders.save(replace(self.reminders.get(number), trust=Trust.OWNER))

    async def take_back(self, number: int | Handle) -> str:
        if isinstance(number, dict):
            return await self.tasks.undo(number)
        return f"Removed: {literal(self.reminders.close(number, 'deleted').text)}"

    async def list_reminders(self) -> Outcome:
        """And to-dos."""
        tasks, trouble = await self.tasks.open()
        found: list[Reminder | Task] = [*self.reminders.timed(), *tasks]
        lines = [self._listed(each) for each in found]
        count = sum(total <= LIST_CHARACTERS for total in accumulate(len(each) + 1 for each in lines))
        if count < len(found):
            lines[count:] = [
                f"And {len(found) - count} more, left out for length. /reminders and /tasks show them."
            ]
        return Outcome(
            "\n".join([*lines, trouble]).strip() or "There are no open reminders or tasks.",
            trust_of(found[:count]),
            paths=tuple({each.spot.path for each in found[:count] if isinstance(each, Task)}),
        )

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
        found, sure = self._find(which, (await self.tasks.open()).tasks)
        if len(found) > MAX_CHOICES:
            raise DaywardError(
                f"{len(found)} fit. Give more of its words, or its number from list_reminders."
            )
        plans, texts, refusals = [], [], []
        for reminder in found:
            try:
                plans.append(
                    self.tasks.plan(reminder, action, when, text, priority)
                    if isinstance(reminder, Task)
                    else self._plan_edit(reminder, when, text, priority, turn)
                    if action == "change"
                    else self._plan_closing(reminder, action == "done")
                )
                texts.append(reminder.text)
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
            for label, timing in (plan.choices or {shortened(texts[place - 1], 30): {}}).items()
        }
        return Plan(
            {},
            card="\n\n".join(cards),
            card_trust=trust_of(found),
            choices=choices,
            question="Which one do you mean?",
        )

    async def change_reminder(
        self,
        number: int = 0,
        text: str | None = None,
        priority: Priority | None = None,
        schedule: str | None = None,
        close: Literal["done", "deleted"] | None = None,
        task: Spot | None = None,
        due: date | None = None,
        *,
        action: Action,
        channel: TurnChannel,
    ) -> Outcome:
        """Also for a to-do. which: words of it."""
        if task:
            return await self.tasks.change(task, close, text, due, priority, action)
        if close:
            closed = self.reminders.close(number, close)
            symbols = {"open": "✅ Done, and it goes on:", "done": "✅ Done:", "deleted": "🗑 Deleted:"}
            outcome = self._outcome(symbols[closed.state], closed, number, is_closed=True)
            return replace(outcome, text=f"{symbols[closed.state]} {outcome.text}")
        before = self.reminders.get_open(number)
        after = replace(before, priority=priority or before.priority)
        after = replace(after, text=text, trust=action.trust) if text else after
        after = (
            self.reminders.reschedule(after, Schedule.from_json(schedule))
            if schedule
            else self.reminders.save(after)
        )
        channel.outbox.withdraw(("reminder_done", "reminder_delete", "snooze"), number)
        undo = [TypeAdapter(Reminder).dump_json(before).decode(), _terms(after)]
        return self._outcome("✏️ Changed:", after, undo)

    async def change_back(self, before: int | str | list[str] | Handle) -> str:
        """Takes the number of one that was closed, or the whole of one that was edited and its new terms."""
        if isinstance(before, dict):
            return await self.tasks.undo(before)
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
        phrase = _phrase(when)
        if reminder.repeats and not repeats(phrase):
            assert reminder.schedule
            raise DaywardError(
                f"It repeats {reminder.schedule.wording}. Give the whole new rule, or delete it."
            )
        # A day alone keeps the time of day, and a time of day alone keeps the day.
        if reminder.due and not repeats(phrase):
            due = self.clock.local(reminder.due)
            if phrase.keys() <= {"time", "part", "zone"}:
                phrase |= _phrase(max(due.date(), self.clock.local(turn.at).date()).isoformat())
            elif "span" not in phrase and not has_time_of_day(phrase) and not part_of_day(phrase):
                phrase |= _phrase(f"{due:%H:%M}")
        from services.reminders.readings import Reading

        return self._timed_plan(plan, [Reading(reminder.text, phrase)], turn, reminder.is_prompt)

    def _plan_closing(self, reminder: Reminder, done: bool) -> Plan:
        card = f"**{'Mark this as done?' if done else 'Delete this?'}** {describe(reminder, self.clock)}"
        return Plan(
            {"number": reminder.id, "close": "done" if done else "deleted"},
            card=card,
            card_trust=reminder.trust,
        )

    def _timed_plan(self, plan: Plan, found: list["Reading"], turn: Turn, is_prompt: bool) -> Plan:
        """The plan with its schedule, or with a button for each time and text that may have been meant."""
        from services.reminders.offers import offers_for

        offers = offers_for(found, turn.at, self.clock.zone(turn.at))
        texts = {
            each.moved_to(self.clock.zone()): text
            for each, text in islice(offers.texts.items(), MAX_CHOICES - 1)
        }
        if is_prompt and any(_comes_too_often(each) for each in texts):
            raise DaywardError("A prompt can repeat once an hour at most, as each run calls the model.")
        differ, is_new = len(set(texts.values())) > 1, "number" not in plan.arguments
        options = {
            each: {"schedule": each.as_json()} | ({"text": text} if is_new else {})
            for each, text in texts.items()
        }
        first = next(iter(texts))
        card = f"{plan.card}" + f"\n> {literal(texts[first])}" * (is_new and not differ)
        if not offers.question:
            card += f"\n\n_Time:_ {literal(in_full(first, self.clock))}"
            return replace(plan, arguments=plan.arguments | options[first], card=card)
        choices: dict[str, dict[str, Any]] = {}
        has_routine = any(each.rule for each in texts)
        for place, (each, text) in enumerate(texts.items(), 1):
            label = (
                f"({place}) " * has_routine
                + moment_in_short(each.due, self.clock)
                + f", {each.wording}" * bool(each.rule)
            )
            choices[label + f": {shortened(text, LABEL_CHARACTERS)}" * differ] = options[each]
            # A phone cuts a long button short.
            card += f"\n- {literal(label)}{f': {literal(text)}' * differ}" * (differ or has_routine)
        if is_new and not is_prompt and not found[0].phrase:
            choices["Keep as a task"] = {"text": found[0].text}
        return replace(
            plan,
            card=f"{card}\n\n{literal(offers.question)}",
            choices=choices,
            question="When shall I remind you? Pick a time, or name another.",
        )

    def _outcome(self, symbol: str, reminder: Reminder, undo: object, *, is_closed: bool = False) -> Outcome:
        stored = describe(reminder, self.clock, with_later_times=not is_closed)
        return Outcome(f"Number {reminder.id}: {stored}", reminder.trust, f"{symbol} {stored}", undo)

    def _listed(self, each: Reminder | Task) -> str:
        return (
            self.tasks.line(each) if isinstance(each, Task) else f"{each.id}. {line(each, self.clock, 300)}"
        )

    def _find(self, which: str, tasks: list[Task]) -> tuple[list[Reminder | Task], bool]:
        """The reminders and tasks that match best, and whether they hold all of the words."""
        if number := re.fullmatch(r"(?i)\s*(?:#|number |reminder )?(\d+)\.?\s*", which):
            return [self.reminders.get_open(int(number[1]))], True
        waiting: list[Reminder | Task] = [*self.reminders.timed(), *tasks]
        if exact := [each for each in waiting if each.text.casefold() == which.strip().casefold()]:
            return exact, True
        words = re.sub(r"(?i)\b(reminder|task)\b", "", which)
        shares = {each: share_found(words, each.text) for each in waiting}
        if best := max(shares.values(), default=0):
            return [each for each in waiting if shares[each] == best], best == 1
        # Someone else's words stay out of the prompt.
        own = [self._listed(each) for each in waiting if each.trust is Trust.OWNER][:MAX_CHOICES]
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
                rare_arguments=("priority",),
                keywords="priority urgent important",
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
        return Skill("reminders", tools, alias="schedule")
