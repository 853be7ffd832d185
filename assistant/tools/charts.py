import asyncio
from datetime import date
from statistics import fmean

from assistant.tool import Effect, Outcome, Skill, Tool
from services.charts.drawing import draw
from services.charts.kinds import Trend
from services.charts.trends import BRIEFING_DAYS, trend_of
from services.core import Clock, DaywardError, Period
from services.health.history import HealthHistory
from services.health.metrics import METRICS, MetricName

MAX_PANELS = 4


def charts_skill(health: HealthHistory, clock: Clock) -> Skill:
    async def trend_chart(
        metrics: list[MetricName], date_from: date | None = None, date_to: date | None = None
    ) -> Outcome:
        """Send a chart, by default of four weeks."""
        names = list(dict.fromkeys(metrics))
        if not 0 < len(names) <= MAX_PANELS:
            raise DaywardError(f"Name from one to {MAX_PANELS} metrics.")
        last = min(date_to or date.max, clock.today())
        period = Period(date_from, last) if date_from else Period.ending(last, BRIEFING_DAYS)
        chart = await asyncio.to_thread(trend_of, health, names, period)
        if not chart.lines:
            raise DaywardError(f"There are no such figures from {period.first} to {period.last}.")
        # Years from before the first figure would squeeze the rest into a corner.
        chart = Trend(chart.lines, min(min(line.values) for line in chart.lines), chart.last)
        facts: dict[str, str] = dict.fromkeys(names, "no figures")
        for line in chart.lines:
            show, values = METRICS[line.metric].format, line.values.values()
            facts[line.metric] = (
                f"{len(values)} days, average {show(fmean(values))},"
                f" {show(min(values))} to {show(max(values))}"
            )
        summary = "; ".join(f"{name}: {fact}" for name, fact in facts.items())
        return Outcome(
            f"The chart of {chart.first} to {chart.last} is sent. {summary}.", file=await draw(chart)
        )

    tool = Tool(
        trend_chart,
        Effect.READ,
        "Drawing a chart",
        always_loaded=True,
        keywords="plot graph picture draw show visualise health heart rate over time",
    )
    return Skill("charts", [tool])
