from bot.command import Command
from bot.sent_at import sent_at
from services.core import Clock, literal
from services.core.inbox import Inbox
from services.core.outbox import Message
from services.reminders.journeys import move, time_in
from services.reminders.zones import find_zone


def timezone(name: str, *, clock: Clock, inbox: Inbox, update_key: str) -> Message | str:
    zone = clock.home if name.lower() == "home" else find_zone(name) if name else clock.zone()
    if zone != clock.zone():
        return Message(move(zone, sent_at(update_key, inbox), clock), label="change of time zone")
    advice = "/timezone Tokyo" if zone == clock.home else f"/timezone home ({literal(clock.home.key)})"
    return f"🌍 Your time zone is {time_in(zone, clock)}. To change it, send for example {advice}."


TIMEZONE = Command(name="timezone", description="See or change the time zone you are in", run=timezone)
