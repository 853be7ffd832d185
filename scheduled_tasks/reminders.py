"""Watches the stored due times, so that a reminder set by another process is sent as promptly as any."""

import asyncio
from dataclasses import dataclass

from assistant.chat.claims import corrections, with_corrections, without_fake_receipts
from assistant.gate import Gate
from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from config import Settings
from services.core import Clock, DaywardError, exact_date, explain, literal
from services.core.scheduler import Daemon, Job
from services.core.tasks import Wakeup
from services.reminders.delivery import ReminderDelivery
from services.reminders.store import Reminders

PROMPT = Profile("prompt_reminder", tools=None, max_rounds=8)
LOOK_EVERY_SECONDS = 0.5
PROMPT_SECONDS = 180
MAX_ATTEMPTS = 3


@dataclass
class ReminderJobs:
    reminders: Reminders
    reminder_delivery: ReminderDelivery
    runner: TurnRunner
    gate: Gate
    clock: Clock
    settings: Settings

    async def run_next_prompt(self) -> bool:
        """It stays due until it is answered, so after a kill the same turn goes on and repeats no effect."""
        if not (due := self.reminders.due(prompts=True)):
            return False
        reminder = due[0]
        assert reminder.due
        turn = Turn(
            f"reminder:{reminder.id}:{reminder.due.isoformat()}", self.clock.now(), trust=reminder.trust
        )
        attempts = self.reminders.count_attempt(reminder)
        try:
            if attempts > MAX_ATTEMPTS:
                raise DaywardError("I was stopped several times while working on it.")
            async with asyncio.timeout(PROMPT_SECONDS):
                answer = await self.runner.ask(
                    PROMPT, turn, f"[{exact_date(self.clock.local())}]\n{reminder.text}"
                )
            answer = with_corrections(
                without_fake_receipts(answer), corrections(answer, turn, self.gate.past_calls(turn))
            )
        except Exception as error:
            cause = "The model took too long." if isinstance(error, TimeoutError) else explain(error)
            answer = f"_I could not carry this out. {literal(self.settings.redact(cause))}_"
        self.reminder_delivery.send(reminder, answer, turn.trust)
        return True

    async def watch(self) -> None:
        # Side by side, so that a slow model delays no plain reminder.
        steps = self.reminder_delivery.send_next, self.run_next_prompt
        await asyncio.gather(*(Wakeup().serve(step, LOOK_EVERY_SECONDS) for step in steps))

    def jobs(self) -> list[Job | Daemon]:
        return [Daemon("Reminders", self.watch)]
