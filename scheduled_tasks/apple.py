import asyncio
from dataclasses import dataclass

from services.apple.osascript import on_a_mac
from services.apple.probes import Probes
from services.core.scheduler import Daemon, Job


@dataclass
class AppleJobs:
    probes: Probes

    async def answer_doctor(self) -> None:
        while True:
            self.probes.take_up()
            await asyncio.sleep(1)

    def jobs(self) -> list[Job | Daemon]:
        return [Daemon("Answering doctor", self.answer_doctor, when=on_a_mac)]
