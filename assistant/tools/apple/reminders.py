import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from assistant.tool import MAX_CHOICES, Effect, Outcome, Plan, Skill, Tool
from services.apple.mac import Mac, MacReminder
from services.apple.osascript import on_a_mac
from services.core import Clock, DaywardError, Trust, is_blank, literal, long_date
from services.core.days import Look, day_phrase, read_day

MAX_LISTED = 100


def _parse(due: str, clock: Clock) -> date | None:
    if not due:
        return None
    try:
        if re.fullmatch(r"[\d-]+", due):
            return date.fromisoformat(due)
        if day_phrase(due):
            return read_day(due, clock.today(), Look.AHEAD)
        moment = datetime.fromisoformat(due)
    except ValueError:
        raise DaywardError("Give `due` as YYYY-MM-DD or YYYY-MM-DDTHH:MM.") from None
    return moment if moment.tzinfo else clock.from_wall(moment)


def _worded(due: date | None, clock: Clock) -> str:
    if isinstance(due, datetime):
        return f", due {long_date(clock.local(due))}, {clock.local(due):%H:%M} ({clock.local(due).tzinfo})"
    return f", due {long_date(due)}" if due else ""


def _line(reminder: MacReminder, clock: Clock) -> str:
    return f"{reminder.title} ({reminder.list_name}){_worded(reminder.day or reminder.at, clock)}"


@dataclass
class MacReminderTools:
    mac: Mac
    clock: Clock

    async def list_apple_reminders(self, list_name: str = "") -> Outcome:
        """List the open items in the Apple Reminders app."""
        found = [
            each for each in await self.mac.reminders() if list_name.casefold() in each.list_name.casefold()
        ]
        lines = [f"{len(found)} open.", *(_line(reminder, self.clock) for reminder in found[:MAX_LISTED])]
        return Outcome("\n".join(lines), Trust.FOREIGN)

    async def plan_change(
        self, action: Literal["add", "complete"], title: str, due: str = "", list_name: str = ""
    ) -> Plan:
        if action == "add":
            return self._plan_adding(title, due, list_name)
        return await self._plan_completing(title)

    async def change_apple_reminders(
        self, title: str = "", due: str = "", list_name: str = "", reminder_id: str = "", shown: str = ""
    ) -> Outcome:
        """Add an item to the Apple Reminders app or tick one off, only if the owner asks for that app or one
        of its lists. `due` is YYYY-MM-DD, with THH:MM only if they gave a time."""
        if reminder_id:
            return await self._complete(reminder_id, shown)
        return await self._add(title, due, list_name)

    async def change_back(self, item: dict[str, str]) -> str:
        if "added" in item:
            await self.mac.delete_reminder(item["added"])
            return "Removed it from Apple Reminders."
        await self.mac.complete_reminder(item["completed"], completed=False)
        return "It is open again in Apple Reminders."

    def _plan_adding(self, title: str, due: str, list_name: str) -> Plan:
        if is_blank(title):
            raise DaywardError("The reminder needs a title.")
        when = _parse(due, self.clock)
        if when and when < (self.clock.now() if isinstance(when, datetime) else self.clock.today()):
            raise DaywardError(f"{due} is in the past. Ask the owner when they mean.")
        arguments = {"title": title, "due": when.isoformat() if when else "", "list_name": list_name}
        added = title + _worded(when, self.clock)
        card = f"**Add to {literal(list_name or 'Apple Reminders')}**\n> {literal(added)}"
        # A list may be shared with other people, so foreign text must not choose one.
        return Plan(arguments, Effect.CHANGE if list_name else None, card)

    async def _add(self, title: str, due: str, list_name: str) -> Outcome:
        when = _parse(due, self.clock)
        reminder_id = await self.mac.add_reminder(title, list_name, when)
        added = title + _worded(when, self.clock)
        receipt = (
            f"☑️ Added to {literal(list_name or 'your default list')} in Apple Reminders\n> {literal(added)}"
        )
        return Outcome(f"Added: {added}", receipt=receipt, undo={"added": reminder_id})

    async def _plan_completing(self, title: str) -> Plan:
        found = [
            each for each in await self.mac.reminders() if title.strip().casefold() in each.title.casefold()
        ]
        found = [each for each in found if each.title.casefold() == title.strip().casefold()] or found
        if not 0 < len(found) <= MAX_CHOICES or is_blank(title):
            raise DaywardError(f"{len(found)} open items in Apple Reminders fit that title. List them first.")
        options = [{"reminder_id": each.id, "shown": _line(each, self.clock)} for each in found]
        if len(options) == 1:
            card = f"**Complete in Apple Reminders**\n> {literal(options[0]['shown'])}"
            return Plan(options[0], Effect.CHANGE, card)
        choices = {f"{number}. {option['shown']}": option for number, option in enumerate(options, start=1)}
        card = "\n".join(["**Complete which of these?**", *map(literal, choices)])
        return Plan({}, Effect.CHANGE, card, choices)

    async def _complete(self, reminder_id: str, shown: str) -> Outcome:
        await self.mac.complete_reminder(reminder_id)
        receipt = f"☑️ Completed in Apple Reminders\n> {literal(shown)}"
        return Outcome(f"Completed: {shown}", Trust.FOREIGN, receipt, undo={"completed": reminder_id})

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.list_apple_reminders,
                Effect.READ,
                "Reading Apple Reminders",
                keywords="mac iphone shopping todo",
            ),
            Tool(
                self.change_apple_reminders,
                Effect.ADD,
                "Changing Apple Reminders",
                prepare=self.plan_change,
                keywords="mac iphone shopping todo create complete done finish",
                undo=self.change_back,
                undo_names_it=False,
            ),
        ]
        return Skill("mac_reminders", tools, when=on_a_mac)
