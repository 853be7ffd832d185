"""What the owner reads about an experiment, as Markdown. Only the verdict and its note hold any outcome."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from services.core import Trust, literal
from services.core.outbox import Button, Message, Urgency
from services.core.wording import describe_period, short_date
from services.experiments.design import Experiment, worth_finding
from services.insights.wording import amount
from services.vault.markup import FOREIGN_LABEL, inert

type Adherence = Mapping[date, bool]
type Estimate = Sequence[float]
"""The effect, and the ends of its 95% interval."""


def plan(experiment: Experiment) -> str:
    metric, period = experiment.metric, experiment.period
    lines = [
        _heading(experiment),
        f"- **Outcome:** {literal(metric.label)}, {_judged(experiment)}",
        f"- **When:** {describe_period(period.first, period.last, short_date)}, {len(period.days())} days",
        f"- **How:** the change on half the days, in {experiment.block_days}-day blocks drawn by lot",
        f"- **Likely to show** a difference of {amount(metric, experiment.detectable)} or more",
    ]
    if experiment.detectable > 1.2 * worth_finding(metric):
        lines[-1] += ". Your figures vary a good deal, so a modest effect may go unseen"
    return "\n".join(
        [*lines, "", "Each morning I tell you the day's plan. The result stays sealed until the end."]
    )


def progress(experiment: Experiment, adherence: Adherence, today: date) -> str:
    if today < experiment.first_day:
        return plan(experiment)
    if today > experiment.period.last:
        now = "The last day is over. The verdict comes once its figures are in."
    else:
        now = f"{_day_number(experiment, today)}. {_task(experiment, today)}"
    return "\n\n".join([plan(experiment), now, _adherence(experiment, adherence, today)])


def nudge(experiment: Experiment, adherence: Adherence, today: date) -> Message:
    """For one of its days."""
    text = (
        f"🧪 **{_day_number(experiment, today)}.** {_task(experiment, today)}\n"
        "Tap this evening to say how it went."
    )
    rows = [_answers(experiment, today, "Kept to it", "Didn't")]
    if (yesterday := today - timedelta(days=1)) in experiment.plan and yesterday not in adherence:
        text += f" Yesterday was a day {'on' if experiment.plan[yesterday] else 'off'}."
        rows.append(_answers(experiment, yesterday, "Yesterday: kept to it", "Yesterday: didn't"))
    return Message(text, tuple(rows), experiment.trust, "experiment nudge", Urgency.ROUTINE)


def conclusion(experiment: Experiment, estimate: Estimate | None) -> str:
    metric = experiment.metric
    if not estimate:
        return f"No result: too few days have {metric.label} figures."
    effect, low, high = estimate
    interval = f"95% interval {amount(metric, low, '+')} to {amount(metric, high, '+')}"
    if low > 0 or high < 0:
        if metric.kind == "yes_no":
            days = f"{100 * abs(effect):.0f} {'more' if effect > 0 else 'fewer'} days in 100"
            return f"{metric.label} came on {days} with the change ({interval})."
        direction = (("shorter", "longer") if metric.unit == "h" else ("lower", "higher"))[effect > 0]
        return f"{metric.label} was {amount(metric, abs(effect))} {direction} with the change ({interval})."
    return f"No clear effect on {metric.label}: {amount(metric, effect, '+')} with the change ({interval})."


def verdict(experiment: Experiment, estimate: Estimate | None, pairs: int, adherence: Adherence) -> str:
    planned = len(experiment.schedule) // (2 * experiment.block_days)
    basis = (
        f"From {pairs} of {planned} pairs of blocks, {experiment.first_day} to {experiment.period.last}. "
        "Every day counts as it was planned, so days off the plan tend to shrink the effect. "
        "You knew each day's plan, so expecting an effect may be part of it."
    )
    kept = _adherence(experiment, adherence, experiment.period.last)
    return "\n\n".join([_heading(experiment), conclusion(experiment, estimate), kept, basis])


def note_name(experiment: Experiment) -> str:
    words = " ".join(re.findall(r"\w+", experiment.change))[:50].strip()
    return f"{experiment.first_day} {words}".strip() + ".md"


def note(experiment: Experiment, verdict: str, outcomes: Sequence[float | None], adherence: Adherence) -> str:
    metric, answers = experiment.metric, {True: "yes", False: "no", None: ""}
    rows = [
        f"| {day} | {'change' if changed else 'as usual'} | {answers[adherence.get(day)]} "
        f"| {'' if value is None else metric.format(value)} |"
        for (day, changed), value in zip(experiment.plan.items(), outcomes, strict=True)
    ]
    table = [
        f"| Day | Plan | Kept | {metric.label}, {_judged(experiment)} |",
        "|---|---|---|---|",
        *rows,
    ]
    foreign = experiment.trust is Trust.FOREIGN
    title = (
        f"{FOREIGN_LABEL}\n> {inert(experiment.change)}" if foreign else f"# Experiment: {experiment.change}"
    )
    return "\n\n".join([title, verdict.partition("\n\n")[2], "\n".join(table)]) + "\n"


def _judged(experiment: Experiment) -> str:
    if experiment.metric.night:
        return "the night after"
    return "the next day" if experiment.next_day else "the same day"


def _heading(experiment: Experiment) -> str:
    return f"🧪 **Experiment: {literal(experiment.change)}**"


def _day_number(experiment: Experiment, day: date) -> str:
    return f"Day {(day - experiment.first_day).days + 1} of {len(experiment.schedule)}"


def _task(experiment: Experiment, day: date) -> str:
    change = literal(experiment.change)
    return (
        f"Today: **{change}**."
        if experiment.plan[day]
        else f"Today: **as usual**, a day off from “{change}”."
    )


def _answers(experiment: Experiment, day: date, yes: str, no: str) -> tuple[Button, ...]:
    labels = ((yes, 1), (no, 0))
    return tuple(Button(label, "adherence", f"{experiment.id} {day} {kept}") for label, kept in labels)


def _adherence(experiment: Experiment, adherence: Adherence, until: date) -> str:
    lines = []
    for name, changed in (("Days with the change", True), ("Days as usual", False)):
        answers = [
            adherence.get(day)
            for day, planned in experiment.plan.items()
            if planned is changed and day <= until
        ]
        kept, missed, silent = map(answers.count, (True, False, None))
        lines.append(f"- {name}: {kept} kept, {missed} not kept, {silent} unanswered")
    return "\n".join(lines)
