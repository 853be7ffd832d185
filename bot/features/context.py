"""Reading and exporting the life context."""

import re

from assistant.tools.context import context_skill, export_skill
from bot.command import Ask, Command, Invocation, Purpose
from bot.core import Core
from bot.feature import Feature
from bot.questions import ask_until_valid, choose
from services.context.export import PRESETS, export_context
from services.core import DaywardError, Period
from services.core.days import Look, read_period
from services.core.outbox import Message

CUSTOM = "Custom"
PERIODS = ("7 days", "14 days", "30 days", "This month", CUSTOM)


async def _own_choice(ask: Ask, known: list[str]) -> list[str]:
    question = f"Type any of these, separated by commas: {', '.join(known)}."

    def read(answer: str) -> list[str]:
        names = re.findall(r"\w+", answer.casefold())
        if not names or not set(names) <= set(known):
            raise DaywardError(question)
        return names

    return await ask_until_valid(ask, question, read)


def setup(core: Core) -> Feature:
    def read_days(text: str) -> Period:
        if text == CUSTOM:
            raise DaywardError("Write the first and the last day, as in 1 Jan to 15 Jan.")
        return read_period(text, core.clock.today(), Look.BACK)

    async def export(call: Invocation) -> Message:
        question = "What should the export hold? Daily is health, food, medication and notes."
        preset = await choose(call.ask, question, [*map(str.capitalize, PRESETS), CUSTOM])
        sources = (
            await _own_choice(call.ask, core.life_context.names())
            if preset == CUSTOM
            else PRESETS[preset.lower()]
        )
        period = await ask_until_valid(call.ask, "For which days?", read_days, PERIODS)
        form = await choose(call.ask, "In which format?", ("Markdown", "JSON"))
        return await export_context(core.life_context, core.settings, period, sources, as_json=form == "JSON")

    return Feature(
        purpose=Purpose.FINDINGS,
        skills=[export_skill(core.life_context, core.settings), context_skill(core.life_context)],
        commands=[Command("export_context", "Your notes, health and logs as a file", export, asks=True)],
    )
