"""Factors in Markdown, for the owner and for the model alike."""

from collections.abc import Collection, Iterable
from datetime import date

from services.core import counted, exact_date, literal, shorten
from services.core.factor_source import spoken
from services.factors.outcomes import Tracked, scale_of
from services.factors.roles import SEVERITY_SCALE, Scale
from services.factors.service import Factor
from services.health.metrics import Metric
from services.health.readings import BEDTIME

MAX_LISTED, LATEST_DAYS, MAX_QUOTE_CHARACTERS = 40, 6, 200
NONE_YET = (
    "No factors yet. They come from the tags, ticked boxes, properties and text of your daily notes, "
    "from /checkin, /log_food and /log_drug, and from your watch."
)


def by_use(factors: Iterable[Factor]) -> list[Factor]:
    return sorted(factors, key=lambda factor: (factor.hidden, -factor.count, factor.name))


def title(name: str) -> str:
    return f"**{literal(spoken(name))}**"


def describe_scale(scale: Scale) -> str:
    if isinstance(scale, list):
        return "none to severe" if scale == SEVERITY_SCALE else "{:g}–{:g}".format(*scale)
    return "yes or no" if scale == "yes_no" else "a number"


def describe_metric(metric: Metric) -> str:
    scale = describe_scale(scale_of(metric))
    if scale_of(metric) == SEVERITY_SCALE:
        scale = f"0–3, {scale}"
    if metric.higher_is_better is None:
        return scale
    better = ("no", "yes") if metric.kind == "yes_no" else ("lower", "higher")
    return f"{scale}, {better[metric.higher_is_better]} is better"


def role_of(tracked: Tracked) -> str:
    if tracked.is_outcome:
        return f"An outcome ({describe_metric(tracked.metric)}): I look for what it goes with."
    return "A factor: I look for what follows it."


def overview(factors: Iterable[Factor], outcomes: Collection[str] = ()) -> str:
    ranked = by_use(factors)
    felt = [f"- {title(it.name)}: {_tally(it)}" for it in ranked if it.name in outcomes and not it.hidden]
    shown = [factor for factor in ranked if not factor.hidden and factor.name not in outcomes]
    lines = [f"- {title(factor.name)}: {_tally(factor)}" for factor in shown[:MAX_LISTED]]
    if len(shown) > MAX_LISTED:
        lines.append(f"- and {len(shown) - MAX_LISTED} rarer ones")
    if hidden := ", ".join(spoken(factor.name) for factor in ranked if factor.hidden):
        lines.append(f"\nHidden: {literal(hidden)}")
    blocks = [
        "\n".join([f"**{heading}**", *rows])
        for heading, rows in (("Outcomes", felt), ("Factors", lines))
        if rows
    ]
    return "\n\n".join(blocks) or NONE_YET


def details(factor: Factor, role: str = "") -> str:
    lines = [f"{title(factor.name)}: {_tally(factor)}"]
    if factor.values:
        lines[0] += f", from {min(factor.values)} to {max(factor.values)}"
    if role:
        lines.append(role)
    if factor.merged:
        lines.append(f"Includes {literal(', '.join(map(spoken, factor.merged)))}.")
    if factor.hidden:
        lines.append("Hidden: the statistics leave it out.")
    latest = sorted({mark.day for mark in factor.marks if mark.evidence}, reverse=True)[:LATEST_DAYS]
    days = [f"- {exact_date(day, short=True)}: {_grounds(factor, day)}" for day in latest]
    return "\n".join([*lines, "", *days])


def on_day(factors: Iterable[Factor], day: date) -> str:
    lines = [f"- {title(factor.name)}: {_grounds(factor, day)}" for factor in factors]
    return "\n".join([f"**{exact_date(day)}**", *(lines or ["Nothing is recorded for this day."])])


def recorded_on(factors: Iterable[Factor], day: date) -> str:
    return on_day([each for each in by_use(factors) if any(mark.day == day for mark in each.marks)], day)


def corrected(factor: Factor, day: date, value: float | None) -> str:
    return f"✏️ {title(factor.name)} on {exact_date(day)} is now {describe_value(factor, value)}."


def merged(name: str, target: str) -> str:
    return f"🔗 {title(name)} now counts as {title(target)}."


def hiding(name: str, hidden: bool) -> str:
    return f"{title(name)} is {'left out of' if hidden else 'part of'} the statistics."


def _tally(factor: Factor) -> str:
    known = counted(len(factor.values), "known day")
    return f"measured on {known}" if factor.scale else f"{factor.count} of {known}"


def describe_value(factor: Factor, value: float | None) -> str:
    if value is None:
        return "unknown"
    if factor.name == BEDTIME and factor.scale:
        return "{:02}:{:02}".format(*divmod(round(value * 60) % 1440, 60))
    return f"{value:g}" if factor.scale else {0.0: "no", 1.0: "yes"}.get(value, f"yes, ×{value:g}")


def _grounds(factor: Factor, day: date) -> str:
    value = describe_value(factor, factor.values.get(day))
    found = dict.fromkeys(mark.evidence for mark in factor.marks if mark.day == day and mark.evidence)
    telling = (text for text in found if text.casefold() != f"{factor.name}: {value}")
    quotes = [literal(shorten(text, MAX_QUOTE_CHARACTERS)) for text in telling]
    if not found and day in factor.values:
        return f"{value}, as you were tracking it and recorded none"
    return " · ".join([value, *(f"_{quote}_" for quote in quotes)])
