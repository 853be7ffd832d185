"""The morning briefing, to which other features add their sections."""

from bot.core import Core
from bot.feature import Feature
from bot.welcome_step import WelcomeLine, WelcomeStep
from scheduled_tasks.briefing import BriefingJobs


def setup(core: Core) -> Feature:
    sections = core.each(lambda it: it.briefing)
    when = WelcomeLine(f"each morning at {core.settings.briefing_time:%H:%M}.", is_done=True)
    return Feature(
        welcome=[WelcomeStep("Briefing", lambda: when)],
        jobs=BriefingJobs(
            sections, core.settings, core.clock, core.life_context, core.channel.runner, core.ai_log
        ).jobs(),
    )
