import asyncio
import zlib
from pathlib import Path

from assistant.tools.insights import InsightTools
from bot.command import Command, Invocation, Tap
from bot.core import Core
from bot.dashboard_part import DashboardPart, Insert
from bot.feature import Feature
from scheduled_tasks.insights import insights_job
from services.calendar.patterns import CalendarPatterns
from services.calendar.service import Calendars
from services.charts.drawing import try_to_draw
from services.core.factor_source import spoken
from services.core.outbox import Button, Message
from services.core.wording import describe_day
from services.factors.service import Factors
from services.health.history import HealthHistory
from services.health.metrics import METRICS
from services.insights import wording
from services.insights.context import insights_context
from services.insights.results import Finding, NightlyAnalysis
from services.insights.service import Insights
from services.insights.wording import CAUTION, days_behind, entry, report_text

MAX_BUTTONS = 12


def _key(finding: Finding) -> str:
    """Short enough for a button, however long the factor's name."""
    return f"{zlib.crc32(finding.factor.encode()):x} {finding.metric} {finding.lag}"


class InsightsFeature(Feature):
    def __init__(
        self,
        core: Core,
        health: HealthHistory,
        factors: Factors,
        calendars: Calendars,
        calendar_patterns: CalendarPatterns,
    ) -> None:
        self.clock = core.clock
        self.insights = Insights(core.settings, core.db, core.clock, health, factors)
        commands: list[Command | Tap] = [
            Command("insights", "What your habits go with", self.show_insights),
            Tap("analyse", self.analyse_again),
            Tap("finding", self.show_finding),
        ]
        findings = Insert(
            "health", "findings", lambda: {"nightly": self.insights.latest(), "wording": wording}
        )
        super().__init__(
            skills=[InsightTools(self.insights, calendars, calendar_patterns, core.clock).skill()],
            commands=commands,
            jobs=[insights_job(self.insights, health, core.clock, core.db, core.outbox, core.settings)],
            context=[insights_context(self.insights)],
            dashboard=lambda: DashboardPart(Path(__file__).parent, inserts=[findings]),
        )

    async def show_insights(self, _: Invocation) -> Message:
        stored = self.insights.latest()
        current = stored and (stored.report.tests or stored.day == self.clock.today())
        return self._list(stored if stored and current else await self.insights.refresh())

    async def analyse_again(self, _: Invocation) -> Message:
        return self._list(await self.insights.refresh())

    async def show_finding(self, call: Invocation) -> Message | str:
        stored = self.insights.latest()
        for finding in stored.report.findings if stored else ():
            if _key(finding) == call.text:
                chart = await try_to_draw(await asyncio.to_thread(self.insights.chart, finding))
                return Message("\n\n".join([entry(finding), days_behind(finding), CAUTION]), file=chart)
        return "That is no longer a finding. /insights shows the current ones."

    def _list(self, nightly: NightlyAnalysis) -> Message:
        rows = [
            (
                Button(
                    f"{spoken(one.factor).capitalize()} · {METRICS[one.metric].label}", "finding", _key(one)
                ),
            )
            for one in nightly.report.findings[:MAX_BUTTONS]
        ]
        text = (
            f"**Insights** ({describe_day(nightly.day, self.clock.today())})\n\n{report_text(nightly.report)}"
        )
        return Message(text, (*rows, (Button("Analyse again", "analyse"),)), label="insights")


setup = InsightsFeature
