"""Sorts stored updates into commands, taps, recordings, files and messages, and labels whose they are."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

import telegram
from telegram.error import TelegramError

from bot.dispatch import ANSWERED, Dispatcher
from bot.forms import Forms
from bot.telegram.files import Attachment
from bot.telegram.secrets import is_reveal, read_text_file
from services.errors import explain
from services.inbox import Inbox, Incoming, Received, State
from services.markdown import is_blank, literal
from services.outbox import Button, Message, Outbox
from services.tasks import Bell, spawn
from services.trust import Trust

# Apps split long text at a paragraph or word, which can be well short of the limit of 4,096.
NEAR_LIMIT = 3_000
LONGEST_QUOTE = 4_096
CANNOT_OPEN = "I take text, audio, photos and files, but I cannot open this."


def read_update(received: Received, bot: telegram.Bot) -> telegram.Update:
    return telegram.Update.de_json(json.loads(received.payload), bot)


def recording_in(message: telegram.Message) -> Attachment | None:
    document = message.document
    audio_file = document if document and (document.mime_type or "").startswith("audio/") else None
    return message.voice or message.video_note or message.audio or audio_file


def file_in(message: telegram.Message) -> Attachment | None:
    """A photo comes in several sizes, the largest last. A GIF comes with a document too."""
    return message.photo[-1] if message.photo else None if message.animation else message.document


def _foreign_source(message: telegram.Message) -> str | None:
    if message.forward_origin:
        return "forwarded message"
    if message.via_bot:
        return "message written by another bot"
    return "audio file" if message.audio or (message.document and recording_in(message)) else None


def _written_text(message: telegram.Message) -> str:
    """The text or caption, with the addresses that its links would otherwise lose."""
    links = [entity.url for entity in (*message.entities, *message.caption_entities) if entity.url]
    emoji = message.sticker.emoji if message.sticker else None
    return "\n".join([message.text or message.caption or emoji or "", *links])


class Router:
    def __init__(
        self,
        bot: telegram.Bot,
        inbox: Inbox,
        outbox: Outbox,
        dispatcher: Dispatcher,
        forms: Forms,
        wants_sticker_pack: Callable[[str], bool] = lambda name: False,
    ) -> None:
        self._forms, self._wants_sticker_pack = forms, wants_sticker_pack
        self._bot, self._inbox, self._outbox, self._dispatcher = bot, inbox, outbox, dispatcher
        self.bell = Bell()

    async def route_next(self) -> bool:
        waiting = self._inbox.waiting(State.NEW)
        for received in waiting:
            await self._forms.settled()
            try:
                await self._route(received, read_update(received, self._bot))
            except Exception as error:
                self._dispatcher.answer(received.id, f"⚠️ {literal(explain(error))}")
        return bool(waiting)

    async def _route(self, received: Received, update: telegram.Update) -> None:
        if query := update.callback_query:
            code = query.data or ""
            if ":" in code and query.message:
                code = self._outbox.code_on(query.message.message_id, *code.split(":", 1)) or code
            spawn(self._acknowledge(query, self._dispatcher.press(received.id, code)))
        elif message := update.message:
            if is_reveal(message):
                self._inbox.erase(received.id)
                self._dispatcher.answer(received.id, "That held a secret, so I have not kept it.")
                spawn(self._delete_secret(message))
            elif parts := self._taken_apart(message):
                for number, part in enumerate(parts):
                    payload = json.dumps({"update_id": update.update_id, "message": part})
                    self._inbox.store(f"part:{received.id}:{number}", payload, received.sent_at)
                self._inbox.erase(received.id)
            elif message.document and self._forms.wants_file:
                await self._answer_with_file(received, message, message.document)
            else:
                self._route_message(received, message)
        else:
            edited_text = update.edited_message and update.edited_message.text
            if update.edited_message and self._dispatcher.holds_secret(edited_text or ""):
                self._inbox.erase(received.id)
                spawn(self._delete_secret(update.edited_message))
            advice = "I do not act on edits. Send the correction as a new message."
            self._dispatcher.answer(received.id, advice if edited_text else None)

    def _taken_apart(self, message: telegram.Message) -> list[dict[str, Any]]:
        """What to store and route in place of a message that cannot be used as it is."""

        def without(*fields: str) -> dict[str, Any]:
            return {name: value for name, value in message.to_dict().items() if name not in fields}

        if is_reveal(message.reply_to_message):
            return [without("reply_to_message", "quote")]
        if is_reveal(message.pinned_message):
            return [without("pinned_message")]
        command = (message.caption or "").partition(" ")[0].lower()
        if message.document and command == "/set_env_file" and not _foreign_source(message):
            return [without("document", "caption") | {"text": message.caption}, without("caption")]
        return []

    async def _answer_with_file(
        self, received: Received, message: telegram.Message, document: telegram.Document
    ) -> None:
        try:
            self._forms.take(received, await read_text_file(document))
        finally:
            # The update holds the id by which the file can be fetched.
            self._inbox.erase(received.id)
            spawn(self._delete_secret(message))

    def _route_message(self, received: Received, message: telegram.Message) -> None:
        text, source = _written_text(message), _foreign_source(message)
        if message.text and not source and self._dispatcher.command(received.id, message.text):
            if self._dispatcher.holds_secret(message.text):
                spawn(self._delete_secret(message))
            return
        secret = self._forms.wants_secret
        if message.text and (secret or not source) and self._forms.take(received, message.text):
            if secret:
                spawn(self._delete_secret(message))
            return
        quote, quote_is_foreign = self._quote(message)
        near_limit = len(text.encode("utf-16-le", "replace")) // 2 >= NEAR_LIMIT
        may_continue = near_limit or bool(message.media_group_id)
        incoming = Incoming(text, source, False, quote[:LONGEST_QUOTE], quote_is_foreign, may_continue)
        if recording_in(message):
            self._inbox.move(received.id, State.RECORDING, incoming)
        elif file_in(message):
            self._inbox.move(received.id, State.UNOPENED, incoming)
        elif message.sticker and (pack := message.sticker.set_name) and self._wants_sticker_pack(pack):
            # A pack's name can be longer than a button's data may be.
            add = Button("Add the pack", "add_stickers", str(received.id))
            self._dispatcher.answer(received.id, Message("I do not have this sticker's pack.", ((add,),)))
        else:
            unseen = bool(message.effective_attachment) and not (message.sticker and text)
            if unseen:
                # An album is many messages, and gets one answer.
                topic = f"attachment:{message.media_group_id or received.id}"
                self._outbox.put(Message(CANNOT_OPEN, topic=topic), cooldown=timedelta(days=1))
            state = State.DONE if is_blank(text) else State.QUEUED
            self._inbox.move(received.id, state, replace(incoming, unseen_attachment=unseen))

    async def _delete_secret(self, message: telegram.Message) -> None:
        try:
            await message.delete()
        except TelegramError:
            self._outbox.put(Message("⚠️ I could not delete your last message. Please delete it yourself."))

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

    async def _acknowledge(self, query: telegram.CallbackQuery, taken: bool) -> None:
        # Telegram refuses this for a tap that waited through downtime.
        with suppress(TelegramError):
            await query.answer(None if taken else ANSWERED)
