"""The check-in as one message. Its buttons keep their places, so that quick taps all count."""

import json
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import batched
from math import ceil

from services.checkin.questions import CheckinQuestion
from services.core import literal, long_date
from services.core.factor_source import spoken
from services.core.outbox import Button, Message
from services.factors.outcome_words import STRESS_RATING
from services.factors.roles import SEVERITY_SCALE, SEVERITY_WORDS

MAX_STEPS, MAX_IN_ROW = 10, 6
PRIVATE = "_This note is private, so your answers stay out of findings and charts._"


def label(name: str) -> str:
    return "Stress" if name == STRESS_RATING else spoken(name).capitalize()


def _choices(question: CheckinQuestion) -> dict[float, str]:
    if not isinstance(question.scale, list):
        return {1: f"{label(question.name)}: yes", 0: "No"}
    if question.scale == SEVERITY_SCALE:
        return dict(enumerate(SEVERITY_WORDS))
    low, high = map(round, question.scale)
    return {value: str(value) for value in range(low, high + 1, ceil((high - low) / MAX_STEPS) or 1)}


def said(question: CheckinQuestion, value: float) -> str:
    if question.scale == "yes_no":
        answer = "yes" if value else "no"
    else:
        answer = _choices(question).get(value, f"{value:g}").lower()
    return f"{literal(label(question.name))} **{answer}**"


def _heading(question: CheckinQuestion) -> str:
    if question.higher_is_better is None or question.scale == SEVERITY_SCALE:
        return label(question.name)
    end = "best" if question.higher_is_better else "worst"
    return f"{label(question.name)} ({max(_choices(question))} is {end})"


def checkin_card(
    key: str, day: date, today: date, questions: Sequence[CheckinQuestion], asked: list[str], is_private: bool
) -> Message:
    """`asked` names those with buttons: what the day did not say when the message was first drawn."""

    def button(text: str, action: str, *arguments: object) -> Button:
        return Button(text, action, json.dumps([key, *arguments]), steady=True)

    rows: list[tuple[Button, ...]] = []
    for question in (it for it in questions if it.name in asked):
        if question.scale != "yes_no":
            rows.append((button(_heading(question), "checkin_show", str(day), asked),))
        choices = (
            button(
                "✓ " * (value == question.answer) + text,
                "checkin_answer",
                str(day),
                asked,
                question.name,
                question.scale,
                value,
            )
            for value, text in _choices(question).items()
        )
        rows += batched(choices, MAX_IN_ROW, strict=False)
    other, its_name = (today - timedelta(days=1), "Yesterday") if day == today else (today, "Today")
    footer = [
        button(its_name, "checkin_show", str(other), None),
        Button("What to track", "choose_tracked", steady=True),
    ]
    if len(asked) < len(questions):
        footer.insert(1, button("Change", "checkin_show", str(day), [it.name for it in questions]))
    answers = [said(it, it.answer) for it in questions if it.answer is not None]
    lines = [f"**Check-in for {long_date(day, year=False)}**", " · ".join(answers)]
    lines += ["✅ All in." if len(answers) == len(questions) else "", PRIVATE * is_private]
    return Message("\n".join(filter(None, lines)), (*rows, tuple(footer)), key=key)
