import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import date, time, timedelta

from services.checkin.evening import EveningCheckin
from services.core import Clock
from services.core.factor_source import waking_day
from services.core.outbox import Message, Outbox, Urgency
from services.core.scheduler import Done, Job, Occurrence

USEFUL_FOR = timedelta(hours=3)


def evening_checkin_job(
    evening: EveningCheckin,
    open_card: Callable[[str, date], Message | None],
    at: time,
    outbox: Outbox,
    clock: Clock,
) -> Job:
    """`open_card` gives the day's check-in, or None if it has nothing to ask."""

    async def ask(occurrence: Occurrence) -> Done:
        day = waking_day(clock.local(occurrence.at))
        if not occurrence.by_hand:
            if not evening.is_on:
                return Done("Switched off. /checkin has the switch, under What to track.")
            if outbox.quiet or clock.now() - occurrence.at > USEFUL_FOR:
                return Done("Skipped, as it could not be sent on time.")
            if not evening.is_due(day):
                return Done("Skipped, as the last ones went unanswered.")
        if not (card := await asyncio.to_thread(open_card, f"checkin:{occurrence.at.isoformat()}", day)):
            return Done("Nothing was left to ask.")
        if occurrence.by_hand:
            return Done("Wrote the check-in.", card)
        evening.sent(day)
        return Done(
            "Wrote the check-in.",
            replace(card, urgency=Urgency.ROUTINE, expires_at=occurrence.at + USEFUL_FOR),
        )

    return Job(
        "evening_checkin",
        "Evening check-in",
        "If you have switched it on, asks for what you track and the day's note does not say.",
        cron=f"{at.minute} {at.hour} * * *",
        run=ask,
    )


def waiting_answers_job(write_waiting: Callable[[], Awaitable[None]]) -> Job:
    async def write(occurrence: Occurrence) -> Done:
        await write_waiting()
        return Done("No answer is waiting now.")

    return Job(
        "checkin_answers",
        "Waiting check-in answers",
        "Writes the answers that you gave while the vault was out of reach.",
        cron="*/15 * * * *",
        run=write,
        tell_after=timedelta(minutes=30),
    )
