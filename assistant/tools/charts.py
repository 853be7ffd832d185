import asyncio
from datetime import date
from statistics import fmean

from assistant.tool import Effect, Outcome, Skill, Tool
from services.charts.drawing import ChartDrawer
from services.charts.kinds import Trend
from services.charts.trends import BRIEFING_DAYS, MAX_PANELS, outcome_lines, trend_of
from services.core import Clock, DaywardError, Period
from services.factors.outcomes import Outcomes
from services.health.history import HealthHistory
from services.health.metrics import MAIN_METRICS, metric_named


def charts_skill(drawer: ChartDrawer, health: HealthHistory, outcomes: Outcomes, clock: Clock) -> Skill:
    async def trend_chart(
        metrics: list[str], date_from: date | None = None, date_to: date | None = None
    ) -> Outcome:
        """Four weeks by default. metrics: like sleep_hours, mood."""
        if not 0 < len(set(metrics)) <= MAX_PANELS:
            raise DaywardError(f"Name from one to {MAX_PANELS} metrics.")
        last = min(date_to or date.max, clock.today())
        period = Period(date_from, last) if date_from else Period.ending(last, BRIEFING_DAYS)
        lines = await asyncio.to_thread(outcome_lines, outcomes, period, 0)
        known = [*MAIN_METRICS, *(line.metric for line in lines)]
        names = list(dict.fromkeys(metric_named(text, known).name for text in metrics))
        watched = [metric.name for metric in MAIN_METRICS if metric.name in names]
        lines += (await asyncio.to_thread(trend_of, health, watched, period)).lines
        if not (
            lines := [line for name in names for line in lines if line.metric.name == name and line.values]
        ):
            raise DaywardError(f"There are no such figures from {period.first} to {period.last}.")
        # Years from before the first figure would squeeze the rest into a corner.
        chart = Trend(lines, min(min(line.values) for line in lines), period.last)
        facts: dict[str, str] = dict.fromkeys(names, "no figures")
        for line in chart.lines:
            show, values = line.metric.format, line.values.values()
            facts[line.metric.name] = (
                f"{len(values)} days, average {show(fmean(values))},"
                f" {show(min(values))} to {show(max(values))}"
            )
        summary = "; ".join(f"{name}: {fact}" for name, fact in facts.items())
        return Outcome(
            f"The chart of {chart.first} to {chart.last} is sent. {summary}.", file=await drawer.draw(chart)
        )

    tool = Tool(
        trend_chart,
        Effect.READ,
        "Drawing a chart",
        always_loaded=True,
        keywords="plot graph picture draw show visualise health heart rate over time",
    )
    return Skill("charts", [tool])
