"""Has the running bot do the checks, as macOS gives a terminal and a LaunchAgent different rights.

The request and its answer are one stored value. It counts only while `dayward doctor` holds its lock.
"""

import asyncio
import os
import time
from collections.abc import Callable

from bot.doctor.doctor import Doctor
from bot.doctor.results import Examination
from config import Settings
from services.core import Database
from services.core.locks import is_locked
from services.core.scheduler import Daemon

KEY = "doctor"
LOOK_SECONDS, BEAT_SECONDS = 1, 0.2
SILENCE_SECONDS = 15


def answering_doctor(doctor: Doctor, db: Database, settings: Settings) -> Daemon:
    async def answer(request: int, examination: Examination) -> None:
        under_launchd = os.environ.get("XPC_SERVICE_NAME", "").startswith("app.dayward.")
        examination.place = "bot under launchd" if under_launchd else "bot"
        examination.changed = doctor.saved_settings.changed()
        # After a change, plain `doctor` is for trying the new settings, which only a new process has.
        skip = examination.changed and not examination.live
        work = asyncio.create_task(asyncio.sleep(0) if skip else doctor.examine(examination))
        try:
            while not examination.done:
                await asyncio.wait([work], timeout=BEAT_SECONDS)
                if work.done():
                    work.result()  # A fault here must not pass for an examination that found none.
                    examination.done = True
                examination.beats += 1
                with db.transaction():
                    if db.get_state(KEY, [None])[0] != request or not is_locked(settings.lock_path(KEY)):
                        return
                    db.set_state(KEY, [request, examination.model_dump(mode="json")])
        finally:
            work.cancel()

    async def serve() -> None:
        while True:
            request, stored = db.get_state(KEY, [None, None])
            if stored and not stored["place"] and is_locked(settings.lock_path(KEY)):
                await answer(request, Examination.model_validate(stored))
            await asyncio.sleep(LOOK_SECONDS)

    return Daemon("Answering doctor", serve, early=True)


async def ask_the_bot(db: Database, live: bool, show: Callable[[Examination], None]) -> Examination:
    """For the holder of doctor's lock. The answer is not `done` if the bot stops or falls silent."""
    examination, heard_at = Examination(live=live), time.monotonic()
    db.set_state(KEY, [os.getpid(), examination.model_dump(mode="json")])
    try:
        while not examination.done and time.monotonic() - heard_at < SILENCE_SECONDS:
            await asyncio.sleep(BEAT_SECONDS)
            beats, examination = examination.beats, Examination.model_validate(db.get_state(KEY)[1])
            if examination.beats != beats:
                heard_at = time.monotonic()
                show(examination)
    finally:
        db.execute("DELETE FROM state WHERE key = ?", KEY)
    return examination
