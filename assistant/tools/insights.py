import asyncio
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from assistant.tool import Effect, Outcome, Skill, Tool
from services.calendar.patterns import CalendarPatterns
from services.calendar.service import PAST_FRESH_FOR, Calendars
from services.charts.drawing import ChartDrawer
from services.charts.kinds import Periods
from services.core import Clock, DaywardError, Period, literal
from services.core.factor_source import spoken
from services.health.metrics import MetricName
from services.insights.intraday import AFTER
from services.insights.results import MIN_DAYS, MIN_OCCASIONS
from services.insights.service import Insights
from services.insights.single_step import single_step
from services.insights.wording import (
    CAUTION,
    answer,
    before_and_after_text,
    comparison_line,
    counts,
    days_behind,
    verdict,
)

CHARTED_METRICS = 4


@dataclass
class InsightTools:
    insights: Insights
    calendars: Calendars
    calendar_patterns: CalendarPatterns
    drawer: ChartDrawer
    clock: Clock

    async def analyse_effect(self, factor: str, metric: MetricName | str) -> Outcome:
        """Test a habit against a metric, mood or symptom."""
        tables, factor, metric = await self.insights.pair(factor, metric)
        if step := single_step(tables, factor, metric):
            change = await self.analyse_change(metric, step.day)
            why = (
                f"**{literal(spoken(factor))}** is recorded on most days"
                f" {'since' if step.is_start else 'before'} {step.day} and on none"
                f" {'before' if step.is_start else 'since'}, so this compares the two stretches."
            )
            return replace(change, text=f"{why}\n{change.text}")
        self.drawer.warm_up()
        estimates = await self.insights.estimates(tables, factor, metric)
        if not estimates:
            return Outcome(
                f"It cannot be tested yet. That takes {MIN_DAYS} days on which both are known, at least"
                f" {MIN_OCCASIONS} with it and {MIN_OCCASIONS} without, not fixed by the weekday."
            )
        best = min(estimates, key=lambda estimate: estimate.p)
        chart = None
        # The days as recorded would seem to blame a habit that only comes with the real cause.
        if counts(best, len(estimates)) or not best.allowed_for:
            chart = await self.drawer.try_to_draw(await asyncio.to_thread(self.insights.chart, best))
        return Outcome("\n".join([*answer(estimates), days_behind(best), CAUTION]), file=chart)

    async def analyse_change(self, metric: MetricName | str, since: date) -> Outcome:
        """Whether a metric, mood or symptom has changed since they started or stopped something on a day,
        such as a medicine or a diet. It allows for drift, and for starting in a bad spell."""
        self.drawer.warm_up()
        change = await self.insights.before_and_after(metric, since)
        chart = Periods(("Before", "Since"), {change.metric: (change.usual + change.lead_up, change.since)})
        return Outcome(before_and_after_text(change, since), file=await self.drawer.try_to_draw(chart))

    async def compare_periods(
        self, first_from: date, first_to: date, second_from: date, second_to: date
    ) -> Outcome:
        """Of health."""
        self.drawer.warm_up()
        comparisons = await self.insights.compare(
            Period(first_from, first_to), Period(second_from, second_to)
        )
        if not comparisons:
            raise DaywardError("No health figure or rating was recorded in both periods. Check the dates.")
        names = (f"{first_from} to {first_to}", f"{second_from} to {second_to}")
        lines = [
            f"{' against '.join(names)}:",
            *(comparison_line(comparison, len(comparisons)) for comparison in comparisons),
            "Two periods differ in many ways, so a difference does not show what caused it.",
        ]
        clearest = sorted(comparisons, key=lambda one: one.difference.p if one.difference else 1)
        values = {one.metric: one.values for one in clearest[:CHARTED_METRICS]}
        return Outcome("\n".join(lines), file=await self.drawer.try_to_draw(Periods(names, values)))

    async def analyse_event_response(
        self, event: str, series: Literal["stress", "heart_rate", "body_battery", "breathing_rate"] = "stress"
    ) -> Outcome:
        """How a figure measured through the day differs during and after a recurring meeting or workout, from
        the same hours on other days. `event` is words of its calendar title or its activity's kind."""
        # What the watch recorded took place. What the calendar holds was only planned.
        spans, source = await asyncio.to_thread(self.insights.occurrences, event), "recorded by the watch"
        if len(spans) < MIN_OCCASIONS:
            await self.calendars.agenda(self.calendars.past, PAST_FRESH_FOR)
            planned = await asyncio.to_thread(self.calendar_patterns.occurrences, event)
            if len(planned) > len(spans):
                spans, source = planned, "in the calendar"
        if not spans:
            raise DaywardError(
                f"No past calendar event or recorded activity matches {event!r}. Try fewer words."
            )
        lines = [f"{series} around {event} ({len(spans)} {source}), against the same hours on nearby days:"]
        for after, title in ((False, "During"), (True, f"In the {AFTER.seconds // 3600} hours after")):
            count, found = await self.insights.response(spans, series, after=after)
            lines.append(
                f"- {title}: {found.effect:+.1f} (95% interval {found.low:+.1f} to {found.high:+.1f},"
                f" {count} occurrences): {verdict(found, 2)}."
                if found
                else f"- {title}: {count} occurrences have readings and a like day without the event to"
                f" compare with (working days serve working days); {MIN_OCCASIONS - count} more are"
                " needed."
            )
        if len({self.clock.local(start).weekday() for start, _ in spans}) == 1:
            lines.append("It always falls on one weekday, so whatever else sets that day apart is included.")
        return Outcome("\n".join([*lines, "This is an association, and does not prove a cause."]))

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.analyse_effect,
                Effect.READ,
                "Testing it against your history",
                always_loaded=True,
                keywords="correlation impact influence cause statistics insight pattern alcohol coffee"
                " sleep hrv trigger migraine headache mood pain",
            ),
            Tool(
                self.analyse_change,
                Effect.READ,
                "Comparing before and since",
                keywords="helped helping working improved since started stopped began quit taking medicine"
                " medication supplement treatment diet before after",
            ),
            Tool(
                self.compare_periods,
                Effect.READ,
                "Comparing the periods",
                always_loaded=True,
                keywords="versus against difference trip holiday vacation week month before after better"
                " worse sleep",
            ),
            Tool(
                self.analyse_event_response,
                Effect.READ,
                "Looking at the hours around it",
                keywords="intraday stress heart rate workout session meeting affect reaction recovery",
            ),
        ]
        return Skill("insights", tools)
