"""Results as Markdown. They are worded as associations: none of them shows a cause."""

from datetime import timedelta
from statistics import fmean

from services.core import counted, literal, short_date
from services.core.factor_source import spoken
from services.health.metrics import METRICS, Metric
from services.health.readings import BEDTIME
from services.insights.results import (
    MIN_DAYS,
    MIN_OCCASIONS,
    Comparison,
    Difference,
    Estimate,
    Finding,
    NightlyAnalysis,
    Report,
)

CAUTION = (
    "_These are associations in your own data, allowing for weekday and drift. They do not prove a cause._"
)
ENOUGH_DAYS = 180
"""With these, most effects of 0.8 standard deviations are found."""
_AFTER_NIGHT = {1: "that night", 2: "the night after next"}
_AFTER_DAY = {0: "that day", 1: "the next day", 2: "two days later"}
_CHANGES = {
    "sleep_hours": ("{} less sleep", "{} more sleep"),
    "sleep_score": ("a sleep score {} lower", "a sleep score {} higher"),
    "hrv": ("{} lower HRV", "{} higher HRV"),
    "hrv_sdnn": ("{} lower HRV (SDNN)", "{} higher HRV (SDNN)"),
    "resting_hr": ("a resting heart rate {} lower", "a resting heart rate {} higher"),
    "body_battery": ("{} less Body Battery", "{} more Body Battery"),
    "steps": ("{} fewer", "{} more"),
    "stress": ("{} less stress", "{} more stress"),
}
_SHOWN_DAYS = 12
_SHOWN_NAMES = 8


def amount(metric: Metric, value: float, sign: str = "") -> str:
    """A difference, which needs finer figures than a level does."""
    value, unit = (value * 60, "min") if metric.unit == "h" else (value, metric.unit)
    figure = f"{value:{sign},.{0 if abs(value) >= 10 or unit == 'min' else 1}f}".replace("-", "−")
    return f"{figure} {unit or ('steps' if metric.name == 'steps' else 'points')}"


def interval(metric: Metric, of: Estimate | Difference, times: float = 1) -> str:
    low, high = (amount(metric, end * times, "+") for end in (of.low, of.high))
    return f"95% interval {low.split()[0]} to {high}"


def when(metric: str, lag: int) -> str:
    return (_AFTER_NIGHT if METRICS[metric].night else _AFTER_DAY)[lag]


def sentence(estimate: Estimate) -> str:
    metric, name = METRICS[estimate.metric], f"**{literal(spoken(estimate.factor).capitalize())}**"
    if estimate.step:
        name += ", each hour later," if estimate.factor == BEDTIME else f", each {estimate.step:,g} more,"
    size = amount(metric, abs(estimate.effect) * _times(estimate))
    change = _CHANGES[metric.name][estimate.effect > 0].format(f"**{size}**")
    return f"{name} goes with {change} {when(estimate.metric, estimate.lag)}."


def figures(estimate: Estimate) -> str:
    days = f"{estimate.n} days" if estimate.step else f"{len(estimate.days)} of {estimate.n} days"
    correlations = f"Pearson {estimate.pearson:+.2f}, Spearman {estimate.spearman:+.2f}".replace("-", "−")
    parts = [interval(METRICS[estimate.metric], estimate, _times(estimate)), days, correlations]
    if others := estimate.twins + estimate.rivals:
        parts.append(f"hard to tell from {_names(others)}")
    return "; ".join(parts) + "."


def entry(finding: Finding) -> str:
    return f"{sentence(finding)}{'' if finding.firm else ' An early sign.'}\n_{figures(finding)}_"


def days_behind(estimate: Estimate) -> str:
    shown = reversed(estimate.days[-_SHOWN_DAYS:])
    latest = ", ".join(short_date(day, weekday=False, year=True) for day in shown)
    more = len(estimate.days) - _SHOWN_DAYS
    kind = "Days with more than usual" if estimate.step else "Days with it"
    return f"{kind}: {latest}{f' and {more} earlier' * (more > 0)}."


def report_text(report: Report) -> str:
    blocks = [entry(finding) for finding in report.findings]
    blocks += [
        f"{METRICS[one.metric].label} is {'higher' if one.effect > 0 else 'lower'} with one of"
        f" {_names([one.factor, *one.rivals])}. They go together too often to say which, so far."
        for one in report.tangled
    ]
    if blocks:
        blocks.append(CAUTION)
    elif report.tests:
        count = len(report.tested)
        blocks.append(f"Nothing stands out from chance in {report.days} days of {counted(count, 'factor')}.")
    return "\n\n".join(blocks + _needs(report))


def unusual_text(nightly: NightlyAnalysis) -> str:
    lines = [f"🌙 **An unusual night** (to {short_date(nightly.day)})"]
    for night in nightly.unusual:
        metric = METRICS[night.metric]
        lines.append(
            f"- {metric.label} **{metric.format(night.value)}**. I expected {metric.number(night.expected)},"
            f" and almost surely {metric.number(night.low)} to {metric.format(night.high)}."
        )
    directions = {(night.metric, night.value > night.expected) for night in nightly.unusual}
    before = [
        finding.factor
        for finding in nightly.report.findings
        if (finding.metric, finding.effect > 0) in directions
        and not finding.step
        and nightly.day - timedelta(days=finding.lag) in finding.days
    ]
    return "\n".join(lines) + (
        f"\n\nIt followed {_names(before)}, which may be part of it." if before else ""
    )


def comparison_line(comparison: Comparison, tests: int) -> str:
    metric, difference = METRICS[comparison.metric], comparison.difference
    means = " against ".join(f"{metric.format(fmean(one))} ({len(one)} days)" for one in comparison.values)
    if difference is None:
        return f"- {metric.label}: {means}. Too few days to tell a difference from chance."
    size = f"{amount(metric, difference.effect, '+')} allowing for weekdays ({interval(metric, difference)})"
    return f"- {metric.label}: {means}; {size}: {verdict(difference.p, tests)}."


def verdict(p: float, tests: int) -> str:
    """Corrected for the number of tests in the same answer."""
    return "more than chance would explain" if p * tests < 0.05 else "could be chance"


def _needs(report: Report) -> list[str]:
    if report.days < MIN_DAYS:
        more = MIN_DAYS - report.days
        return [
            f"I have {report.days} days of health figures, and need {more} more before I look for patterns."
        ]
    needs = []
    if report.tests and report.days < ENOUGH_DAYS:
        more = ENOUGH_DAYS - report.days
        needs.append(f"So far only large effects can show. Moderate ones take about {more} more days.")
    if report.waiting:
        soonest = sorted(report.waiting.items(), key=lambda item: item[1])[:_SHOWN_NAMES]
        listed = ", ".join(f"{literal(spoken(name))} ({days})" for name, days in soonest)
        needs.append(
            f"A factor is tested once it is known on {MIN_DAYS} days, with {MIN_OCCASIONS} each way."
            f" The fewest further days needed: {listed}."
        )
    elif not report.tests:
        needs.append(
            "There is no habit to test yet. Tag habits in your daily notes, as in #wine, or just tell me."
        )
    return needs


def _times(estimate: Estimate) -> float:
    return 1 if estimate.factor == BEDTIME else estimate.step or 1


def _names(factors: list[str]) -> str:
    return literal(", ".join(dict.fromkeys(map(spoken, factors))))
