"""The figures of the morning briefing, as Markdown for a phone."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from statistics import fmean
from typing import Literal

from services.core import Period
from services.core.wording import describe_day, describe_span, short_date
from services.health.baseline import BASELINE_DAYS, MIN_DAYS, Baseline, baselines_before, values_of
from services.health.history import HealthHistory
from services.health.metrics import DAY_METRICS, METRICS, NIGHT_METRICS, SLEEP_STAGES, Metric

NO_DATA = "No health data yet. Send /connect_garmin or an export, or rate your days with /checkin."
_WEEK_METRICS = (METRICS["sleep_hours"], METRICS["hrv"], METRICS["steps"])


def has_last_night(health: HealthHistory, today: date) -> bool:
    return health.latest(today, NIGHT_METRICS) == today


def morning_figures(
    health: HealthHistory, today: date, now_local: datetime, watch_synced_at: datetime | None
) -> str:
    if health.latest(today) is None:
        return ""
    blocks = [_night(health, today), _day(health, today), _week(health, today)]
    changed = max(health.watch_changes(Period.ending(today, 2 * BASELINE_DAYS)), default=date.min)
    if changed >= today - timedelta(days=MIN_DAYS):
        blocks.append(
            f"_New watch or source since {short_date(changed)}, so I am learning your usual again._"
            " If it is the same watch: /same\\_watch"
        )
    if watch_synced_at:
        blocks.append(f"_Watch synced {describe_span(now_local.astimezone(UTC) - watch_synced_at)} ago._")
    return "\n\n".join(filter(None, blocks))


def _night(health: HealthHistory, today: date) -> str:
    missing = "**Last night** has not arrived yet."
    woke = health.latest(today, NIGHT_METRICS)
    if woke is None:
        return missing
    figures = health.days(Period(woke, woke))[woke]
    lines = _lines(NIGHT_METRICS, figures, baselines_before(health, woke))
    if woke == today:
        return f"**Last night** (to {short_date(today)})\n{lines}"
    return f"{missing}\n\n**Latest night** (to {describe_day(woke, today)})\n{lines}"


def _day(health: HealthHistory, today: date) -> str:
    yesterday = today - timedelta(days=1)
    day = health.latest(yesterday, DAY_METRICS)
    if day is None:
        return ""
    period = Period(day, day)
    whole, partial = health.days(period).get(day, {}), health.partial_days(period).get(day, {})
    if day == yesterday:
        heading = f"**Yesterday** ({short_date(day)})"
    else:
        heading = f"**Latest day** ({describe_day(day, today)})"
    lines = [heading, _lines(DAY_METRICS, whole, baselines_before(health, day))]
    lines += [
        f"- {metric.label} {metric.format(partial[metric.name])} (only part of the day)"
        for metric in DAY_METRICS
        if metric.name in partial
    ]
    return "\n".join(filter(None, lines))


def _lines(
    metrics: tuple[Metric, ...], figures: Mapping[str, float], baselines: Mapping[str, Baseline]
) -> str:
    lines = []
    for metric in metrics:
        if metric.name not in figures:
            continue
        value = figures[metric.name]
        comparison = _compare(metric, value, baselines.get(metric.name))
        lines.append(f"- {metric.label} **{metric.format(value)}** {comparison}".rstrip())
        if metric.name == "sleep_hours" and (stages := [s for s in SLEEP_STAGES if s.name in figures]):
            lines.append("- Stages: " + ", ".join(f"{s.label} {s.format(figures[s.name])}" for s in stages))
    return "\n".join(lines)


def _compare(metric: Metric, value: float, baseline: Baseline | None) -> str:
    if baseline is None:
        return ""
    usual, low, high = map(metric.number, (baseline.usual, baseline.low, baseline.high))
    if not (side := side_of(metric, value, baseline)):
        return f"(usual {usual})"
    return f"{'↓' if side == 'low' else '↑'} {side} (usual {usual}, range {low}–{high})"


def side_of(metric: Metric, value: float, baseline: Baseline) -> Literal["low", "high"] | None:
    """None within the usual range. A figure that rounds to its end would look wrongly marked."""
    ends = map(metric.number, (baseline.low, baseline.high))
    if baseline.low <= value <= baseline.high or metric.number(value) in ends:
        return None
    return "low" if value < baseline.low else "high"


def _week(health: HealthHistory, today: date) -> str:
    parts = []
    for metric in _WEEK_METRICS:
        last = today if metric.night else today - timedelta(days=1)
        values = values_of(metric, health.days_of_latest_watch(Period.ending(last, 7)))
        if len(values) >= 3:
            known = f" ({len(values)} of 7)" if len(values) < 7 else ""
            parts.append(f"{metric.label} {metric.format(fmean(values))}{known}")
    return f"**7-day averages:** {' · '.join(parts)}" if parts else ""
