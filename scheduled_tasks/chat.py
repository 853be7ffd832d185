import asyncio
from dataclasses import dataclass

from assistant.gate import Gate
from services.core.scheduler import Daemon, Done, Job, Occurrence


@dataclass
class ChatJobs:
    gate: Gate

    async def close_cards(self, occurrence: Occurrence) -> Done:
        return Done(f"Cards closed: {self.gate.actions.expire()}.")

    def has_expired(self) -> bool:
        return bool(self.gate.actions.overdue())

    async def count_down(self) -> None:
        while True:
            if self.gate.countdown.under_way():
                await self.gate.release_due()
                await asyncio.sleep(0.2)
            else:
                await self.gate.countdown.wakeup.wait(3600)

    def jobs(self) -> list[Job | Daemon]:
        return [
            Daemon("Sending messages", self.count_down),
            Job(
                "expired_cards",
                "Expired cards",
                "Takes the buttons off a card that you did not answer in time, and says so on it.",
                cron="40 3 * * *",
                run=self.close_cards,
                has_work=self.has_expired,
            ),
        ]
