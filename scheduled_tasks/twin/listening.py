"""Follows work chat, and has each settled message answered."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

from config import Settings
from scheduled_tasks.twin.replier import Replier
from services.core import DaywardError, Unavailable, explain
from services.core.backoff import backoff
from services.core.outages import Outages
from services.twin.chat import WorkChat
from services.twin.listener import WorkChatListener
from services.twin.matrix import connect

POLL_SECONDS = 20
MAX_PAUSE_SECONDS = 60
REPORT_OUTAGE_AFTER = timedelta(minutes=15)


@dataclass
class TwinJobs:
    settings: Settings
    outages: Outages
    work_chat: WorkChat
    work_listener: WorkChatListener
    replier: Replier

    async def follow_work_chat(self) -> None:
        # Nothing is answered on an old view of a room, in which the owner may have spoken since.
        caught_up = asyncio.Event()

        async def reply() -> None:
            while await caught_up.wait():
                try:
                    rest = await self.replier.step()
                except Exception as error:
                    self.outages.report(
                        "twin", f"Work chat is not being answered. {explain(error)}", REPORT_OUTAGE_AFTER
                    )
                    await asyncio.sleep(MAX_PAUSE_SECONDS)
                else:
                    self.outages.clear("twin")
                    await (self.work_chat.wakeup.wait(rest) if rest else asyncio.sleep(0))

        async def listen() -> None:
            failures = 0
            while True:
                try:
                    async with connect(self.settings) as client:
                        while await self.work_listener.poll(client, POLL_SECONDS * caught_up.is_set()):
                            self.outages.clear("matrix")
                            caught_up.set()
                            failures = 0
                except Exception as error:
                    needs_owner = isinstance(error, DaywardError) and not isinstance(error, Unavailable)
                    self.outages.report(
                        "matrix", explain(error), timedelta(0) if needs_owner else REPORT_OUTAGE_AFTER
                    )
                    failures += 1
                caught_up.clear()
                await asyncio.sleep(backoff(failures, 1, MAX_PAUSE_SECONDS))

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(listen())
            tasks.create_task(reply())
