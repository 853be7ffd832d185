import re

import services


from bot.command import Ask, Command
from bot.questions import CUSTOM, THIS_MONTH, ask_until_valid, choose, parse_period
from config import Settings
from services.context.export import PRESETS, export_context
from services.core import Clock, DaywardError
from services.core.life_context import LifeContextService
from services.core.outbox import Message
from services.core.section import Source
from services.plugins import discover

PERIODS = ("7 days", "14 days", "30 days", THIS_MONTH, CUSTOM)


async def _own_choice(ask: Ask, settings: Settings) -> list[str]:
    known = [source.name for source in discover(services, Source, settings)]
    question = f"Type any of these, separated by commas: {', '.join(known)}."

    def read(answer: str) -> list[str]:
        names = re.findall(r"\w+", answer.casefold())
        if not names or not set(names) <= set(known):
            raise DaywardError(question)
        return names

    return await ask_until_valid(ask, question, read)


async def export(
    _: str, *, ask: Ask, life_context: LifeContextService, settings: Settings, clock: Clock
) -> Message:
    question = "What should the export hold? Daily is health, food, medication and notes."
    preset = await choose(ask, question, [*map(str.capitalize, PRESETS), CUSTOM])
    sources = await _own_choice(ask, settings) if preset == CUSTOM else PRESETS[preset.lower()]
    period = await ask_until_valid(ask, "For which days?", lambda text: parse_period(text, clock), PERIODS)
    form = await choose(ask, "In which format?", ("Markdown", "JSON"))
    return await export_context(life_context, settings, period, sources, as_json=form == "JSON")


EXPORT_CONTEXT = Command(
    name="export_context", description="Your notes, health and logs as a file", run=export
)
