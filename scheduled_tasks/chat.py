import asyncio

from assistant.gate import Gate
from services.core.scheduler import Daemon, Done, Job, Occurrence


def card_jobs(gate: Gate) -> list[Job | Daemon]:
    async def close_cards(occurrence: Occurrence) -> Done:
        return Done(f"Cards closed: {gate.actions.expire()}.")

    def has_expired() -> bool:
        return bool(gate.actions.overdue())

    async def count_down() -> None:
        while True:
            if gate.countdown.under_way():
                await gate.release_due()
                await asyncio.sleep(0.2)
            else:
                await gate.countdown.wakeup.wait(3600)

    return [
        Daemon("Sending messages", count_down),
        Job(
            "expired_cards",
            "Expired cards",
            "Takes the buttons off a card that you did not answer in time, and says so on it.",
            cron="40 3 * * *",
            run=close_cards,
            has_work=has_expired,
        ),
    ]
