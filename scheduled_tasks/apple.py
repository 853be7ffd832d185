import asyncio

from services.apple.osascript import on_a_mac
from services.apple.probes import Probes
from services.core.scheduler import Daemon


def doctor_daemon(probes: Probes) -> Daemon:
    async def answer_doctor() -> None:
        while True:
            probes.start_requested()
            await asyncio.sleep(1)

    return Daemon("Answering doctor", answer_doctor, when=on_a_mac)
