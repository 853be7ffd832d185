"""Exact answers from SQL over the other features' tables."""

import asyncio
import re
import time

from assistant.prompting import PromptLines
from assistant.tools.query import DRAW_ACTION, SHOW_ACTION, query_skill
from assistant.turn import Turn
from bot.command import Invocation, Tap
from bot.core import Core
from bot.feature import Feature
from services.core.outbox import Message
from services.core.tasks import spawn
from services.query.chart import NEEDS, plot_of
from services.query.outline import describe_tables

OUTLINE_SECONDS = 3
"""A reply waits no longer for a large vault's first reading, which then carries on behind it."""
FRESHER_SECONDS = 0.3
"""Nor longer than this if it can go by the last reading."""
SLOW_SECONDS = 1
"""If a process's first reading took this long, the next one's begins as much later, behind the prompt."""
STATE, SLOW_STATE = "tables_line", "tables_are_slow"


def show_query(call: Invocation) -> str:
    fence = "```" + max(re.findall("`+", call.text), key=len, default="")
    return f"{fence}sql\n{call.text}\n{fence}"


def setup(core: Core) -> Feature:
    is_first = True

    def known() -> list[str]:
        private, lines = core.db.get_state(STATE, [None, []])
        return list(lines) if private == list(core.settings.private_folders) else []

    async def read_tables() -> None:
        lines = [describe_tables(await core.life_context.outline(), core.clock.today())]
        if lines != known():
            core.db.set_state(STATE, [core.settings.private_folders, lines])

    async def read_first(delay: float) -> None:
        await asyncio.sleep(delay)
        started = time.process_time()
        await read_tables()
        core.db.set_state(SLOW_STATE, time.process_time() - started > SLOW_SECONDS)

    async def tables_line(turn: Turn, said: str) -> PromptLines:
        nonlocal is_first
        if not core.skills.is_on("query"):
            return PromptLines()
        is_put_off = is_first and bool(known() and core.db.get_state(SLOW_STATE))
        reading = spawn(read_first(SLOW_SECONDS * is_put_off) if is_first else read_tables())
        is_first = False
        if not is_put_off:
            await asyncio.wait([reading], timeout=FRESHER_SECONDS if known() else OUTLINE_SECONDS)
        return PromptLines(known())

    async def draw_query(call: Invocation) -> Message:
        name, _, sql = call.text.partition(" ")
        kind = next(kind for kind in NEEDS if kind == name)
        plot = plot_of(await core.life_context.query(sql), kind)
        return Message("", file=await core.chart_drawer.draw(plot))

    return Feature(
        skills=[query_skill(core.life_context, core.chart_drawer, core.clock)],
        commands=[Tap(SHOW_ACTION, show_query), Tap(DRAW_ACTION, draw_query)],
        prompt=[tables_line],
    )
