import asyncio

from assistant.gate import Gate
from services.apple.osascript import on_a_mac
from services.apple.probes import Probes
from services.core.scheduler import Daemon


async def count_down(*, gate: Gate) -> None:
    while True:
        if gate.countdown.under_way():
            await gate.release_due()
            await asyncio.sleep(0.2)
        else:
            await gate.countdown.bell.wait(3600)


async def answer_doctor(*, probes: Probes) -> None:
    while True:
        probes.take_up()
        await asyncio.sleep(1)


COUNT_DOWN = Daemon(name="Sending messages", run=count_down)
ANSWER_DOCTOR = Daemon(name="Answering doctor", run=answer_doctor, when=on_a_mac)
