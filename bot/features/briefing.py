"""The morning briefing, to which other features add their sections."""

from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.briefing import BriefingJobs


def setup(core: Core) -> Feature:
    sections = core.each(lambda it: it.briefing)
    return Feature(
        jobs=BriefingJobs(
            sections, core.settings, core.clock, core.life_context, core.channel.runner, core.ai_log
        ).jobs()
    )
