"""Having the model read older notes for habits. The owner sees the cost first."""

import asyncio

from bot.command import Tap
from config import Settings
from scheduled_tasks.factors import HABIT_EXTRACTION, backfill_allowance, estimate_cost
from services.core.outbox import Button, Message
from services.core.scheduler import Scheduler
from services.factors.habits import Habits

STOP = ((Button("Stop", "stop_backfill"),),)


async def offer(_: str, *, habits: Habits, settings: Settings) -> Message | str:
    if not (unread := await asyncio.to_thread(habits.unread)):
        return "Every daily note that a model may see has been read."
    notes = (
        f"Notes not read yet: {len({passage.written for passage in unread}):,}, back to {unread[-1].written}."
    )
    if habits.backfilling:
        return Message(f"I am reading them, newest first. {notes}", STOP)
    cost = f"Sending them to the model takes about {round(estimate_cost(unread), -2):,} tokens."
    if allowance := backfill_allowance(settings.daily_token_limit):
        cost += f" I pause whenever a day's use reaches {allowance:,}, which leaves the rest for chat."
    return Message(f"{notes} {cost} Private folders stay out.", ((Button("Start", "start_backfill"),),))


def start(_: str, *, habits: Habits, scheduler: Scheduler) -> Message:
    habits.set_backfilling(True)
    scheduler.request(HABIT_EXTRACTION.name)
    return Message("Reading your older notes, newest first. I will tell you when I am through.", STOP)


def stop(_: str, *, habits: Habits) -> str:
    habits.set_backfilling(False)
    return "Stopped. What has been read is kept."


OFFER = Tap(action="backfill", run=offer, when=HABIT_EXTRACTION.when)
START = Tap(action="start_backfill", run=start, once=True, when=HABIT_EXTRACTION.when)
HALT = Tap(action="stop_backfill", run=stop, once=True)
