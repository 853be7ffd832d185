"""One day's ratings, symptoms and habits, for the owner."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from services.core import Period
from services.core.day_facts import DayFigure, FigureGroup
from services.core.section import ContextSource, Section, blocking_source
from services.factors.outcomes import Outcomes, Tracked
from services.factors.report import describe_value
from services.health.baseline import BASELINE_DAYS, MIN_DAYS, baseline_of
from services.health.day import against_usual, measured
from services.health.readings import TIME_ZONE_SHIFT


def factors_day(outcomes: Outcomes) -> ContextSource:
    def read(period: Period, open_foreign: bool) -> Section:
        return Section(on_day=partial(_figures, outcomes, period.first))

    return blocking_source("factors", "Ratings and habits", read)


def _figures(outcomes: Outcomes, day: date) -> Iterator[DayFigure]:
    """Those that are known on that day, and not hidden."""
    for name, tracked in outcomes.tracked().items():
        factor, value = tracked.factor, tracked.values.get(day)
        if factor.hidden or value is None or (name == TIME_ZONE_SHIFT and not value):
            continue
        if tracked.is_outcome:
            yield _outcome(tracked, day)
        elif factor.scale:
            grounds = next((mark.evidence for mark in reversed(factor.marks) if mark.day == day), "")
            text = describe_value(factor, factor.values[day])
            yield DayFigure(FigureGroup.OTHER, name, tracked.metric.label, text, remark=grounds)
        else:
            yield DayFigure(
                FigureGroup.HABITS, name, tracked.metric.label, describe_value(factor, factor.values[day])
            )


def _outcome(tracked: Tracked, day: date) -> DayFigure:
    metric, values = tracked.metric, tracked.values
    if metric.kind == "figure":
        return measured(metric.name, values[day])
    earlier = (day - timedelta(days=back) for back in range(1, BASELINE_DAYS + 1))
    before = [values[it] for it in earlier if it in values]
    is_known = len(before) >= MIN_DAYS
    usual = baseline_of(metric, before) if is_known and metric.kind == "rating" else None
    figure = against_usual(FigureGroup.FEELINGS, metric, values[day], usual)
    if is_known and not usual:
        return replace(figure, remark=f"On {sum(before):g} of the {len(before)} known days before")
    return figure
