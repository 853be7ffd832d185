"""Moving the owner to another time zone."""

from datetime import datetime
from zoneinfo import ZoneInfo

from services.core import Clock, literal, weekday_name
from services.reminders.zones import zone_name

WHAT_MOVES = (
    "Routines, quiet hours, the briefing and the note's day follow it. Single reminders keep their instant."
)


def time_in(zone: ZoneInfo, clock: Clock) -> str:
    there = clock.now().astimezone(zone)
    return f"{literal(zone_name(zone))}, where it is {weekday_name(there)} {there:%H:%M}"


def move(zone: ZoneInfo, since: datetime, clock: Clock) -> str:
    clock.move_to(zone, since)
    back = " Send /timezone home when you are back." * (zone != clock.home)
    return f"🌍 Your time zone is now {time_in(zone, clock)}.\n{WHAT_MOVES}{back}"
