"""The files that the owner has sent: listing, filing and deleting them."""

import json

from assistant.gate import Gate
from assistant.transcript import FILING_TOOL
from assistant.turn import Turn
from bot.command import Command, Tap
from services.core import Clock, Trust, literal
from services.core.outbox import Button, Message
from services.documents.store import Attachments

LISTED = 10


def documents(skip: str, *, attachments: Attachments, clock: Clock) -> Message | str:
    first = int(skip[:9]) if skip.isdecimal() else 0
    if not (kept := attachments.newest(LISTED + 1, first)):
        return "I keep no files. Send me a photo, a PDF, or a text or code file."
    rows = [
        (Button(f"{clock.local(each.at):%Y-%m-%d} {each.name}", "attachment", str(each.ref)),)
        for each in kept[:LISTED]
    ]
    if len(kept) > LISTED:
        rows.append((Button("Older", "documents", str(first + LISTED)),))
    return Message("The files that you sent me:", tuple(rows))


def details(ref: str, *, attachments: Attachments, clock: Clock) -> Message:
    kept = attachments.get(int(ref))
    text = f"{kept.name} is {kept.summary}. You sent it on {clock.local(kept.at):%Y-%m-%d at %H:%M}."
    buttons = [Button("Delete", "delete_attachment", ref)]
    if kept.filed_as:
        text += f" I filed it as {kept.filed_as}."
    else:
        buttons.insert(0, Button("File it in the vault", "file_attachment", ref))
    return Message(literal(text), (tuple(buttons),), Trust.FOREIGN)


async def file_it(ref: str, *, gate: Gate, clock: Clock, update_key: str) -> None:
    await gate.call(Turn(update_key, clock.now(), by_owner=True), FILING_TOOL, json.dumps({"ref": int(ref)}))


def delete(ref: str, *, attachments: Attachments) -> str:
    attachments.delete(int(ref))
    return "Deleted. Our conversation about it stays, and so does any copy in the vault."


DOCUMENTS = Command(name="documents", description="The files and photos that you sent", run=documents)
OLDER = Tap(action="documents", run=documents)
DETAILS = Tap(action="attachment", run=details)
FILE = Tap(action="file_attachment", run=file_it, once=True)
DELETE = Tap(action="delete_attachment", run=delete, once=True)
