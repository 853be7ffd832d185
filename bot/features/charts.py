"""Charts of the health figures."""

from assistant.tools.charts import charts_skill
from bot.core import Core
from bot.feature import Feature
from services.charts.trends import briefing_chart
from services.core.briefing import Paragraph
from services.core.scheduler import Occurrence
from services.core.tasks import spawn
from services.health.history import HealthHistory


def setup(core: Core, health: HealthHistory) -> Feature:
    async def chart(_: Occurrence) -> Paragraph:
        return Paragraph(picture=spawn(briefing_chart(health, core.clock.today())))

    return Feature(
        skills=[charts_skill(health, core.clock)],
        briefing=[chart] if core.settings.briefing_chart else [],
    )
