"""What the owner's outcomes add to the life context and the briefing."""

import asyncio
from datetime import date, timedelta
from statistics import fmean, median

from services.core import Clock, Period, Unavailable, counted, literal, short_date, weekday_name
from services.core.briefing import BriefingSection, Paragraph
from services.core.scheduler import Occurrence
from services.core.section import ContextSource, Section, blocking_source
from services.factors.outcomes import Outcomes, Tracked, days_of
from services.factors.report import describe_metric
from services.health.baseline import BASELINE_DAYS, MIN_DAYS, values_of
from services.health.figures import NO_DATA
from services.health.history import HealthHistory
from services.health.metrics import Metric

MAX_IN_BRIEFING = 6


def _overall(metric: Metric, values: list[float]) -> str:
    if metric.kind == "yes_no":
        return f"on {sum(values):g} of {counted(len(values), 'known day')}"
    return f"mean {fmean(values):.3g} over {counted(len(values), 'day')}"


def outcomes_context(outcomes: Outcomes) -> ContextSource:
    def read(period: Period, open_foreign: bool) -> Section:
        shown = outcomes.shown()
        days = days_of(shown, period)
        known = {it.metric: values for it in shown if (values := values_of(it.metric, days))}

        def render(budget: int) -> str:
            if not days:
                return "None recorded."
            lines = [f"- {it.name} ({describe_metric(it)}): {_overall(it, known[it])}" for it in known]
            table = [f"date|{'|'.join(metric.name for metric in known)} (? is unknown)"]
            for day, values in days.items():
                cells = (
                    metric.number(values[metric.name]) if metric.name in values else "?" for metric in known
                )
                table.append(f"{day} {weekday_name(day, short=True)}|{'|'.join(cells)}")
            whole = "\n".join([*lines, *table])
            return (
                whole if len(whole) <= budget else "\n".join([*lines, "(Single days left out for length.)"])
            )

        scales = {metric.name: describe_metric(metric) for metric in known}
        rows = [values | {"date": str(day)} for day, values in days.items()]
        return Section(data={"scales": scales, "days": rows}, render=render)

    return blocking_source("outcomes", "Own ratings and symptoms", read)


def _line(outcome: Tracked, day: date) -> str:
    metric, values = outcome.metric, outcome.values
    before = [value for other, value in values.items() if 0 < (day - other).days <= BASELINE_DAYS]
    line = f"- {literal(metric.label)}" + f" **{metric.format(values[day])}**" * (metric.kind != "yes_no")
    if metric.kind == "rating":
        line += f" of {metric.high:g}"
    if len(before) < MIN_DAYS:
        return line
    if metric.kind == "yes_no":
        return f"{line} (on {sum(before):g} of the {len(before)} known days before)"
    return f"{line} (usual {metric.number(median(before))})"


def outcomes_briefing(outcomes: Outcomes, health: HealthHistory, clock: Clock) -> BriefingSection:
    """Yesterday's. Only an owner with neither these nor a watch is told how to get figures."""

    async def section(_: Occurrence) -> Paragraph:
        today = clock.today()
        try:
            shown = await asyncio.to_thread(outcomes.shown)
        except Unavailable:  # The vault's own check tells the owner.
            return Paragraph()
        if not shown and health.latest(today) is None:
            return Paragraph(NO_DATA)
        yesterday = today - timedelta(days=1)
        known = [it for it in shown if yesterday in it.values]
        # A line for each symptom that was absent would bury the rest.
        told = [it for it in known if it.values[yesterday] or it.metric.kind != "yes_no"]
        lines = [_line(it, yesterday) for it in told][:MAX_IN_BRIEFING]
        text = "\n".join([f"**How you were** ({short_date(yesterday)})", *lines]) if lines else ""
        return Paragraph(text, for_model=text)

    return section
