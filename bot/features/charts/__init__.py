"""Charts of the health figures and the owner's outcomes, in messages and on the dashboard."""

from assistant.tools.charts import charts_skill
from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.feature import Feature
from services.charts.trends import briefing_chart
from services.core.briefing import Paragraph
from services.core.scheduler import Occurrence
from services.core.tasks import spawn
from services.factors.outcomes import Outcomes
from services.health.history import HealthHistory


def setup(core: Core, health: HealthHistory, outcomes: Outcomes) -> Feature:
    async def chart(_: Occurrence) -> Paragraph:
        return Paragraph(
            picture=spawn(briefing_chart(core.chart_drawer, health, outcomes, core.clock.today()))
        )

    def pages() -> DashboardPart:
        from bot.features.charts.pages import health_pages

        return health_pages(health, outcomes, core.db, core.clock)

    return Feature(
        dashboard=pages,
        skills=[charts_skill(core.chart_drawer, health, outcomes, core.clock)],
        briefing=[chart] if core.settings.briefing_chart else [],
    )
