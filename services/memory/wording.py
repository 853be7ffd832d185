"""Facts in words: a list for a model, and receipts for the owner."""

from collections.abc import Sequence
from operator import attrgetter

from services.core import literal
from services.memory.edits import FactStep
from services.memory.fact import HEADINGS, Fact


def by_weight(facts: Sequence[Fact]) -> list[Fact]:
    """Core facts, then normal ones, minor ones and history, each in the file's order."""
    return sorted(facts, key=lambda f: (not f.is_current, not f.is_core, f.importance.casefold() == "minor"))


def outline(facts: Sequence[Fact], budget: int) -> str:
    """By section, in about that many characters. What weighs least is left out first."""
    kept = []
    for fact in by_weight(facts):
        # A long one that does not fit must not shut out an allergy below it.
        if (size := len(fact.dated) + 3) <= budget:
            budget -= size
            kept.append(fact)
    lines = []
    for topic, (heading, _) in HEADINGS.items():
        if rows := [f"- {fact.dated}" for fact in kept if fact.topic == topic]:
            lines += [f"{heading}:", *rows]
    if left_out := len(facts) - len(kept):
        lines.append(f"(Left out for room: {left_out} of {len(facts)} facts.)")
    return "\n".join(lines) or "No facts are saved."


def describe_steps(steps: Sequence[FactStep]) -> str:
    """Markdown, with what is true now first."""
    lines = dict.fromkeys(_describe(step) for step in reversed(steps))
    return "🧠 " + ("\n".join(lines) or "Memory already says that.")


def _describe(step: FactStep) -> str:
    match step:
        case FactStep(Fact() as before, Fact() as after):
            if before.is_current and not after.is_current:
                return f"No longer true, kept as history: {literal(after.statement)}"
            if before.statement != after.statement:
                return f"Corrected to: {literal(after.statement)}\nIt was: {literal(before.statement)}"
            grading = attrgetter("importance", "topic", "status")
            return f"{'Already known' if grading(before) == grading(after) else 'Updated'}: {_graded(after)}"
        case FactStep(None, Fact() as after):
            return f"Remembered: {_graded(after)}"
    return f"Forgotten: {literal(step.before.statement if step.before else '')}"


def _graded(fact: Fact) -> str:
    return literal(fact.statement) + " (always in mind)" * fact.is_core
