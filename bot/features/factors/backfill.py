"""Having the model read older notes for habits. The owner sees the cost first."""

import asyncio
from dataclasses import dataclass

from bot.command import Command, Invocation, Tap
from config import Settings
from scheduled_tasks.factors import backfill_allowance, estimate_cost
from services.core.outbox import Button, Message
from services.core.scheduler import Scheduler
from services.factors.habits import Habits

STOP = ((Button("Stop", "stop_backfill"),),)


@dataclass
class BackfillCommands:
    habits: Habits
    settings: Settings
    scheduler: Scheduler

    async def offer(self, _: Invocation) -> Message | str:
        if not (unread := await asyncio.to_thread(self.habits.unread)):
            return "Every daily note that a model may see has been read."
        notes = (
            f"Notes not read yet: {len({passage.written for passage in unread}):,},"
            f" back to {unread[-1].written}."
        )
        if self.habits.backfilling:
            return Message(f"I am reading them, newest first. {notes}", STOP)
        cost = f"Sending them to the model takes about {round(estimate_cost(unread), -2):,} tokens."
        if allowance := backfill_allowance(self.settings.daily_token_limit):
            cost += f" I pause whenever a day's use reaches {allowance:,}, which leaves the rest for chat."
        return Message(f"{notes} {cost} Private folders stay out.", ((Button("Start", "start_backfill"),),))

    def start(self, _: Invocation) -> Message:
        self.habits.set_backfilling(True)
        self.scheduler.request("habit_extraction")
        return Message("Reading your older notes, newest first. I will tell you when I am through.", STOP)

    def stop(self, _: Invocation) -> str:
        self.habits.set_backfilling(False)
        return "Stopped. What has been read is kept."

    def commands(self) -> list[Command | Tap]:
        return [
            Tap("backfill", self.offer, when=lambda settings: settings.llm_model),
            Tap("start_backfill", self.start, once=True, when=lambda settings: settings.llm_model),
            Tap("stop_backfill", self.stop, once=True),
        ]
