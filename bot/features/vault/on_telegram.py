"""An edited message corrects the entries that it made."""

import asyncio
import json
from dataclasses import replace
from functools import partial

import telegram

from assistant.chat.corrections import corrected
from assistant.chat.incoming import rejoin_parts, sources_of, with_origin
from assistant.chat.keeping import turn_of
from assistant.own_words import gist, holds, stated
from assistant.tools.vault.notes import DailyNoteTools
from assistant.transcript import NOTE_TOOL
from bot.command import Invocation, Reply
from bot.core import Core
from bot.feature import TelegramPart
from bot.telegram.content import file_in, recording_in, written
from bot.telegram.updates import EDITED, message_of, on_message, read_update
from services.core import Trust, is_blank, literal, shorten
from services.core.inbox import InboxState, Received
from services.core.outbox import Button, Message

LOOK_SECONDS = 0.1
SHOWN_CHARACTERS = 300


def part(app: Core) -> TelegramPart:
    return TelegramPart(handlers=[on_message(EDITED, partial(_route_edit, app))])


def _file_id(message: telegram.Message) -> str | None:
    file = file_in(message) or recording_in(message)
    return file.file_unique_id if file else None


def _route_edit(app: Core, edit_id: int, message: telegram.Message) -> None:
    inbox, dispatcher = app.channel.inbox, app.channel.dispatcher
    versions = [each for each in inbox.versions(message.message_id) if each.id < edit_id and each.payload]
    updates = [read_update(each, message.get_bot()) for each in versions]
    before = message_of(updates[-1]) if updates else None
    same_file = not before or _file_id(before) == _file_id(message)
    # A reaction or a live location's move comes as an edit too.
    if same_file and written(message) == (written(before) if before else ""):
        dispatcher.answer(edit_id, None)
        return
    inbox.name(edit_id, message.message_id)
    if same_file and (originals := [update.update_id for update in updates if update.message]):
        dispatcher.start(edit_id, partial(_apply_edit, app, message, originals[-1]), "")
    else:
        dispatcher.answer(edit_id, _offer_as_new(edit_id, message))


async def _apply_edit(app: Core, message: telegram.Message, original_id: int, edit: Invocation) -> Reply:
    """Waits while the message is being transcribed, opened or answered."""
    while (original := app.channel.inbox.get(original_id)) and original.is_busy:
        await asyncio.sleep(LOOK_SECONDS)
    if app.channel.inbox.versions(message.message_id)[-1].id != edit.inbox_id:
        return None  # A later edit has the last word.
    if not original or not original.has_message:
        return _offer_as_new(edit.inbox_id, message)
    text = "\n\n".join(filter(None, [written(message), original.message.transcript]))
    edited = replace(original, message=replace(original.message, text=text))
    if is_blank(text) and not original.message.attachments:
        return Message("That message has no words left, so I have changed nothing.")
    reply = None
    if original.state is InboxState.DONE:
        *others, reply = await _correct_entries(app, original, edited) or [
            _offer_as_new(edit.inbox_id, message)
        ]
        for receipt in others:
            app.outbox.put(receipt)
    app.channel.inbox.reword(original.id, edited.message)
    return reply


def _offer_as_new(edit_id: int, message: telegram.Message) -> Message:
    advice = "I found no diary entry that this edit corrects, so nothing has changed."
    if is_blank(text := written(message)) and not message.effective_attachment:
        return Message(advice)
    quote = f"\n> {literal(shorten(text, SHOWN_CHARACTERS))}" if text else ""
    again = Button("Send as a new message", "send_edit", str(edit_id))
    return Message(advice + quote, ((again,),), Trust.FOREIGN)


async def _correct_entries(app: Core, original: Received, edited: Received) -> list[Message]:
    if not original.turn or is_blank(edited.message.text):
        return []
    parts = app.channel.inbox.of_turn(original.turn)
    before = rejoin_parts(parts)
    after = rejoin_parts([edited if each.id == edited.id else each for each in parts])
    old, new = [pair for pair in zip(before, after, strict=True) if pair[0].id <= original.id][-1]
    calls = [call for call in app.channel.gate.past_calls(turn_of(before)) if call.done]
    notes = [call for call in calls if call.tool == NOTE_TOOL]
    entries = [app.notes.entry(json.loads(app.channel.gate.actions.get(call.id)["undo"])) for call in notes]
    was, now = old.message.text, new.message.text
    own = [entry for entry in entries if old in sources_of(entry.text, before)]
    as_written = {gist(json.loads(call.arguments)["note_content"]) for call in notes}
    # An entry can give way to the message only if nothing else is in it.
    is_whole = len(own) == 1 and len(entries) >= len(before) and stated(now) not in ("", stated(was))
    receipts = []
    # The model may also have put several messages into one entry.
    for entry in own or [entry for entry in entries if was and was in entry.text]:
        if entry.removed or not (stated(was) or holds(was, entry.text) or was in entry.text):
            continue  # A request such as "save that" is not what the entry was made of.
        text = corrected(entry.text, was, now)
        is_reworded = gist(entry.text) in as_written and not holds(was, entry.text)
        if text == entry.text and is_reworded and is_whole and stated(was):
            text = stated(now)
        if (text := with_origin(text, [new])) == entry.text:
            continue
        is_theirs = any(text in said for said in (now, stated(now)))
        trust = new.message.trust if is_theirs else Trust.of(entry.trust, new.message.trust)
        outcome = await DailyNoteTools(app.notes, app.clock).rewrite_entry(
            entry, text, trust, channel=app.channel
        )
        undo = Button("Undo", "undo_edit", json.dumps(outcome.undo))
        remark = "\n\nWhatever else I did for that message stays as it was." * (len(calls) > len(notes))
        receipts.append(Message(f"{outcome.receipt}{remark}", ((undo,),), trust, "receipt"))
    return receipts
