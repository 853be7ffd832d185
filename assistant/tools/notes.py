import asyncio

from assistant.tool import Action, Effect, Outcome, Tool
from services.errors import DaywardError
from services.markdown import literal, shorten
from services.trust import Trust
from services.vault.daily_notes import DailyNotes
from services.vault.journal import Entry

RECEIPT_CHARACTERS = 300


def _receipt(verb: str, entry: Entry) -> str:
    shown = shorten(entry.text, RECEIPT_CHARACTERS)
    tagged = " ".join([shown, *(f"#{tag}" for tag in entry.tags)])
    lines = [f"📝 {verb} {literal(entry.path)} at {entry.label}", f"> {literal(tagged)}"]
    if entry.waiting:
        lines[0] = f"📝 Kept for {literal(entry.path)} at {entry.label}"
        lines.append(f"\nIt goes into the vault as soon as that can be written. {literal(entry.waiting)}")
    return "\n".join(lines)


async def log_daily_note(
    note_content: str, tags: list[str] | None = None, *, notes: DailyNotes, action: Action
) -> Outcome:
    """Add the owner's words to their daily note. Give 2-5 one-word tags in the note's language."""
    entry = await asyncio.to_thread(
        notes.append, action.key, note_content, action.at, tags or (), action.trust
    )
    result = (
        f"Kept, but not in the vault yet: {entry.waiting}" if entry.waiting else f"Saved for {entry.day}."
    )
    return Outcome(result, receipt=_receipt("Saved to", entry), undo=entry.key)


async def remove_note(key: str, *, notes: DailyNotes) -> str:
    entry = await asyncio.to_thread(notes.remove, key)
    return f"Removed the {entry.label} entry from {literal(entry.path)}."


async def correct_last_note(note_content: str, *, notes: DailyNotes, action: Action) -> Outcome:
    """Replace the text of the most recent daily-note entry with the whole corrected text."""
    before = await asyncio.to_thread(notes.last)
    if not before:
        raise DaywardError("There is no entry to correct.")
    entry = await asyncio.to_thread(notes.replace, before.key, note_content, action.trust)
    undo = {"key": before.key, "text": before.text, "trust": before.trust}
    return Outcome("Corrected.", receipt=_receipt("Corrected in", entry), undo=undo)


async def restore_note(before: dict[str, str], *, notes: DailyNotes) -> str:
    entry = await asyncio.to_thread(notes.replace, before["key"], before["text"], Trust(before["trust"]))
    return f"The {entry.label} entry in {literal(entry.path)} is as it was."


LOG_DAILY_NOTE = Tool(
    run=log_daily_note,
    effect=Effect.ADD,
    activity="Saving the note",
    always_loaded=True,
    undo=remove_note,
    resumable=True,
    text_argument="note_content",
)
CORRECT_LAST_NOTE = Tool(
    run=correct_last_note,
    effect=Effect.CHANGE,
    activity="Correcting the last note",
    keywords="fix edit change amend typo misheard diary",
    undo=restore_note,
)
