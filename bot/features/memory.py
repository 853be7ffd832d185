"""/memory, to browse and correct the facts. No model sees any of it."""

import asyncio
from collections.abc import Callable
from itertools import batched

from bot.command import Ask, Command, Tap
from services.core import Clock, DaywardError, literal, shorten
from services.core.outbox import Button, Message
from services.memory.edits import Edit, most_alike
from services.memory.fact import HEADINGS, OUTSIDE_TABLES, Fact, by_handle, tidy_statement
from services.memory.store import Memory
from services.memory.wording import by_weight, describe_steps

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
    rows = batched((Button(str(n), "fact", fact.handle) for n, fact in enumerate(facts, 1)), 5, strict=False)
    return Message("\n".join([f"**{title}**", "", *lines]), tuple(filter(None, [*rows, more])))


async def _fact(handle: str, memory: Memory) -> Fact:
    return by_handle(await asyncio.to_thread(memory.shown), handle)


async def show_fact(handle: str, *, memory: Memory) -> Message:
    fact = await _fact(handle, memory)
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
    grade = (
        Button("Not core", "fact_normal", handle)
        if fact.is_core
        else Button("Make core", "fact_core", handle)
    )
    rows = [(Button("Correct", "fact_correct", handle), Button("Forget", "fact_forget", handle))]
    rows += [(grade, Button("No longer true", "fact_ended", handle))] if fact.is_current else []
    return Message("\n".join(lines), tuple(rows))


async def _edit(handle: str, memory: Memory, change: Callable[[Edit, Fact], object]) -> str:
    return describe_steps(await asyncio.to_thread(memory.edit_shown, handle, change, for_model=False))


async def correct(handle: str, *, memory: Memory, ask: Ask) -> str:
    fact = await _fact(handle, memory)
    question = f"What should it say instead?\n> {literal(fact.statement)}"
    while True:
        answer = await ask(question)
        try:
            corrected = tidy_statement(answer)
            break
        except DaywardError as error:
            question = literal(str(error))
    return await _edit(handle, memory, lambda edit, fact: edit.correct(fact, corrected))


async def forget(handle: str, *, memory: Memory) -> Message:
    fact = await _fact(handle, memory)
    question = (
        f"Forget this for good? I will not learn it again unless you ask me to.\n> {literal(fact.dated)}"
    )
    return Message(question, ((Button("Yes, forget it", "fact_forgotten", handle),),))


async def forget_for_good(handle: str, *, memory: Memory) -> str:
    return await _edit(handle, memory, lambda edit, fact: edit.forget(fact))


async def make_core(handle: str, *, memory: Memory) -> str:
    return await _edit(handle, memory, lambda edit, fact: edit.correct(fact, importance="core"))


async def make_normal(handle: str, *, memory: Memory) -> str:
    return await _edit(handle, memory, lambda edit, fact: edit.correct(fact, importance="normal"))


async def end(handle: str, *, memory: Memory, clock: Clock) -> str:
    return await _edit(handle, memory, lambda edit, fact: edit.retire(fact, clock.today()))


MEMORY = Command(name="memory", description="Browse and correct what I know about you", run=browse)
SHOW_SECTION = Tap(action="facts", run=show_section)
SHOW_FACT = Tap(action="fact", run=show_fact)
CORRECT = Tap(action="fact_correct", run=correct)
FORGET = Tap(action="fact_forget", run=forget)
FORGET_FOR_GOOD = Tap(action="fact_forgotten", run=forget_for_good, once=True)
MAKE_CORE = Tap(action="fact_core", run=make_core, once=True)
MAKE_NORMAL = Tap(action="fact_normal", run=make_normal, once=True)
END = Tap(action="fact_ended", run=end, once=True)
