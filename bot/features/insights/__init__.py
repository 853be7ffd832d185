import asyncio
import json

from assistant.tools.insights import InsightTools
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.feature import Feature
from bot.welcome_step import WelcomeLine, WelcomeStep
from scheduled_tasks.insights import insights_job
from services.calendar.patterns import CalendarPatterns
from services.calendar.service import Calendars
from services.core import Period, counted
from services.core.factor_source import factor_name, spoken
from services.core.outbox import Button, Message
from services.factors.outcomes import Outcomes
from services.factors.service import Factors
from services.health.history import HealthHistory
from services.insights.context import insights_context
from services.insights.factor_words import is_medicine
from services.insights.readiness import days_to_first_test
from services.insights.results import MIN_DAYS, Estimate, Report
from services.insights.service import HISTORY_DAYS, Insights
from services.insights.wording import CAUTION, correlations, days_behind, entry, report_text
from services.intake.log import IntakeLog

MAX_BUTTONS, MAX_OFFERS = 12, 2


def _key(estimate: Estimate) -> str:
    return json.dumps([estimate.factor, estimate.metric, estimate.lag])


def _label(estimate: Estimate) -> str:
    return f"{spoken(estimate.factor).capitalize()} · {estimate.outcome.label}"


class InsightsFeature(Feature):
    def __init__(
        self,
        core: Core,
        health: HealthHistory,
        factors: Factors,
        outcomes: Outcomes,
        intake: IntakeLog,
        calendars: Calendars,
        calendar_patterns: CalendarPatterns,
    ) -> None:
        self.clock, self.intake, self._drawer = core.clock, intake, core.chart_drawer
        self.insights = Insights(core.settings, core.db, core.clock, health, factors, outcomes)
        commands: list[Command | Tap] = [
            Command("insights", "What your habits go with", self.show_insights, in_menu=True),
            Tap("insights", self.show_insights),
            Tap("finding", self.show_finding),
        ]
        super().__init__(
            purpose=Purpose.FINDINGS,
            welcome=[WelcomeStep("🔎 Findings", self.welcome_line, is_goal=True)],
            skills=[
                InsightTools(self.insights, calendars, calendar_patterns, self._drawer, core.clock).skill()
            ],
            commands=commands,
            jobs=[insights_job(self.insights, health, core.clock, core.db, core.outbox, core.settings)],
            context=[insights_context(self.insights)],
            dashboard=self.dashboard_part,
        )

    def dashboard_part(self) -> DashboardPart:
        from bot.features.insights.pages import finding_pages

        return finding_pages(self.insights)

    def welcome_line(self) -> WelcomeLine:
        if not (tables := self.insights.tables()).metrics:
            return WelcomeLine(
                f"the first can come {MIN_DAYS} days after you begin with a watch or a check-in,"
                " or today from an export or older notes."
            )
        if not (days := days_to_first_test(tables)):
            return WelcomeLine(
                "I have enough days to look.", buttons=[Button("Show my findings", "insights")]
            )
        if days == MIN_DAYS:
            return WelcomeLine(
                "I know how you were, but have nothing to compare it with. Add the weather or a calendar,"
                f" or note a habit, as in #wine, for {MIN_DAYS} days."
            )
        return WelcomeLine(f"the first takes at least {counted(days, 'more day')}. I will tell you of it.")

    async def show_insights(self, _: Invocation) -> Message:
        report = (await self.insights.current() or await self.insights.refresh()).report
        buttons = [Button(_label(one), "finding", _key(one)) for one in report.findings[:MAX_BUTTONS]]
        buttons += [
            Button(f"🧪 Test: {_label(one)}", "experiment_offer", _key(one)) for one in self._to_test(report)
        ]
        text = f"**Insights**\n\n{report_text(report)}"
        return Message(text, tuple((button,) for button in buttons), label="insights")

    async def show_finding(self, call: Invocation) -> Message | str:
        current = await self.insights.current()
        for finding in current.report.findings if current else ():
            if _key(finding) == call.text:
                chart = await self._drawer.try_to_draw(await asyncio.to_thread(self.insights.chart, finding))
                blocks = [entry(finding), f"{days_behind(finding)} {correlations(finding)}", CAUTION]
                return Message("\n\n".join(blocks), file=chart)
        return "That is no longer a finding. /insights shows the current ones."

    def _to_test(self, report: Report) -> list[Estimate]:
        """The likeliest of the undecided habits. What is or may be a medicine is not left out by lot."""
        taken = self.intake.within(Period.ending(self.clock.today(), HISTORY_DAYS))
        medicines = {factor_name(entry.name) for entry in taken if entry.kind == "drug"}
        medicines |= {one.factor for one in report.same_day}
        habits = {one.factor: one for one in reversed(report.undecided) if not one.step}
        likeliest = sorted(habits.values(), key=lambda one: one.p)
        return [one for one in likeliest if one.factor not in medicines and not is_medicine(one.factor)][
            :MAX_OFFERS
        ]


setup = InsightsFeature
