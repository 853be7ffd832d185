"""An import as the owner sees it in the chat."""

import json
from itertools import batched

from services.core import Trust, literal
from services.core.outbox import Button, Message
from services.importing.importer import Import

ANSWER_ACTION, UNDO_ACTION = "answer_import", "undo_import"


def import_message(done: Import, *, with_report: bool = True) -> Message:
    """Its report, its next open question, and Undo. A file's headings and names are foreign text."""
    parts = [f"📥 **{literal(done.name)}**\n{literal(done.report)}"] if with_report else []
    rows: list[tuple[Button, ...]] = []
    if done.questions:
        question, *later = done.questions
        parts.append(f"**{literal(question.text)}**" + f" ({len(later)} more to come)" * bool(later))
        buttons = (
            Button(choice, ANSWER_ACTION, json.dumps([done.number, question.key, choice]))
            for choice in question.choices
        )
        rows += batched(buttons, 5 if all(len(it) <= 5 for it in question.choices) else 2, strict=False)
    if done.number is not None:
        rows.append((Button("Undo this import", UNDO_ACTION, str(done.number)),))
    return Message("\n\n".join(parts), tuple(rows), Trust.FOREIGN)
