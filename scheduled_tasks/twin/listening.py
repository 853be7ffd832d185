"""Follows work chat, and has each settled message answered."""

import asyncio
from datetime import timedelta
from typing import TYPE_CHECKING

from config import Settings
from services.core import DaywardError, Unavailable, explain
from services.core.backoff import backoff
from services.core.outages import Outages
from services.core.scheduler import Daemon

if TYPE_CHECKING:
    from scheduled_tasks.twin.replier import Replier
    from services.twin.chat import WorkChat
    from services.twin.listener import Listener

POLL_SECONDS = 20
LONGEST_PAUSE_SECONDS = 60
PATIENCE = timedelta(minutes=15)


async def follow_work_chat(
    *,
    settings: Settings,
    outages: Outages,
    work_chat: "WorkChat",
    work_listener: "Listener",
    replier: "Replier",
) -> None:
    from services.twin.matrix import connect

    # Nothing is answered on an old view of a room, in which the owner may have spoken since.
    caught_up = asyncio.Event()

    async def reply() -> None:
        while await caught_up.wait():
            try:
                rest = await replier.step()
            except Exception as error:
                outages.report("twin", f"Work chat is not being answered. {explain(error)}", PATIENCE)
                await asyncio.sleep(LONGEST_PAUSE_SECONDS)
            else:
                outages.clear("twin")
                await (work_chat.bell.wait(rest) if rest else asyncio.sleep(0))

    async def listen() -> None:
        failures = 0
        while True:
            try:
                async with connect(settings) as client:
                    while await work_listener.poll(client, POLL_SECONDS * caught_up.is_set()):
                        outages.clear("matrix")
                        caught_up.set()
                        failures = 0
            except Exception as error:
                needs_owner = isinstance(error, DaywardError) and not isinstance(error, Unavailable)
                outages.report("matrix", explain(error), timedelta(0) if needs_owner else PATIENCE)
                failures += 1
            caught_up.clear()
            await asyncio.sleep(backoff(failures, 1, LONGEST_PAUSE_SECONDS))

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(listen())
        tasks.create_task(reply())


WORK_CHAT = Daemon(name="work_chat", run=follow_work_chat, when=lambda settings: settings.matrix_url)
