"""Saving the owner's messages as notes by code, where a model did not."""

import json
from dataclasses import replace

from assistant.gate import Gate
from assistant.own_words import gist, holds, sentences, words
from assistant.transcript import FILING_TOOL, NOTE_TOOL
from assistant.turn import Turn
from services.core import DaywardError
from services.core.inbox import Received

SAVED = "Your message is saved as a note."


def turn_of(messages: list[Received]) -> Turn:
    first = messages[0]
    turn = Turn(f"turn:{first.id}", first.sent_at, by_owner=True)
    turn.owner_messages = tuple(each.message.text for each in messages if not each.message.foreign_source)
    for received in messages:
        message = received.message
        turn.read(message.whole_trust)
        turn.items_sent += len(message.attachments)
        turn.items_sent += 1 if message.foreign_source else len(sentences(message.text))
    return turn


def saved_notes(gate: Gate, turn: Turn) -> list[str]:
    calls = [call for call in gate.past_calls(turn) if call.tool == NOTE_TOOL and call.done]
    return [json.loads(call.arguments)["note_content"] for call in calls]


def _unsaved(messages: list[Received], notes: list[str]) -> list[Received]:
    """The messages that no note holds. A note, or a stretch of one, counts for one message only."""
    left, notes = sorted(messages, key=lambda received: -len(received.message.text)), list(notes)
    for form in (str.strip, gist):
        for received in list(left):
            if same := [note for note in notes if form(note) == form(received.message.text)]:
                notes.remove(same[0])
                left.remove(received)
    # The model may have joined messages in one note, or split one over several.
    rest = f" {' '.join(words(' '.join(notes)))} "
    for received in list(left):
        if holds(rest, received.message.text):
            rest = rest.replace(f" {' '.join(words(received.message.text))} ", " 0 ", 1)
            left.remove(received)
    return [received for received in messages if received in left]


async def save_repeats(gate: Gate, turn: Turn, messages: list[Received]) -> None:
    """Save the repeats of a message, as a model that is sent the same words twice may save them once."""
    notes = saved_notes(gate, turn)
    for received in _unsaved(messages, notes):
        if gist(received.message.text) in map(gist, notes):
            await _save(gate, turn, received)


async def _save(gate: Gate, turn: Turn, received: Received) -> str | None:
    """Returns what went wrong. No model stands in between, so the note has the message's time and label."""
    as_sent = replace(turn, at=received.sent_at, trust=received.message.trust)
    try:
        await gate.call(as_sent, NOTE_TOOL, json.dumps({"note_content": received.message.text}), again=True)
    except DaywardError as error:
        return f"A message could not be saved as a note: {error}"
    return None


async def save_as_notes(gate: Gate, turn: Turn, messages: list[Received]) -> str:
    """Save each message whose words the turn has not saved whole, and say how that went."""
    verdict, unsaved = SAVED, _unsaved(messages, saved_notes(gate, turn))
    for received in messages:
        for attached in received.message.attachments if FILING_TOOL in gate.tools else ():
            try:
                await gate.call(turn, FILING_TOOL, json.dumps({"ref": attached.ref}))
            except DaywardError as error:
                verdict = f"A file is kept in /documents, but is not in the vault: {error}"
        if received in unsaved and (received.message.text.strip() or not received.message.attachments):
            verdict = await _save(gate, turn, received) or verdict
    return verdict
