"""Creating, editing and moving the vault's notes, each with a receipt and Undo."""

import asyncio
from collections.abc import Callable
from functools import partial

from assistant.tool import Action, Effect, Outcome, Plan, Tool
from assistant.turn import Turn
from services.markdown import literal, shorten
from services.trust import Trust
from services.vault import edits
from services.vault.changes import Changes, Step
from services.vault.properties import Value
from services.vault.shelf import Shelf

RECEIPT_CHARACTERS = 300


async def _make(changes: Changes, action: Action, plan: Callable[..., list[Step]]) -> list[Step]:
    return await asyncio.to_thread(changes.make, action.key, partial(plan, trust=action.trust))


def _done(action: Action, *receipt: str) -> Outcome:
    """The model gets no path back: a name that it has not read yet would taint the turn."""
    return Outcome("Done.", receipt="\n\n".join(filter(None, receipt)), undo=action.key)


def _quoted(heading: str, text: str) -> str:
    shown = shorten(text.strip(), RECEIPT_CHARACTERS)
    return shown and f"{heading}\n> {literal(shown)}"


async def create_note(
    path: str, content: str, *, shelf: Shelf, vault_changes: Changes, action: Action
) -> Outcome:
    """Create a new Markdown note in the vault, such as Projects/Garden.md. Not for daily notes."""
    [step] = await _make(vault_changes, action, partial(edits.create, shelf, path, content))
    return _done(action, _quoted(f"📄 Created {literal(step.path)}", content))


async def edit_note(
    path: str, old_text: str, new_text: str, *, shelf: Shelf, vault_changes: Changes, action: Action
) -> Outcome:
    """Replace `old_text`, which must stand in the vault note exactly once, with `new_text`. An empty
    `old_text` appends to the note."""
    [step] = await _make(vault_changes, action, partial(edits.edit, shelf, path, old_text, new_text))
    verbs = ("Before:", "Now:") if old_text and new_text else ("Removed:", "Added:")
    return _done(action, f"✏️ Edited {literal(step.path)}", *map(_quoted, verbs, (old_text, new_text)))


async def set_note_property(
    path: str, name: str, value: Value, *, shelf: Shelf, vault_changes: Changes, action: Action
) -> Outcome:
    """Set one frontmatter property of a vault note, such as mood, status or tags."""
    [step] = await _make(vault_changes, action, partial(edits.set_property, shelf, path, name, value))
    shown = ", ".join(value) if isinstance(value, list) else value
    return _done(action, _quoted(f"✏️ Set in {literal(step.path)}", f"{name}: {shown}"))


async def move_note(
    path: str, destination: str, *, shelf: Shelf, vault_changes: Changes, action: Action
) -> Outcome:
    """Move or rename one vault note or attachment, and update the links to it. `destination` is the new
    path from the vault's root, or a folder ending in /."""
    *relinked, step = await _make(vault_changes, action, partial(edits.move, shelf, path, destination))
    count = await asyncio.to_thread(lambda: sum(not shelf.is_private(each.path) for each in relinked))
    links = f"Links are updated in {count} note{'s' * (count != 1)}." if count else ""
    return _done(action, f"📦 Moved {literal(str(step.moved_from))} to {literal(step.path)}", links)


async def undo_change(key: str, *, vault_changes: Changes) -> str:
    step = (await asyncio.to_thread(vault_changes.undo, key))[-1]
    if step.moved_from:
        return f"{literal(step.moved_from)} is back in its place."
    return f"Removed {literal(step.path)}." if step.old is None else f"{literal(step.path)} is as it was."


async def _rehearse(plan: Callable[..., list[Step]], shelf: Shelf, turn: Turn, **arguments: object) -> Plan:
    """So that the owner is never asked to approve a change that would then be refused."""
    if turn.label is Trust.FOREIGN:
        await asyncio.to_thread(plan, shelf, *arguments.values(), turn.label)
    return Plan(arguments)


async def _try_edit(path: str, old_text: str, new_text: str, *, shelf: Shelf, turn: Turn) -> Plan:
    return await _rehearse(edits.edit, shelf, turn, path=path, old_text=old_text, new_text=new_text)


async def _try_property(path: str, name: str, value: Value, *, shelf: Shelf, turn: Turn) -> Plan:
    return await _rehearse(edits.set_property, shelf, turn, path=path, name=name, value=value)


async def _try_move(path: str, destination: str, *, shelf: Shelf, turn: Turn) -> Plan:
    return await _rehearse(edits.move, shelf, turn, path=path, destination=destination)


_writing = partial(Tool, effect=Effect.CHANGE, undo=undo_change, resumable=True)

CREATE_NOTE = _writing(
    run=create_note, effect=Effect.ADD, activity="Creating a note", keywords="obsidian write file page"
)
EDIT_NOTE = _writing(
    run=edit_note,
    prepare=_try_edit,
    activity="Editing a note",
    keywords="obsidian edit add tick checkbox file",
)
SET_NOTE_PROPERTY = _writing(
    run=set_note_property,
    prepare=_try_property,
    activity="Setting a note's property",
    keywords="obsidian yaml metadata field",
)
MOVE_NOTE = _writing(
    run=move_note, prepare=_try_move, activity="Moving a note", keywords="obsidian archive file"
)
