"""Sorts stored updates into commands, taps, recordings and messages, and labels whose words they are."""

import asyncio
import json
from contextlib import suppress

import telegram
from telegram.error import TelegramError

from bot.dispatch import Dispatcher
from services.errors import explain
from services.inbox import Inbox, Incoming, Received, State
from services.markdown import literal
from services.outbox import Outbox
from services.tasks import Bell, spawn
from services.trust import Trust

# Apps split long text at a paragraph or word, which can be well short of the limit of 4,096.
NEAR_LIMIT = 3_000
LONGEST_QUOTE = 4_096

type Recording = telegram.Voice | telegram.Audio | telegram.VideoNote | telegram.Document


def read_update(received: Received, bot: telegram.Bot) -> telegram.Update:
    return telegram.Update.de_json(json.loads(received.payload), bot)


def recording_in(message: telegram.Message) -> Recording | None:
    document = message.document
    audio_file = document if document and (document.mime_type or "").startswith("audio/") else None
    return message.voice or message.video_note or message.audio or audio_file


def _foreign_source(message: telegram.Message) -> str | None:
    if message.forward_origin:
        return "forwarded message"
    if message.via_bot:
        return "message written by another bot"
    return "audio file" if message.audio or (message.document and recording_in(message)) else None


def _written_text(message: telegram.Message) -> str:
    """The text or caption, with the addresses that its links would otherwise lose."""
    links = [entity.url for entity in (*message.entities, *message.caption_entities) if entity.url]
    return "\n".join([message.text or message.caption or "", *links])


class Router:
    def __init__(self, bot: telegram.Bot, inbox: Inbox, outbox: Outbox, dispatcher: Dispatcher) -> None:
        self._bot, self._inbox, self._outbox, self._dispatcher = bot, inbox, outbox, dispatcher
        self.bell = Bell()

    async def route_next(self) -> bool:
        waiting = self._inbox.waiting(State.NEW)
        for received in waiting:
            try:
                self._route(received.id, read_update(received, self._bot))
            except Exception as error:
                self._dispatcher.answer(received.id, f"⚠️ {literal(explain(error))}")
        return bool(waiting)

    def _route(self, inbox_id: int, update: telegram.Update) -> None:
        if update.callback_query:
            action, _, argument = (update.callback_query.data or "").partition(":")
            worked = self._dispatcher.tap(inbox_id, action, argument)
            spawn(self._acknowledge(update.callback_query, action, worked))
        elif update.message:
            self._route_message(inbox_id, update.message)
        else:
            edited_text = update.edited_message and update.edited_message.text
            advice = "I do not act on edits. Send the correction as a new message."
            self._dispatcher.answer(inbox_id, advice if edited_text else None)

    def _route_message(self, inbox_id: int, message: telegram.Message) -> None:
        text, source = _written_text(message), _foreign_source(message)
        if message.text and not source and self._dispatcher.command(inbox_id, message.text):
            return
        quote, quote_is_foreign = self._quote(message)
        may_continue = len(text.encode("utf-16-le", "replace")) // 2 >= NEAR_LIMIT or bool(
            message.media_group_id
        )
        incoming = Incoming(text, source, False, quote[:LONGEST_QUOTE], quote_is_foreign, may_continue)
        if recording_in(message):
            self._inbox.move(inbox_id, State.RECORDING, incoming)
        elif text.strip():
            self._inbox.move(inbox_id, State.QUEUED, incoming)
        elif message.effective_attachment and not message.media_group_id:
            self._dispatcher.answer(inbox_id, "I can read text and listen to audio, but I cannot open this.")
        else:
            self._dispatcher.answer(inbox_id, None)

    def _quote(self, message: telegram.Message) -> tuple[str, bool]:
        """The text that the message replies to, and whether it is foreign."""
        earlier = message.reply_to_message
        excerpt = message.quote.text if message.quote else ""
        if not earlier:
            return excerpt, bool(excerpt)
        text = excerpt or _written_text(earlier)
        if earlier.from_user and earlier.from_user.id == message.chat_id:
            return text, bool(text and _foreign_source(earlier))
        ours = self._outbox.sent_as(earlier.message_id)
        return text, not ours or ours.trust is Trust.FOREIGN

    async def _acknowledge(
        self, query: telegram.CallbackQuery, action: str, worked: asyncio.Future[bool]
    ) -> None:
        # Both are cosmetic, and Telegram refuses them for a tap that waited through downtime.
        with suppress(TelegramError):
            await query.answer()
        tap = self._dispatcher.taps.get(action)
        if await worked and tap and tap.once and isinstance(query.message, telegram.Message):
            with suppress(TelegramError):
                await query.edit_message_reply_markup(None)
