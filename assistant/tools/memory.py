import asyncio
from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from typing import Any

from assistant.tool import Action, Effect, Outcome, Plan, Tool
from services.clock import Clock
from services.memory.edits import Edit, Step
from services.memory.fact import Fact, Importance, Topic, new_fact
from services.memory.store import Memory
from services.memory.wording import describe_steps, outline
from services.search.index import Index
from services.search.scope import Scope

LIST_CHARACTERS = 8_000
MOST_FOUND = 10

type Change = Callable[[Edit], object]


async def _edit(memory: Memory, change: Change) -> Outcome:
    steps = await asyncio.to_thread(memory.edit, change, for_model=True)
    undo = [[fact and asdict(fact) for fact in step] for step in steps]
    return Outcome(
        "Done." if steps else "Memory already says that.", receipt=describe_steps(steps), undo=undo
    )


async def undo_edit(stored: list[list[dict[str, Any] | None]], *, memory: Memory) -> str:
    steps = [Step(*(Fact(**fact) if fact else None for fact in step)) for step in stored]
    await asyncio.to_thread(memory.edit, lambda edit: edit.undo(steps), for_model=False)
    return "Memory is as it was."


async def _plan(memory: Memory, change: Change, **arguments: object) -> Plan:
    """Tried on a copy first, so that the owner is never asked to approve what cannot be done."""
    await asyncio.to_thread(memory.rehearse, change)
    return Plan({name: value for name, value in arguments.items() if value not in (None, False)})


def _saving(day: date, statement: str, topic: Topic, core: bool, replaces: str | None) -> Change:
    fact = new_fact(statement, topic, "core" if core else "normal", day, f"chat {day}")
    return lambda edit: edit.save(fact, day, edit.named(replaces)[0] if replaces else None)


async def _try_saving(
    statement: str,
    topic: Topic,
    core: bool = False,
    replaces: str | None = None,
    *,
    memory: Memory,
    clock: Clock,
) -> Plan:
    change = _saving(clock.today(), statement, topic, core, replaces)
    return await _plan(memory, change, statement=statement, topic=topic, core=core, replaces=replaces)


async def _try_updating(
    statement: str,
    corrected: str | None = None,
    importance: Importance | None = None,
    topic: Topic | None = None,
    ended: bool = False,
    *,
    memory: Memory,
) -> Plan:
    asked = {"corrected": corrected, "importance": importance, "topic": topic, "ended": ended}
    return await _plan(memory, lambda edit: edit.correct(statement, corrected), statement=statement, **asked)


async def _try_forgetting(statement: str, *, memory: Memory) -> Plan:
    return await _plan(memory, lambda edit: edit.forget(statement), statement=statement)


# A fact is named by its words, not by an id, so that an approval card shows what it is about.
async def save_fact(
    statement: str,
    topic: Topic,
    core: bool = False,
    replaces: str | None = None,
    *,
    memory: Memory,
    clock: Clock,
    action: Action,
) -> Outcome:
    """Remember a lasting fact that the owner stated, in one short sentence. core: always needed, like an
    allergy. replaces: the known fact it makes untrue."""
    return await _edit(memory, _saving(clock.local(action.at).date(), statement, topic, core, replaces))


async def update_fact(
    statement: str,
    corrected: str | None = None,
    importance: Importance | None = None,
    topic: Topic | None = None,
    ended: bool = False,
    *,
    memory: Memory,
    clock: Clock,
    action: Action,
) -> Outcome:
    """Mend the saved fact with this exact wording: correct a mistake in it, or change its importance or
    topic. `ended` keeps it as history, for what has stopped being true."""

    def change(edit: Edit) -> None:
        fact = edit.correct(statement, corrected, importance, topic)
        if ended:
            edit.retire(fact.statement, clock.local(action.at).date())

    return await _edit(memory, change)


async def forget_fact(statement: str, *, memory: Memory) -> Outcome:
    """Delete the saved fact with this exact wording for good, when the owner asks you to forget it."""
    return await _edit(memory, lambda edit: edit.forget(statement))


async def list_facts(topic: Topic | None = None, *, memory: Memory) -> Outcome:
    """List the saved facts about the owner, or those on one topic."""
    facts = (await asyncio.to_thread(memory.findable)).values()
    return Outcome(outline([fact for fact in facts if topic in (None, fact.topic)], LIST_CHARACTERS))


async def search_facts(query: str, *, memory: Memory, index: Index) -> Outcome:
    """Find saved facts about the owner, with when and where each was said."""
    facts = await asyncio.to_thread(memory.findable)
    found = [
        facts[hit.key] for hit in await index.find(query, MOST_FOUND, Scope(("fact",))) if hit.key in facts
    ]
    lines = (
        f"- {fact.dated} [seen {fact.first_seen or '?'} to {fact.last_seen or '?'}; {fact.sources}]"
        for fact in found
    )
    return Outcome("\n".join(lines) or "No saved fact matches.")


SAVE_FACT = Tool(
    run=save_fact,
    prepare=_try_saving,
    effect=Effect.CHANGE,
    activity="Remembering a fact",
    always_loaded=True,
    undo=undo_edit,
    resumable=True,
)
UPDATE_FACT = Tool(
    run=update_fact,
    prepare=_try_updating,
    effect=Effect.CHANGE,
    activity="Updating a fact",
    keywords="memory remembered wrong edit fix outdated longer",
    undo=undo_edit,
)
FORGET_FACT = Tool(
    run=forget_fact,
    prepare=_try_forgetting,
    effect=Effect.CHANGE,
    activity="Forgetting a fact",
    keywords="memory remembered remove erase",
    undo=undo_edit,
)
LIST_FACTS = Tool(
    run=list_facts, effect=Effect.READ, activity="Reading my memory", keywords="memory remember know show all"
)
SEARCH_FACTS = Tool(
    run=search_facts,
    effect=Effect.READ,
    activity="Searching my memory",
    keywords="memory remember recall source",
)
