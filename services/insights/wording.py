"""Results as Markdown. They are worded as associations: none of them shows a cause."""

from datetime import date, timedelta
from math import ceil, floor, log10
from statistics import fmean

from services.core import counted, literal, short_date
from services.core.factor_source import spoken
from services.core.wording import describe_list, first_few
from services.health.metrics import METRICS, Metric
from services.health.readings import BEDTIME
from services.insights.factor_words import is_exposure, is_of_the_night
from services.insights.results import (
    LEAD_UP_DAYS,
    MIN_DAYS,
    MIN_DAYS_A_SIDE,
    MIN_OCCASIONS,
    BeforeAndAfter,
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
_EITHER_WAY = "Either may lead to the other, as a pain does to a painkiller."
_SHOWN_DAYS = 12
_SHOWN_NAMES = 8
_SHOWN_OF_THE_REST = 4


def amount(metric: Metric, value: float, sign: str = "") -> str:
    """A difference, which needs finer figures than a level does."""
    scale, unit = _unit(metric)
    value *= scale
    digits = 0 if abs(value) >= 10 or scale > 1 else 2 if 0.005 <= abs(value) < 0.095 else 1
    return f"{value:{sign},.{digits}f} {unit}".replace("-", "−").strip()


def _unit(metric: Metric) -> tuple[int, str]:
    if metric.kind == "yes_no":
        return 100, "in 100 days"
    if metric.unit == "h":
        return 60, "min"
    points = "points" * (metric.kind == "rating" or metric.name in METRICS)
    return 1, metric.unit or ("steps" if metric.name == "steps" else points)


def interval(metric: Metric, of: Estimate | Difference, times: float = 1) -> str:
    low, high = (amount(metric, end * times, "+") for end in (of.low, of.high))
    return f"95% interval {low.split()[0]} to {high}"


def when(estimate: Estimate) -> str:
    return (_AFTER_NIGHT if estimate.outcome.night else _AFTER_DAY)[_days_later(estimate)]


def sentence(estimate: Estimate) -> str:
    metric, name = estimate.outcome, _name(estimate.factor)
    if metric.kind == "yes_no":
        days = ("days with", "days after", "days, two days after")[_days_later(estimate)]
        cause = f"**{name}**"
        if estimate.step:
            cause = f"a later {cause}" if estimate.factor == BEDTIME else f"more {cause} than usual"
        rate, other = _rates(*estimate.means)
        return f"**{literal(metric.label)}** on **{rate}** {days} {cause}, against {other} otherwise."
    size = f"**{amount(metric, abs(estimate.effect) * _times(estimate))}**"
    label = _name(metric.name)
    changes = _CHANGES.get(metric.name) or (f"{{}} lower {label}", f"{{}} higher {label}")
    each = f", {_each(estimate)}," if estimate.step else ""
    change = changes[estimate.effect > 0].replace("{}", size, 1)
    return f"**{name[:1].upper()}{name[1:]}**{each} goes with {change} {when(estimate)}."


def figures(estimate: Estimate) -> str:
    metric, times = estimate.outcome, _times(estimate)
    parts = [interval(metric, estimate, times)]
    if metric.kind == "yes_no":
        parts = [f"Adjusted: {_size(estimate)}, {parts[0].removesuffix(' days')}"]
    else:
        parts.append(f"as recorded, {_means(estimate)}")
    parts.append(_day_count(estimate))
    if estimate.allowed_for:
        parts.append(f"allowing for {_names(estimate.allowed_for)}")
    return f"{'; '.join(parts)}{_look_alikes(estimate)}."


def _size(estimate: Estimate) -> str:
    each = f" for {_each(estimate)}" if estimate.step else ""
    return f"{amount(estimate.outcome, estimate.effect * _times(estimate), '+')}{each}"


def _means(estimate: Estimate) -> str:
    sides = ("with more than usual", "otherwise") if estimate.step else ("with", "without")
    means = map(estimate.outcome.format, estimate.means)
    return " and ".join(f"{mean} {side}" for mean, side in zip(means, sides, strict=True))


def _day_count(estimate: Estimate) -> str:
    return f"{estimate.n} days" if estimate.step else f"{len(estimate.days)} of {estimate.n} days"


def _look_alikes(estimate: Estimate) -> str:
    others = estimate.twins + estimate.rivals
    return f"; hard to tell from {_names(others)}" if others else ""


def _recorded_and_adjusted(estimate: Estimate) -> str:
    """Both are named, as they differ much where another habit explains the recorded gap."""
    metric = estimate.outcome
    if metric.kind == "yes_no":
        recorded = sentence(estimate).removesuffix(".")
    else:
        recorded = (
            f"**{_name(estimate.factor)}** and {_name(metric.name)} {when(estimate)}: {_means(estimate)}"
        )
    allowed = describe_list(["weekday", "drift", *dict.fromkeys(map(_name, estimate.allowed_for))])
    return (
        f"As recorded, {recorded} ({_day_count(estimate)}). Adjusted for {allowed}, the difference is"
        f" **{_size(estimate)}** ({interval(metric, estimate, _times(estimate))}){_look_alikes(estimate)}."
    )


def route(estimate: Estimate) -> str:
    """With a space in front, or empty."""
    if not estimate.lag and is_exposure(estimate.factor):
        return " Within a day, either may lead to the other."
    if not estimate.through:
        return ""
    shares = ((0.85, "Nearly all"), (0.6, "Most"), (0.4, "About half"), (0, "Part"))
    share = next(words for least, words in shares if estimate.share_through >= least)
    return f" {share} of it runs through {_names(estimate.through)}."


def correlations(estimate: Estimate) -> str:
    return f"Pearson {estimate.pearson:+.2f}, Spearman {estimate.spearman:+.2f}.".replace("-", "−")


def bound(estimate: Estimate) -> str:
    """Rounded up, so that it stays true."""
    scale = _unit(estimate.outcome)[0]
    most = max(-estimate.low, estimate.high, 1e-9) * _times(estimate) * scale
    digit = 1 if scale > 1 else 0.01 if most < 0.09 else 0.1 if most < 10 else 1
    each = f" for {_each(estimate)}" if estimate.step else ""
    return f"under {amount(estimate.outcome, ceil(most / digit) * digit / scale)}{each}"


def more_days(estimate: Estimate) -> str:
    if estimate.more_days > 365:
        return "over a year more"
    return f"about {round(estimate.more_days, -floor(log10(estimate.more_days)))} more days"


def answer(estimates: list[Estimate]) -> list[str]:
    """To a question about one pair: a line for each lag, and what would settle it."""
    lines, tests = [], len(estimates)
    for one in estimates:
        if one.doubt == "same_day":
            lines += [f"- {sentence(one)} {_EITHER_WAY}"] * counts(one, tests)
        elif one.doubt != "remedy":
            lines.append(
                f"- {_recorded_and_adjusted(one)} Verdict, once adjusted: {verdict(one, tests)}.{route(one)}"
            )
    if any(one.doubt == "remedy" for one in estimates):
        lines.append("It may be a response to bad spells, so what follows is not counted against it.")
    elif not any(counts(one, tests) for one in estimates):
        first = next((one for one in estimates if one.doubt != "same_day"), estimates[0])
        lines.append(
            f"Undecided: it takes {more_days(first)} to tell. An experiment (/experiment) is another way."
            if first.more_days
            else f"Any effect {when(first)} is {bound(first)}."
        )
    return lines


def entry(finding: Finding) -> str:
    early = "" if finding.firm else " An early sign."
    return f"{sentence(finding)}{route(finding)}{early}\n_{figures(finding)}_"


def days_behind(estimate: Estimate) -> str:
    shown = reversed(estimate.days[-_SHOWN_DAYS:])
    latest = ", ".join(short_date(day, weekday=False, year=True) for day in shown)
    more = len(estimate.days) - _SHOWN_DAYS
    kind = "Days with more than usual" if estimate.step else "Days with it"
    return f"{kind}: {latest}{f' and {more} earlier' * (more > 0)}."


def report_text(report: Report) -> str:
    blocks = [entry(finding) for finding in report.findings]
    blocks += [
        f"{literal(one.outcome.label)} is {'higher' if one.effect > 0 else 'lower'} with one of"
        f" {_names([one.factor, *one.rivals])}. They go together too often to say which, so far."
        for one in report.tangled
    ]
    blocks += dict.fromkeys(
        f"{literal(one.outcome.label)} differs with {_name(one.factor)}, but that began or ended only once."
        " Ask me whether it has helped, and I compare before and since."
        for one in report.changed_once
    )
    blocks += same_day(report)
    if blocks:
        blocks.append(CAUTION)
    elif report.tests:
        count = len(report.tested)
        blocks.append(f"Nothing stands out from chance in {report.days} days of {counted(count, 'factor')}.")
    return "\n\n".join(blocks + the_rest(report) + _needs(report))


def same_day(report: Report) -> list[str]:
    listed = "\n".join(f"- {sentence(one)}" for one in report.same_day[:_SHOWN_NAMES])
    return [f"**On the same day.** {_EITHER_WAY}\n{listed}"] * bool(listed)


def the_rest(report: Report) -> list[str]:
    """For each outcome, what is cleared and what is still open."""
    blocks = []
    for metric in dict.fromkeys(one.outcome for one in report.cleared + report.undecided):
        # Habits first: they are what the owner can change.
        cleared, undecided = (
            sorted((one for one in among if one.outcome == metric), key=lambda one: bool(one.step))
            for among in (report.cleared, report.undecided)
        )
        lines = [f"**{literal(metric.label)}**: what else I tested"]
        for timing in dict.fromkeys(map(when, cleared)):
            listed = [f"{_name(one.factor)} ({bound(one)})" for one in cleared if when(one) == timing]
            lines.append(
                f"- Cleared, as any effect {timing} is small: {first_few(listed, _SHOWN_OF_THE_REST)}."
            )
        if undecided:
            listed = [f"{_name(one.factor)} ({more_days(one)})" for one in undecided]
            lines.append(f"- Undecided, until I have more data: {first_few(listed, _SHOWN_OF_THE_REST)}.")
        blocks.append("\n".join(lines))
    return blocks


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
    metric, difference = comparison.metric, comparison.difference
    start = f"- {literal(metric.label)}: {' against '.join(_mean(metric, one) for one in comparison.values)}"
    if comparison.new_watch:
        return f"{start}. The watch changed in between, so they cannot be compared."
    if difference is None:
        return f"{start}. Too few days to tell a difference from chance."
    size = f"{amount(metric, difference.effect, '+')} allowing for weekdays ({interval(metric, difference)})"
    return f"{start}; {size}: {verdict(difference, tests)}."


def before_and_after_text(change: BeforeAndAfter, start: date) -> str:
    metric, difference = change.metric, change.difference
    spans = {
        "Earlier": change.usual,
        f"The {LEAD_UP_DAYS} days before": change.lead_up,
        "Since": change.since,
    }
    lines = [f"**{literal(metric.label)}** before and since {short_date(start, year=True)}:"]
    lines += [f"- {title}: {_mean(metric, values)}" for title, values in spans.items() if values]
    if difference is None:
        return "\n".join(lines) + (
            f"\n\nI cannot tell a change from chance. That takes {MIN_DAYS_A_SIDE} days since, and"
            f" {MIN_DAYS_A_SIDE} from before those {LEAD_UP_DAYS}, measured the same way and not all alike."
        )
    return "\n".join(lines) + (
        f"\n\nAllowing for drift, the change is {amount(metric, difference.effect, '+')}"
        f" ({interval(metric, difference)}): {verdict(difference, 1)}."
        f"\n\n_The {LEAD_UP_DAYS} days before are left out, as people often start something in a bad spell"
        " that would have passed anyway. Whatever else changed around then is included._"
    )


def counts(of: Estimate | Difference, tests: int) -> bool:
    """Corrected for the number of tests in the same answer."""
    return of.p * tests < 0.05 and of.low * of.high > 0


def verdict(of: Estimate | Difference, tests: int) -> str:
    """Where it is not what the interval suggests, it says why."""
    if counts(of, tests):
        return "more than chance would explain"
    if of.low * of.high <= 0:
        return "could be chance"
    if isinstance(of, Estimate) and of.doubt == "echo":
        return "no more than what lingers from the day before"
    why = f"that is common in one of {tests} comparisons" if of.p < 0.05 else "it rests on a few days"
    return f"not settled: the interval leaves out zero, but {why}"


def _needs(report: Report) -> list[str]:
    if report.days < MIN_DAYS:
        more = MIN_DAYS - report.days
        return [
            f"I have {report.days} days of figures or ratings, and need {more} more to look for patterns."
        ]
    needs = []
    if report.tests and report.days < ENOUGH_DAYS and not report.undecided:
        more = ENOUGH_DAYS - report.days
        needs.append(f"So far only large effects can show. Moderate ones take about {more} more days.")
    if report.waiting:
        soonest = sorted(report.waiting.items(), key=lambda item: item[1])[:_SHOWN_NAMES]
        listed = ", ".join(f"{literal(spoken(name))} ({days})" for name, days in soonest)
        needs.append(
            f"Not tested yet, with the fewest further days that it takes: {listed}."
            f" I need {MIN_DAYS} days of each, and {MIN_OCCASIONS} with and without it."
        )
    elif not report.tests:
        needs.append(
            "There is no habit to test yet. Tag habits in your daily notes, as in #wine, or just tell me."
        )
    return needs


def _times(estimate: Estimate) -> float:
    return 1 if estimate.factor == BEDTIME else estimate.step or 1


def _each(estimate: Estimate) -> str:
    if estimate.factor == BEDTIME:
        return "each hour later"
    unit = f" {figure.unit}".rstrip() if (figure := METRICS.get(estimate.factor)) else ""
    return f"each {estimate.step:,g}{unit} more"


def _days_later(estimate: Estimate) -> int:
    """A night carries the date of the day that follows it."""
    return estimate.lag + (is_of_the_night(estimate.factor) and not estimate.outcome.night)


def _rates(first: float, second: float) -> tuple[str, str]:
    """In 10 where that is fine enough."""
    if first == 1:
        return "all", _rates(second, 0)[0] if second < 1 else "all"
    tenths = [round(10 * share) for share in (first, second)]
    of = 10 if abs(tenths[0] - tenths[1]) > 1 and min(tenths) > 0 and max(tenths) < 10 else 100
    return f"{round(of * first)} in {of}", f"{round(of * second)} in {of}"


def _mean(metric: Metric, values: list[float]) -> str:
    if metric.kind == "yes_no":
        return f"{sum(values):g} of {counted(len(values), 'day')}"
    return f"{metric.format(fmean(values))} ({counted(len(values), 'day')})"


def _name(factor: str) -> str:
    label = METRICS[factor].label if factor in METRICS else spoken(factor)
    return literal(label.lower() if label[1:].islower() else label)


def _names(factors: list[str]) -> str:
    return describe_list(dict.fromkeys(map(_name, factors)))
