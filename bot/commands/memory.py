"""/memory, to browse and correct the facts. No model sees any of it."""

import asyncio
from collections.abc import Callable
from itertools import batched

from bot.command import Ask, Command, Tap
from services.clock import Clock
from services.errors import DaywardError
from services.markdown import literal, shorten
from services.memory.edits import Edit, most_alike
from services.memory.fact import HEADINGS, OUTSIDE_TABLES, Fact, by_ref, tidy_statement
from services.memory.store import Memory
from services.memory.wording import by_weight, describe_steps
from services.outbox import Button, Message

PAGE, LONGEST_SHOWN = 10, 600


async def browse(words: str, *, memory: Memory) -> Message | str:
    facts = await asyncio.to_thread(memory.shown)
    if words.strip():
        found = most_alike(facts, words)
        return _numbered("Closest facts", found[:PAGE]) if found else "No fact holds any of those words."
    if not facts:
        return "I know no facts about you yet. Tell me something that I should remember."
    counts = {topic: sum(fact.topic == topic for fact in facts) for topic in HEADINGS}
    buttons = [
        Button(f"{HEADINGS[topic][0]} ({n})", "facts", f"{topic} 0") for topic, n in counts.items() if n
    ]
    core = [f"- {_short(fact)}" for fact in facts if fact.is_core]
    lines = ["🧠 **Memory**", f"Choose a section, search with /memory WORDS, or edit {literal(memory.path)}."]
    lines += ["", "⭐ **Core facts**", *core] if core else []
    return Message("\n".join(lines), tuple((button,) for button in buttons))


async def show_section(argument: str, *, memory: Memory) -> Message | str:
    name, start = argument.split()
    facts = await asyncio.to_thread(memory.shown)
    rest = [fact for fact in by_weight(facts) if fact.topic == name][int(start) :]
    if not rest:
        return "There are no more facts in that section."
    more = (
        (Button(f"{len(rest) - PAGE} more", "facts", f"{name} {int(start) + PAGE}"),) if rest[PAGE:] else ()
    )
    return _numbered(HEADINGS[rest[0].topic][0], rest[:PAGE], more)


def _short(fact: Fact) -> str:
    """A line written by hand may be of any length."""
    return literal(shorten(fact.dated, LONGEST_SHOWN))


def _numbered(title: str, facts: list[Fact], more: tuple[Button, ...] = ()) -> Message:
    lines = [f"{n}. {'⭐ ' * fact.is_core}{_short(fact)}" for n, fact in enumerate(facts, 1)]
    rows = batched((Button(str(n), "fact", fact.ref) for n, fact in enumerate(facts, 1)), 5, strict=False)
    return Message("\n".join([f"**{title}**", "", *lines]), tuple(filter(None, [*rows, more])))


async def _fact(ref: str, memory: Memory) -> Fact:
    if fact := by_ref(reversed(await asyncio.to_thread(memory.shown))).get(ref):
        return fact
    raise DaywardError("That fact has been changed or deleted since. /memory shows what I know now.")


async def show_fact(ref: str, *, memory: Memory) -> Message:
    fact = await _fact(ref, memory)
    details = {
        "Importance": fact.importance,
        "First seen": fact.first_seen,
        "Last seen": fact.last_seen,
        "Source": fact.sources,
        "Notes": fact.notes,
    }
    lines = [
        f"**{literal(fact.dated)}**",
        *(f"{name}: {literal(text)}" for name, text in details.items() if text),
    ]
    if fact.sources == OUTSIDE_TABLES:
        return Message("\n".join([*lines, f"To change it, edit {literal(memory.path)}."]))
    grade = Button("Not core", "fact_normal", ref) if fact.is_core else Button("Make core", "fact_core", ref)
    rows = [(Button("Correct", "fact_correct", ref), Button("Forget", "fact_forget", ref))]
    rows += [(grade, Button("No longer true", "fact_ended", ref))] if fact.is_current else []
    return Message("\n".join(lines), tuple(rows))


async def _edit(memory: Memory, change: Callable[[Edit], object]) -> str:
    return describe_steps(await asyncio.to_thread(memory.edit, change, for_model=False))


async def correct(ref: str, *, memory: Memory, ask: Ask) -> str:
    fact = await _fact(ref, memory)
    question = f"What should it say instead?\n> {literal(fact.statement)}"
    while True:
        answer = await ask(question)
        try:
            corrected = tidy_statement(answer)
            break
        except DaywardError as error:
            question = literal(str(error))
    return await _edit(memory, lambda edit: edit.correct(fact.statement, corrected))


async def forget(ref: str, *, memory: Memory) -> Message:
    fact = await _fact(ref, memory)
    question = (
        f"Forget this for good? I will not learn it again unless you ask me to.\n> {literal(fact.statement)}"
    )
    return Message(question, ((Button("Yes, forget it", "fact_forgotten", ref),),))


async def forget_for_good(ref: str, *, memory: Memory) -> str:
    fact = await _fact(ref, memory)
    return await _edit(memory, lambda edit: edit.forget(fact.statement))


async def make_core(ref: str, *, memory: Memory) -> str:
    fact = await _fact(ref, memory)
    return await _edit(memory, lambda edit: edit.correct(fact.statement, importance="core"))


async def make_normal(ref: str, *, memory: Memory) -> str:
    fact = await _fact(ref, memory)
    return await _edit(memory, lambda edit: edit.correct(fact.statement, importance="normal"))


async def end(ref: str, *, memory: Memory, clock: Clock) -> str:
    fact = await _fact(ref, memory)
    return await _edit(memory, lambda edit: edit.retire(fact.statement, clock.today()))


MEMORY = Command(name="memory", description="Browse and correct what I know about you", run=browse)
SHOW_SECTION = Tap(action="facts", run=show_section)
SHOW_FACT = Tap(action="fact", run=show_fact)
CORRECT = Tap(action="fact_correct", run=correct)
FORGET = Tap(action="fact_forget", run=forget)
FORGET_FOR_GOOD = Tap(action="fact_forgotten", run=forget_for_good, once=True)
MAKE_CORE = Tap(action="fact_core", run=make_core, once=True)
MAKE_NORMAL = Tap(action="fact_normal", run=make_normal, once=True)
END = Tap(action="fact_ended", run=end, once=True)
