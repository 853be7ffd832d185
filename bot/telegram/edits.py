"""An edited message corrects the entry that it made."""

import asyncio
import json
from dataclasses import replace

import telegram

from assistant.incoming import corrected, rejoin_parts, sources_of, with_origin
from assistant.keeping import turn_of
from assistant.tools.notes import rewrite_entry
from assistant.transcript import NOTE_TOOL
from bot.app import App
from bot.telegram.content import written
from services.inbox import Received, State
from services.markdown import is_blank, literal, shorten
from services.outbox import Button, Message
from services.trust import Trust

LOOK_SECONDS = 0.1
SHOWN_CHARACTERS = 300


async def apply_edit(app: App, edit: Received, message: telegram.Message, original_id: int) -> Message | None:
    """Waits while the message is being transcribed, opened or answered."""
    while (original := app.inbox.get(original_id)) and original.is_busy:
        await asyncio.sleep(LOOK_SECONDS)
    if app.inbox.versions(message.message_id)[-1].id != edit.id:
        return None  # A later edit has the last word.
    if not original or not original.has_message:
        return offer_as_new(edit, message)
    text = "\n\n".join(filter(None, [written(message), original.message.transcript]))
    edited = replace(original, message=replace(original.message, text=text))
    if is_blank(text) and not original.message.attachments:
        return Message("That message has no words left, so I have changed nothing.")
    reply = None
    if original.state is State.DONE:
        reply = await _correct_entry(app, original, edited) or offer_as_new(edit, message)
    app.inbox.reword(original.id, edited.message)
    return reply


def offer_as_new(edit: Received, message: telegram.Message) -> Message:
    advice = "I found no diary entry that this edit corrects, so nothing has changed."
    if is_blank(text := written(message)) and not message.effective_attachment:
        return Message(advice)
    quote = f"\n> {literal(shorten(text, SHOWN_CHARACTERS))}" if text else ""
    again = Button("Send as a new message", "send_edit", str(edit.id))
    return Message(advice + quote, ((again,),), Trust.FOREIGN)


async def _correct_entry(app: App, original: Received, edited: Received) -> Message | None:
    if not original.turn or is_blank(edited.message.text):
        return None
    parts = app.inbox.of_turn(original.turn)
    before = rejoin_parts(parts)
    after = rejoin_parts([edited if part.id == edited.id else part for part in parts])
    old, new = [pair for pair in zip(before, after, strict=True) if pair[0].id <= original.id][-1]
    calls = [call for call in app.gate.past_calls(turn_of(before)) if call.done]
    notes = [call for call in calls if call.tool == NOTE_TOOL]
    entries = [app.notes.entry(json.loads(app.gate.actions.get(call.id)["undo"])) for call in notes]
    was, now = old.message.text, new.message.text
    own = [entry for entry in entries if old in sources_of(entry.text, before)]
    # The model may also have put several messages into one entry.
    for entry in own or [entry for entry in entries if was and was in entry.text]:
        # One that it reworded gives way to the owner's words, unless another message may be in it.
        is_whole = len(own) == 1 and len(entries) >= len(before)
        text = corrected(entry.text, was, now) or (now if is_whole else "")
        if text and not entry.removed and (text := with_origin(text, [new])) != entry.text:
            trust = Trust.of(entry.trust, new.message.trust)
            outcome = await rewrite_entry(entry, text, trust, notes=app.notes, gate=app.gate)
            undo = Button("Undo", "undo_edit", json.dumps(outcome.undo))
            remark = "\n\nWhatever else I did for that message stays as it was." * (len(calls) > len(notes))
            return Message(f"{outcome.receipt}{remark}", ((undo,),), trust, "receipt")
    return None
