import asyncio
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal

from assistant.own_words import passages
from assistant.tool import Action, Effect, Outcome, Plan, Skill, Tool
from assistant.turn import Turn
from services.core import Clock, DaywardError, Trust
from services.memory.edits import Edit, FactStep
from services.memory.fact import MAX_STATEMENT_CHARACTERS, Fact, Importance, Topic, new_fact
from services.memory.store import Memory
from services.memory.wording import describe_steps, outline

LIST_CHARACTERS = 6_000

type Change = Callable[[Edit], object]


def _saving(day: date, statement: str, topic: Topic, core: bool, replaces: str | None) -> Change:
    fact = new_fact(statement, topic, "core" if core else "normal", day, f"chat {day}")
    return lambda edit: edit.save(fact, day, edit.named(replaces)[0] if replaces else None)


def as_the_owner_said(call: dict[str, Any], *, turn: Turn) -> dict[str, Any] | None:
    """Of "My sister is allergic to nuts", the last three words are not theirs to save."""
    for said in () if call.get("replaces") else passages(call["statement"], turn.owner_messages):
        if not said.is_request and len(said.text) <= MAX_STATEMENT_CHARACTERS:
            return call | {"statement": said.text[0].upper() + said.text[1:].removesuffix(".")}
    return None


@dataclass
class MemoryTools:
    memory: Memory
    clock: Clock

    async def undo_edit(self, stored: list[list[dict[str, Any] | None]]) -> str:
        steps = [FactStep(*(Fact(**fact) if fact else None for fact in step)) for step in stored]
        await asyncio.to_thread(self.memory.edit, lambda edit: edit.undo(steps), for_model=False)
        return "Memory is as it was."

    async def _try_saving(
        self, statement: str, topic: Topic, core: bool = False, replaces: str | None = None
    ) -> Plan:
        replaces = await self._exact(replaces) if replaces else None
        change = _saving(self.clock.today(), statement, topic, core, replaces)
        return await self._plan(change, statement=statement, topic=topic, core=core, replaces=replaces)

    async def _try_changing(
        self,
        statement: str,
        action: Literal["correct", "end", "forget"],
        corrected: str | None = None,
        importance: Importance | None = None,
        topic: Topic | None = None,
    ) -> Plan:
        exact = await self._exact(statement)
        if action != "correct":
            return Plan(
                {"statement": exact, "ended" if action == "end" else "forget": True}, card_trust=Trust.OWNER
            )
        if not (corrected or importance or topic):
            raise DaywardError("Give the corrected sentence, or a new importance or topic.")
        asked = {"corrected": corrected, "importance": importance, "topic": topic}
        return await self._plan(lambda edit: edit.correct(exact, corrected), statement=exact, **asked)

    # A fact is named by its words, not by an id, so that an approval card shows what it is about.
    async def save_fact(
        self, statement: str, topic: Topic, core: bool = False, replaces: str | None = None, *, action: Action
    ) -> Outcome:
        """core: vital, like an allergy. replaces: the fact it makes untrue. Home and family are people."""
        return await self._edit(_saving(self.clock.local(action.at).date(), statement, topic, core, replaces))

    async def change_fact(
        self,
        statement: str,
        corrected: str | None = None,
        importance: Importance | None = None,
        topic: Topic | None = None,
        ended: bool = False,
        forget: bool = False,
        *,
        action: Action,
    ) -> Outcome:
        """statement: words of the saved fact."""

        def change(edit: Edit) -> None:
            fact = edit.correct(statement, corrected, importance, topic)
            if ended:
                edit.retire(fact.dated, self.clock.local(action.at).date())

        return await self._edit((lambda edit: edit.forget(statement)) if forget else change)

    async def list_facts(self, topic: Topic | None = None) -> Outcome:
        """List the saved facts about the owner, or those on one topic."""
        facts = (await asyncio.to_thread(self.memory.findable)).values()
        return Outcome(outline([fact for fact in facts if topic in (None, fact.topic)], LIST_CHARACTERS))

    async def _edit(self, change: Change) -> Outcome:
        steps = await asyncio.to_thread(self.memory.edit, change, for_model=True)
        undo = [[fact and asdict(fact) for fact in step] for step in steps]
        return Outcome(
            "Done." if steps else "Memory already says that.", receipt=describe_steps(steps), undo=undo
        )

    async def _plan(self, change: Change, **arguments: object) -> Plan:
        """Tried on a copy first, so that the owner is never asked to approve what cannot be done."""
        await asyncio.to_thread(self.memory.rehearse, change)
        given = {name: value for name, value in arguments.items() if value not in (None, False)}
        return Plan(given, card_trust=Trust.OWNER)

    async def _exact(self, words: str) -> str:
        return await asyncio.to_thread(self.memory.rehearse, lambda edit: edit.wording_of(words))

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.save_fact,
                Effect.CHANGE,
                "Remembering a fact",
                prepare=self._try_saving,
                text_argument="statement",
                own_words=as_the_owner_said,
                card={
                    "statement": "> {}\n",
                    "topic": "Filed under {}.",
                    "core": "I will keep it in mind in every conversation.",
                    "replaces": "This is then no longer true:\n> {}",
                },
                always_loaded=True,
                undo=self.undo_edit,
                undo_names_it=False,
                resumable=True,
            ),
            Tool(
                self.change_fact,
                Effect.CHANGE,
                "Changing a fact",
                prepare=self._try_changing,
                card={
                    "statement": "> {}\n",
                    "corrected": "It will read:\n> {}\n",
                    "importance": "Its importance will be {}.",
                    "topic": "It will be filed under {}.",
                    "ended": "This is no longer true. I will keep it as history.",
                    "forget": "I will forget it altogether.",
                },
                always_loaded=True,
                rare_arguments=("importance", "topic"),
                keywords="memory remembered wrong edit fix update outdated longer remove erase"
                " importance core topic",
                undo=self.undo_edit,
                undo_names_it=False,
            ),
            Tool(self.list_facts, Effect.READ, "Reading my memory", keywords="memory remember know show all"),
        ]
        return Skill("memory", tools)
