import re
from datetime import date, datetime

from assistant.tool import MOST_CHOICES, Effect, Outcome, Plan, Tool
from services.apple.mac import Mac, Reminder
from services.apple.osascript import on_a_mac
from services.clock import Clock
from services.errors import DaywardError
from services.markdown import is_blank, literal
from services.trust import Trust

MOST_LISTED = 100


def _parse(due: str, clock: Clock) -> date | None:
    if not due:
        return None
    try:
        if re.fullmatch(r"[\d-]+", due):
            return date.fromisoformat(due)
        moment = datetime.fromisoformat(due)
    except ValueError:
        raise DaywardError("Give `due` as YYYY-MM-DD or YYYY-MM-DDTHH:MM.") from None
    return moment if moment.tzinfo else clock.from_wall(moment)


def _worded(due: date | None, clock: Clock) -> str:
    if isinstance(due, datetime):
        return f", due {clock.local(due):%A %-d %B %Y, %H:%M} ({clock.local(due).tzinfo})"
    return f", due {due:%A %-d %B %Y}" if due else ""


def _line(reminder: Reminder, clock: Clock) -> str:
    return f"{reminder.title} ({reminder.list_name}){_worded(reminder.day or reminder.at, clock)}"


async def list_apple_reminders(list_name: str = "", *, mac: Mac, clock: Clock) -> Outcome:
    """List the open items in the Apple Reminders app."""
    found = [each for each in await mac.reminders() if list_name.casefold() in each.list_name.casefold()]
    lines = [f"{len(found)} open.", *(_line(reminder, clock) for reminder in found[:MOST_LISTED])]
    return Outcome("\n".join(lines), Trust.FOREIGN)


async def plan_reminder(title: str, due: str = "", list_name: str = "", *, clock: Clock) -> Plan:
    if is_blank(title):
        raise DaywardError("The reminder needs a title.")
    when = _parse(due, clock)
    if when and when < (clock.now() if isinstance(when, datetime) else clock.today()):
        raise DaywardError(f"{due} is in the past. Ask the owner when they mean.")
    arguments = {"title": title, "due": when.isoformat() if when else "", "list_name": list_name}
    card = f"**Add to {literal(list_name or 'Apple Reminders')}**\n> {literal(title + _worded(when, clock))}"
    # A list may be shared with other people, so foreign text must not choose one.
    return Plan(arguments, Effect.CHANGE if list_name else None, card)


async def add_apple_reminder(title: str, due: str, list_name: str, *, mac: Mac, clock: Clock) -> Outcome:
    """Add an item to the Apple Reminders app, only if the owner asks for that app or one of its lists.

    `due` is YYYY-MM-DD, with THH:MM only if they gave a time.
    """
    when = _parse(due, clock)
    reminder_id = await mac.add_reminder(title, list_name, when)
    added = title + _worded(when, clock)
    receipt = f"☑️ Added to {literal(list_name or 'your default list')} in Apple Reminders\n> {literal(added)}"
    return Outcome(f"Added: {added}", receipt=receipt, undo=reminder_id)


async def remove_reminder(reminder_id: str, *, mac: Mac) -> str:
    await mac.delete_reminder(reminder_id)
    return "Removed it from Apple Reminders."


async def find_reminder(title: str, *, mac: Mac, clock: Clock) -> Plan:
    found = [each for each in await mac.reminders() if title.strip().casefold() in each.title.casefold()]
    found = [each for each in found if each.title.casefold() == title.strip().casefold()] or found
    if not 0 < len(found) <= MOST_CHOICES or is_blank(title):
        raise DaywardError(f"{len(found)} open items in Apple Reminders fit that title. List them first.")
    options = [{"reminder_id": each.id, "shown": _line(each, clock)} for each in found]
    if len(options) == 1:
        return Plan(options[0], card=f"**Complete in Apple Reminders**\n> {literal(options[0]['shown'])}")
    choices = {f"{number}. {option['shown']}": option for number, option in enumerate(options, start=1)}
    return Plan({}, card="\n".join(["**Complete which of these?**", *map(literal, choices)]), choices=choices)


async def complete_apple_reminder(reminder_id: str, shown: str, *, mac: Mac) -> Outcome:
    """Tick off an item in the Apple Reminders app."""
    await mac.complete_reminder(reminder_id)
    receipt = f"☑️ Completed in Apple Reminders\n> {literal(shown)}"
    return Outcome(f"Completed: {shown}", Trust.FOREIGN, receipt, undo=reminder_id)


async def reopen_reminder(reminder_id: str, *, mac: Mac) -> str:
    await mac.complete_reminder(reminder_id, completed=False)
    return "It is open again in Apple Reminders."


LIST_APPLE_REMINDERS = Tool(
    run=list_apple_reminders,
    effect=Effect.READ,
    activity="Reading Apple Reminders",
    keywords="mac iphone shopping todo",
    when=on_a_mac,
)
ADD_APPLE_REMINDER = Tool(
    run=add_apple_reminder,
    prepare=plan_reminder,
    effect=Effect.ADD,
    activity="Adding to Apple Reminders",
    keywords="mac iphone shopping todo create",
    undo=remove_reminder,
    when=on_a_mac,
)
COMPLETE_APPLE_REMINDER = Tool(
    run=complete_apple_reminder,
    prepare=find_reminder,
    effect=Effect.CHANGE,
    activity="Completing in Apple Reminders",
    keywords="mac iphone shopping todo done finish",
    undo=reopen_reminder,
    when=on_a_mac,
)
