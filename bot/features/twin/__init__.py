"""The work twin. Nothing of it is imported until Matrix is set up."""

from assistant.tool import Skill
from bot.checks import Check
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.workflows import WorkflowEngine
from services.core import DaywardError


def setup(core: Core, engine: WorkflowEngine) -> Feature:
    if not core.settings.matrix_url:
        check = Check("Work chat", _lacks_address, when=lambda settings: settings.matrix_access_token)
        return Feature(
            skills=[Skill("work_chat", [])], checks=[check], absent_commands=["drafts", "work_rooms"]
        )
    from bot.features.twin.feature import TwinFeature

    return TwinFeature(core, engine)


async def _lacks_address() -> str:
    raise DaywardError("The work twin needs both MATRIX_URL and MATRIX_ACCESS_TOKEN.")
