"""One day's figures and workouts, for the owner."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from services.core import Period
from services.core.day_facts import DayFact, DayFigure, DayItem, FigureGroup, Gauge
from services.core.factor_source import spoken
from services.core.section import ContextSource, Section, blocking_source
from services.health.baseline import Baseline, baselines_before
from services.health.figures import side_of
from services.health.history import HealthHistory
from services.health.metrics import MAIN_METRICS, SLEEP_STAGES, Metric
from services.health.readings import Activity
from services.health.sync import HealthSync

_UNITS = {"kg": "kg", "km": "km", "kcal": "kcal", "hours": "h", "minutes": "min", "percent": "%", "c": "°C"}
_CAPITALS = {"hr": "HR", "hrv": "HRV", "bmi": "BMI", "spo2": "SpO₂", "vo2": "VO₂"}
_WORKOUT_FIGURES = {
    "distance_km": "{:.2f} km",
    "climb_m": "{:,.0f} m up",
    "average_hr": "{:.0f} bpm",
    "calories": "{:,.0f} kcal",
}


def against_usual(group: FigureGroup, metric: Metric, value: float, usual: Baseline | None) -> DayFigure:
    unit = f"of {metric.high:g}" if metric.kind == "rating" else metric.unit.removeprefix("h")
    figure = partial(DayFigure, group, metric.name, metric.label, metric.number(value), unit)
    if not usual:
        return figure()
    return figure(
        f"Usual {metric.range(usual.low, usual.high)}",
        Gauge(value, usual.low, usual.high, side_of(metric, value, usual)),
    )


def measured(name: str, value: float) -> DayFigure:
    """The last word of a name such as weight_kg is its unit."""
    words = name.split("_")
    unit = _UNITS[words.pop()] if len(words) > 1 and words[-1] in _UNITS else ""
    label = " ".join(_CAPITALS.get(word, word) for word in words)
    number = f"{round(value, 2):,.10g}" if abs(value) >= 1 else f"{value:.3g}"
    return DayFigure(FigureGroup.MEASUREMENTS, name, label[:1].upper() + label[1:], number, unit)


def _figures(health: HealthHistory, day: date) -> Iterator[DayFigure]:
    period = Period(day, day)
    whole, so_far = health.days(period).get(day, {}), health.partial_days(period).get(day, {})
    if not (whole or so_far):
        return
    baselines = baselines_before(health, day)
    for metric in MAIN_METRICS:
        figure = partial(DayFigure, FigureGroup.MAIN, metric.name, metric.label)
        if metric.name in whole:
            yield against_usual(FigureGroup.MAIN, metric, whole[metric.name], baselines.get(metric.name))
        elif metric.name in so_far:
            yield figure(metric.number(so_far[metric.name]), metric.unit, "Only part of the day")
        elif metric.name in baselines:
            yield figure(None)
    for stage in SLEEP_STAGES:
        if stage.name in whole:
            number = stage.number(whole[stage.name])
            yield DayFigure(FigureGroup.MEASUREMENTS, stage.name, f"Sleep: {stage.label}", number)


def _workout(health: HealthHistory, activity: Activity) -> DayItem:
    kind = spoken(activity.kind).capitalize()
    parts = [
        activity.name if activity.name.casefold() not in (kind.casefold(), activity.kind) else "",
        f"{activity.minutes:.0f} min" if activity.minutes else "",
        *(form.format(it) for name, form in _WORKOUT_FIGURES.items() if (it := activity.figures.get(name))),
    ]
    start = None if activity.is_untimed(health.clock) else health.clock.local(activity.start)
    return DayItem("workout", start, kind, " · ".join(filter(None, parts)))


def health_day(health: HealthHistory, sync: HealthSync) -> ContextSource:
    """From the stored history alone, so that leafing through days asks nothing of the watch's service."""

    def facts(period: Period) -> Iterator[DayFact]:
        yield from _figures(health, period.first)
        yield from (measured(*it) for it in sorted(health.extras(period).get(period.first, {}).items()))
        yield from (_workout(health, activity) for activity in health.activities(period))

    def read(period: Period, open_foreign: bool) -> Section:
        is_due = period.first <= health.clock.today()
        return Section(on_day=partial(facts, period), stale=sync.failures if is_due else None)

    return blocking_source("health", "Health", read)
