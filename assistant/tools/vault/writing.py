"""Creating, editing and moving the vault's notes, each with a receipt and Undo."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from assistant.tool import Action, Effect, Outcome, Plan, Skill, Tool
from assistant.tools.arguments import given
from assistant.turn import Turn
from services.core import Trust, counted, literal, shorten
from services.vault import edits
from services.vault.changes import Changes, FileStep
from services.vault.properties import Value
from services.vault.text_search import TextSearch
from services.vault.view import VaultView

RECEIPT_CHARACTERS = 300

type Planner = Callable[..., list[FileStep]]


def _done(action: Action, *receipt: str) -> Outcome:
    """The model gets no path back: a name that it has not read yet would taint the turn."""
    return Outcome("Done.", receipt="\n\n".join(filter(None, receipt)), undo=action.key)


def _quoted(heading: str, text: str) -> str:
    shown = shorten(text.strip(), RECEIPT_CHARACTERS)
    return shown and f"{heading}\n> {literal(shown)}"


async def _rehearse(plan: Planner, view: VaultView, turn: Turn, **arguments: object) -> Plan:
    """So that the owner is never asked to approve a change that would then be refused."""
    if turn.label is Trust.FOREIGN:
        await asyncio.to_thread(plan, view, *arguments.values(), turn.label)
    return Plan(arguments, card_trust=Trust.OWNER)


async def undo_change(changes: Changes, key: str) -> str:
    step = (await asyncio.to_thread(changes.undo, key))[-1]
    if step.moved_from:
        return f"{literal(step.moved_from)} is back in its place."
    return f"Removed {literal(step.path)}." if step.old is None else f"{literal(step.path)} is as it was."


@dataclass
class VaultWritingTools:
    new_view: Callable[[], VaultView]
    changes: Changes
    text_search: TextSearch

    async def create_note(self, path: str, content: str, *, action: Action) -> Outcome:
        """Create a new Markdown note in the vault, such as Projects/Garden.md. Not for daily notes."""
        [step] = await self._make(action, edits.create, self.new_view(), path, content)
        return _done(action, _quoted(f"📄 Created {literal(step.path)}", content))

    async def change_note(
        self,
        path: str,
        old_text: str = "",
        new_text: str = "",
        name: str | None = None,
        value: Value = "",
        destination: str | None = None,
        *,
        action: Action,
    ) -> Outcome:
        """Change a vault note. edit: replace `old_text`, which must stand in it exactly once, with
        `new_text`; without `old_text`, append. set_property: set the frontmatter property `name`, such as
        mood or tags, to `value`. move: move or rename it, or an attachment, and update the links to it;
        `destination` is the new path from the vault's root, or a folder ending in /."""
        view = self.new_view()
        if destination is not None:
            *relinked, step = await self._make(action, self._move, view, path, destination)
            count = await asyncio.to_thread(lambda: sum(not view.is_private(each.path) for each in relinked))
            links = f"Links are updated in {counted(count, 'note')}." if count else ""
            return _done(action, f"📦 Moved {literal(str(step.moved_from))} to {literal(step.path)}", links)
        if name is not None:
            [step] = await self._make(action, edits.set_property, view, path, name, value)
            shown = ", ".join(value) if isinstance(value, list) else value
            return _done(action, _quoted(f"✏️ Set in {literal(step.path)}", f"{name}: {shown}"))
        [step] = await self._make(action, edits.edit, view, path, old_text, new_text)
        verbs = ("Before:", "Now:") if old_text and new_text else ("Removed:", "Added:")
        return _done(action, f"✏️ Edited {literal(step.path)}", *map(_quoted, verbs, (old_text, new_text)))

    @property
    def _move(self) -> Planner:
        return partial(edits.move, self.text_search)

    async def _make(self, action: Action, plan: Planner, *arguments: object) -> list[FileStep]:
        steps = partial(plan, *arguments, trust=action.trust)
        return await asyncio.to_thread(self.changes.make, action.key, steps)

    async def _try_change(
        self,
        action: Literal["edit", "set_property", "move"],
        path: str,
        old_text: str = "",
        new_text: str | None = None,
        name: str | None = None,
        value: Value | None = None,
        destination: str | None = None,
        *,
        turn: Turn,
    ) -> Plan:
        rehearse = partial(_rehearse, view=self.new_view(), turn=turn, path=path)
        if action == "move":
            return await rehearse(self._move, destination=given(destination, "destination"))
        if action == "set_property":
            return await rehearse(edits.set_property, name=given(name, "name"), value=given(value, "value"))
        return await rehearse(edits.edit, old_text=old_text, new_text=given(new_text, "new_text"))

    def skill(self) -> Skill:
        writing = partial(Tool, effect=Effect.CHANGE, undo=partial(undo_change, self.changes), resumable=True)
        tools = [
            writing(
                run=self.create_note,
                effect=Effect.ADD,
                activity="Creating a note",
                keywords="obsidian write file page",
            ),
            writing(
                run=self.change_note,
                prepare=self._try_change,
                activity="Changing a note",
                card={
                    "path": "{}",
                    "old_text": "Take out:\n> {}\n",
                    "new_text": "Put in:\n> {}",
                    "name": "Set the property {}",
                    "value": "to {}",
                    "destination": "Move it to {}",
                },
                keywords="obsidian edit add tick checkbox file yaml metadata field property move rename"
                " archive",
            ),
        ]
        return Skill("vault_writing", tools)
