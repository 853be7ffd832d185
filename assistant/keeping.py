"""Saving the owner's messages as notes by code, where a model did not."""

import json
from dataclasses import replace

from assistant.gate import Gate
from assistant.tool import gist
from assistant.transcript import FILING_TOOL, NOTE_TOOL
from assistant.turn import Turn
from services.errors import DaywardError
from services.inbox import Received

SAVED = "Your message is saved as a note."


def turn_of(messages: list[Received]) -> Turn:
    first = messages[0]
    turn = Turn(f"turn:{first.id}", first.sent_at, by_owner=True)
    turn.owner_messages = tuple(each.message.text for each in messages if not each.message.foreign_source)
    for received in messages:
        turn.read(received.message.whole_trust)
    return turn


async def save_as_notes(gate: Gate, turn: Turn, messages: list[Received]) -> str:
    """Save each message whose words the turn has not saved whole, and say how that went."""
    calls = [call for call in gate.past_calls(turn) if call.tool == NOTE_TOOL and call.done]
    saved = "\n".join(gist(json.loads(call.arguments)["note_content"]) for call in calls)
    verdict = SAVED
    for received in messages:
        text = received.message.text
        for attached in received.message.attachments if FILING_TOOL in gate.tools else ():
            try:
                await gate.call(turn, FILING_TOOL, json.dumps({"ref": attached.ref}))
            except DaywardError as error:
                verdict = f"A file is kept in /documents, but is not in the vault: {error}"
        if received.message.attachments and not text.strip():
            continue
        if gist(text) and gist(text) in saved:
            saved = saved.replace(gist(text), "\n", 1)  # a message sent twice is two notes
            continue
        # No model stands in between, so the note has the message's own time and label.
        as_sent = replace(turn, at=received.sent_at, trust=received.message.trust)
        try:
            await gate.call(as_sent, NOTE_TOOL, json.dumps({"note_content": text}), again=True)
        except DaywardError as error:
            verdict = f"A message could not be saved as a note: {error}"
    return verdict
