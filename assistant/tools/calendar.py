"""Code finds the event from the owner's words, so that no agenda has to enter the prompt and taint it."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from assistant.tool import Effect, Outcome, Plan, Skill, Tool
from assistant.tools.arguments import PLAIN_INTEGER, LocalTime
from services.calendar.event import DAY, Event, EventDraft, Times, one_line
from services.calendar.service import has_writable_calendar
from services.calendar.wording import hours, when
from services.calendar.writing import CalendarWriter
from services.core import DaywardError, Trust, literal

Minutes = Annotated[int, Field(ge=1, le=14 * 24 * 60), PLAIN_INTEGER]
MAX_CHOICES = 6
TOLD = "It has invitees, who may be told."


def _drafted(draft: EventDraft, event: Event) -> str:
    details = {"Place": draft.location, "Calendar": draft.calendar, "Invited": ", ".join(draft.invitees)}
    lines = (f"{name}: {literal(value)}" for name, value in details.items() if value)
    return "\n".join([f"**{literal(draft.title)}**", when(event), *lines])


class EventChange(NamedTuple):
    """Holds no calendar text, as frozen arguments may be shown to the model again."""

    source: str
    day: date
    event_id: str
    times: Times | None
    whole_series: bool
    words: str


@dataclass
class CalendarTools:
    writer: CalendarWriter

    async def plan_creation(
        self,
        title: str,
        day: date,
        at: LocalTime | None = None,
        minutes: Minutes = 60,
        days: Annotated[int, Field(ge=1, le=366), PLAIN_INTEGER] = 1,
        location: str = "",
        calendar: str = "",
        invitees: Annotated[list[str] | None, Field(description="Email addresses.")] = None,
    ) -> Plan:
        times = self.writer.times(day, at, days * DAY if at is None else timedelta(minutes=minutes))
        draft = EventDraft(
            str(uuid.uuid4()), one_line(title), one_line(location), one_line(calendar), invitees or []
        )
        if not draft.title:
            raise DaywardError("An event needs a title.")
        if not all(re.fullmatch(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+", address) for address in draft.invitees):
            raise DaywardError("Give each invitee as a plain email address.")
        card = f"**Add an event**\n{_drafted(draft, self.writer.preview(times))}"
        effect = Effect.OUTWARD if invitees else None
        return Plan({"draft": draft, "times": times}, effect, card, card_trust=Trust.OWNER)

    async def create_event(self, draft: EventDraft, times: Times) -> Outcome:
        """at: HH:MM, or none for all day."""
        event, undo = await self.writer.create(draft, times)
        return Outcome(f"Added for {when(event)}.", receipt=f"📅 Added {_drafted(draft, event)}", undo=undo)

    async def plan_change(
        self,
        action: Literal["move", "cancel"],
        title: str,
        day: date,
        new_day: date | None = None,
        new_at: LocalTime | None = None,
        new_minutes: Minutes | None = None,
        whole_series: bool = False,
    ) -> Plan:
        def target(event: Event) -> Times | None:
            if action == "cancel":
                return None
            start = event.start.time() if new_at is None and not event.all_day else new_at
            length = timedelta(hours=1) if event.all_day and new_at is not None else event.length
            length = timedelta(minutes=new_minutes) if new_minutes else length
            times = self.writer.times(new_day or event.first_day, start, length)
            if event.has_times_of(self.writer.preview(times)):
                raise DaywardError("It is at that time already. Give new_day, new_at or new_minutes.")
            return times

        return self._plan(await self.writer.find(title, day), title, whole_series, target)

    async def change_event(self, change: EventChange) -> Outcome:
        """day: its date until now."""
        event = await self.writer.get(change.source, change.day, change.event_id)
        undo = await self.writer.change(event, change.times, change.whole_series)
        moved = change.times and self.writer.preview(change.times)
        result = f"Moved to {when(moved)}" if moved else f"Cancelled: {when(event)}"
        receipt = f"📅 {self._changed(event, change, done=True)}"
        return Outcome(f"{result}.", receipt=receipt, receipt_trust=self.writer.trust_of([event]), undo=undo)

    async def restore_calendar(self, undo: list[Any]) -> str:
        remark = await self.writer.restore(*undo)
        return f"The event is back. {remark}" if remark else "Your calendar is as it was."

    def _tool(self, run: Any, prepare: Any, activity: str, keywords: str, *rare_arguments: str) -> Tool:
        return Tool(
            run,
            Effect.CHANGE,
            activity,
            prepare=prepare,
            always_loaded=True,
            rare_arguments=rare_arguments,
            keywords=f"calendar appointment meeting {keywords}",
            undo=self.restore_calendar,
            undo_names_it=False,
        )

    def _changed(self, event: Event, change: EventChange, *, done: bool) -> str:
        verb = (("Cancel", "Cancelled"), ("Move", "Moved"))[bool(change.times)][done]
        scope = (
            ", the whole series" if change.whole_series else ", this occurrence only" * bool(event.entry.slot)
        )
        times = (
            f"From {when(event)}\nTo {when(self.writer.preview(change.times))}"
            if change.times
            else when(event)
        )
        return "\n".join([f"{verb} **{literal(event.title)}**{scope}", times, *[TOLD] * event.entry.invitees])

    def _plan(
        self, events: list[Event], words: str, whole_series: bool, target: Callable[[Event], Times | None]
    ) -> Plan:
        if len(events) > MAX_CHOICES:
            raise DaywardError(f"{len(events)} events fit. Add its starting time to the title, as HH:MM.")
        changes = []
        for event in events:
            in_series = whole_series and bool(event.entry.slot)
            changes.append(
                EventChange(event.source, event.first_day, event.id, target(event), in_series, words)
            )
        cards = [
            self._changed(event, change, done=False) for event, change in zip(events, changes, strict=True)
        ]
        if len(events) == 1:
            effect = Effect.OUTWARD if events[0].entry.invitees else None
            return Plan({"change": changes[0]}, effect, cards[0], card_trust=self.writer.trust_of(events))
        labels = [f"{number}: {hours(event, event.first_day)}" for number, event in enumerate(events, 1)]
        card = "\n\n".join(
            ["Which one do you mean?", *(f"({number}) {card}" for number, card in enumerate(cards, 1))]
        )
        choices = {label: {"change": change} for label, change in zip(labels, changes, strict=True)}
        return Plan({}, Effect.OUTWARD, card, choices, card_trust=self.writer.trust_of(events))

    def skill(self) -> Skill:
        tools = [
            self._tool(
                self.create_event,
                self.plan_creation,
                "Adding the event",
                "new schedule book put block invite guests days",
                "calendar",
                "invitees",
            ),
            self._tool(
                self.change_event,
                self.plan_change,
                "Changing the event",
                "reschedule postpone extend delete skip",
            ),
        ]
        return Skill("calendar", tools, when=has_writable_calendar)
