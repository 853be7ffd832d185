from dataclasses import dataclass

from bot.command import Command, Invocation, Tap
from services.core import Clock, literal
from services.core.outbox import Message
from services.reminders.journeys import move, time_in
from services.reminders.zones import find_zone


@dataclass
class TimezoneCommands:
    clock: Clock

    def timezone(self, call: Invocation) -> Message | str:
        zone = (
            self.clock.home
            if call.text.lower() == "home"
            else find_zone(call.text)
            if call.text
            else self.clock.zone()
        )
        if zone != self.clock.zone():
            return Message(move(zone, call.sent_at, self.clock), label="change of time zone")
        advice = (
            "/timezone Tokyo"
            if zone == self.clock.home
            else f"/timezone home ({literal(self.clock.home.key)})"
        )
        return f"🌍 Your time zone is {time_in(zone, self.clock)}. To change it, send for example {advice}."

    def commands(self) -> list[Command | Tap]:
        return [Command("timezone", "See or change the time zone you are in", self.timezone, takes_text=True)]
