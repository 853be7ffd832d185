"""/memory, to browse and correct the facts. No model sees any of it."""

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import batched

from assistant.tools.memory.facts import MemoryTools
from assistant.tools.memory.recall import Recall
from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.feature import Feature
from scheduled_tasks.memory.jobs import consolidation_job, summaries_job
from scheduled_tasks.memory.learning import Learner
from services.core import DaywardError, literal, shorten
from services.core.outbox import Button, Message
from services.memory.adapters import memory_context, memory_corpus
from services.memory.edits import Edit
from services.memory.fact import HEADINGS, OUTSIDE_TABLES, Fact, by_handle, tidy_statement
from services.memory.search import search_facts
from services.memory.store import Memory
from services.memory.weeks import own_passages
from services.memory.wording import by_weight, describe_steps

PAGE, MAX_SHOWN_CHARACTERS = 10, 600


def _short(fact: Fact) -> str:
    """A line written by hand may be of any length."""
    return literal(shorten(fact.dated, MAX_SHOWN_CHARACTERS))


def _numbered(title: str, rest: list[Fact], action: str, next_page: str) -> Message:
    """A page of facts, with a button for the next one."""
    facts = rest[:PAGE]
    more = (Button(f"{len(rest) - PAGE} more", action, next_page),) if rest[PAGE:] else ()
    lines = [f"{n}. {'⭐ ' * fact.is_core}{_short(fact)}" for n, fact in enumerate(facts, 1)]
    rows = batched((Button(str(n), "fact", fact.handle) for n, fact in enumerate(facts, 1)), 5, strict=False)
    return Message("\n".join([f"**{title}**", "", *lines]), tuple(filter(None, [*rows, more])))


class MemoryFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.memory = Memory(core.vault, core.db, core.clock, partial(core.index.changed, "fact"))
        read_week = partial(own_passages, core.vault, core.notes)
        learner = Learner(self.memory, core.db, core.channel.runner)
        commands: list[Command | Tap] = [
            Command("memory", "Browse and correct what I know about you", self.browse, takes_text=True),
            Tap("facts", self.show_section),
            Tap("facts_found", self.show_more_found),
            Tap("fact", self.show_fact),
            Tap("fact_correct", self.correct, asks=True),
            Tap("fact_forget", self.forget),
            self._editing_tap("fact_forgotten", lambda edit, fact: edit.forget(fact)),
            self._editing_tap("fact_core", lambda edit, fact: edit.correct(fact, importance="core")),
            self._editing_tap("fact_normal", lambda edit, fact: edit.correct(fact, importance="normal")),
            self._editing_tap("fact_ended", lambda edit, fact: edit.retire(fact, core.clock.today())),
        ]
        super().__init__(
            purpose=Purpose.NOTES,
            skills=[MemoryTools(self.memory, core.clock).skill()],
            commands=commands,
            jobs=[
                consolidation_job(self.memory, read_week, learner, core.vault_git, core.clock, core.db),
                summaries_job(
                    core.history, core.channel.gate.actions, learner, core.channel.runner, core.clock
                ),
            ],
            context=[memory_context(self.memory)],
            corpora=[memory_corpus(self.memory)],
            prompt=[Recall(self.memory, core.index, core.settings).prompt_lines],
            checks=[Check("Memory", in_thread(self.memory.check))],
            dashboard=self.dashboard_part,
        )

    def dashboard_part(self) -> DashboardPart:
        from bot.features.memory.pages import memory_pages

        return memory_pages(self.memory)

    async def browse(self, call: Invocation) -> Message | str:
        if call.text.strip():
            return await self._found(call.text, 0)
        facts = await asyncio.to_thread(self.memory.shown)
        if not facts:
            return "I know no facts about you yet. Tell me something that I should remember."
        counts = {topic: sum(fact.topic == topic for fact in facts) for topic in HEADINGS}
        buttons = [
            Button(f"{HEADINGS[topic][0]} ({n})", "facts", f"{topic} 0") for topic, n in counts.items() if n
        ]
        core = [f"- {_short(fact)}" for fact in facts if fact.is_core]
        lines = [
            "🧠 **Memory**",
            f"Choose a section, search with /memory WORDS, or edit {literal(self.memory.path)}.",
        ]
        lines += ["", "⭐ **Core facts**", *core] if core else []
        return Message("\n".join(lines), tuple((button,) for button in buttons))

    async def show_more_found(self, call: Invocation) -> Message | str:
        start, words = call.text.split(" ", 1)
        return await self._found(words, int(start))

    async def _found(self, words: str, start: int) -> Message | str:
        rest = (await asyncio.to_thread(lambda: search_facts(self.memory.shown(), words)))[start:]
        if not rest:
            return f"No {'further ' if start else ''}fact holds any of those words."
        return _numbered("Closest facts", rest, "facts_found", f"{start + PAGE} {words}")

    async def show_section(self, call: Invocation) -> Message | str:
        name, start = call.text.split()
        facts = await asyncio.to_thread(self.memory.shown)
        rest = [fact for fact in by_weight(facts) if fact.topic == name][int(start) :]
        if not rest:
            return "There are no more facts in that section."
        return _numbered(HEADINGS[rest[0].topic][0], rest, "facts", f"{name} {int(start) + PAGE}")

    async def show_fact(self, call: Invocation) -> Message:
        handle = call.text
        fact = await self._fact(handle)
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
            return Message("\n".join([*lines, f"To change it, edit {literal(self.memory.path)}."]))
        grade = (
            Button("Not core", "fact_normal", handle)
            if fact.is_core
            else Button("Make core", "fact_core", handle)
        )
        rows = [(Button("Correct", "fact_correct", handle), Button("Forget", "fact_forget", handle))]
        rows += [(grade, Button("No longer true", "fact_ended", handle))] if fact.is_current else []
        return Message("\n".join(lines), tuple(rows))

    async def correct(self, call: Invocation) -> str:
        fact = await self._fact(call.text)
        question = f"What should it say instead?\n> {literal(fact.statement)}"
        while True:
            answer = await call.ask(question)
            try:
                corrected = tidy_statement(answer)
                break
            except DaywardError as error:
                question = literal(str(error))
        return await self._edit(call.text, lambda edit, fact: edit.correct(fact, corrected))

    async def forget(self, call: Invocation) -> Message:
        fact = await self._fact(call.text)
        question = (
            f"Forget this for good? I will not learn it again unless you ask me to.\n> {literal(fact.dated)}"
        )
        return Message(question, ((Button("Yes, forget it", "fact_forgotten", call.text),),))

    def _editing_tap(self, action: str, change: Callable[[Edit, Fact], object]) -> Tap:
        async def run(call: Invocation) -> str:
            return await self._edit(call.text, change)

        return Tap(action, run, once=True)

    async def _fact(self, handle: str) -> Fact:
        return by_handle(await asyncio.to_thread(self.memory.shown), handle)

    async def _edit(self, handle: str, change: Callable[[Edit, Fact], object]) -> str:
        return describe_steps(
            await asyncio.to_thread(self.memory.edit_shown, handle, change, for_model=False)
        )


setup = MemoryFeature
