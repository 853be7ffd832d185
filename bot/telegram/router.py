"""Sorts stored updates into commands, taps, edits, recordings, files and messages."""

import json
import logging
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import telegram
from telegram.error import TelegramError

from bot.command import Invocation, Reply
from bot.core import Core
from bot.dispatch import ANSWERED, SECRET_WITHIN
from bot.features.stickers import StickersFeature
from bot.telegram import content
from bot.telegram.edits import apply_edit, offer_as_new
from bot.telegram.secrets import is_reveal, read_text_file
from services.core import Trust, exact_date, explain, is_blank, literal
from services.core.inbox import InboxState, Incoming, Received
from services.core.outbox import KEPT_FOR, Button, Message
from services.core.tasks import Wakeup, spawn

log = logging.getLogger(__name__)

# Apps split long text at a paragraph or word, which can be well short of the limit of 4,096.
NEAR_LIMIT = 3_000
MAX_QUOTE_CHARACTERS = 4_096
CANNOT_OPEN = "I take text, audio, photos and files, but I cannot open this."
UNREADABLE = "⚠️ I could not read what Telegram sent me, so I have set it aside. Please send it as plain text."
SECRET = "That held a secret, so I have not kept it."
MEDIA = ("photo", "voice", "video_note", "video", "animation", "audio", "sticker", "document")


def read_update(received: Received, bot: telegram.Bot) -> telegram.Update:
    # Half of a surrogate pair can be neither stored nor sent.
    text = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(json.loads(received.payload), ensure_ascii=False))
    return telegram.Update.de_json(json.loads(text), bot)


def _file_id(message: telegram.Message) -> str | None:
    file = content.file_in(message) or content.recording_in(message)
    return file.file_unique_id if file else None


class Router:
    def __init__(self, bot: telegram.Bot, app: Core) -> None:
        self._bot, self._app, self._forms = bot, app, app.channel.forms
        self._inbox, self._outbox, self._dispatcher = app.channel.inbox, app.outbox, app.channel.dispatcher
        self._holds_secret = app.channel.dispatcher.holds_secret_anywhere
        self.wakeup = Wakeup()

    async def route_next(self) -> bool:
        waiting = self._inbox.waiting(InboxState.NEW)
        for received in waiting:
            await self._forms.settled()
            try:
                await self._route(received)
            except Exception as error:
                self._dispatcher.answer(received.id, f"⚠️ {literal(explain(error))}")
        return bool(waiting)

    async def _route(self, received: Received) -> None:
        try:
            update = read_update(received, self._bot)
        except Exception as error:
            log.warning("Update %d cannot be read, and is set aside: %s", received.id, type(error).__name__)
            if "/set_env" in received.payload or self._forms.wants_secret:
                self._inbox.erase(received.id)
            return self._dispatcher.answer(received.id, UNREADABLE)
        if update.callback_query:
            return self._route_tap(received, update.callback_query)
        message = update.message or update.edited_message
        if not message:
            return self._dispatcher.answer(received.id, UNREADABLE)
        is_edit = not update.message
        text, is_own = content.plain_text(message), not content.foreign_source(message)
        is_typed = bool(text and is_own and not message.caption and not is_edit)
        is_secret = self._dispatcher.holds_secret(text) or is_reveal(message)
        if is_typed and self._dispatcher.holds_secret(text):
            self._inbox.name(received.id, message.message_id)
            self._dispatcher.command(received.id, text)
            spawn(self._delete_secret(message))
        elif is_secret or (is_edit and self._was_erased(message)) or self._is_secret_file(message, is_edit):
            self._wipe(received, SECRET)
            spawn(self._delete_secret(message))
        elif self._holds_secret(text) and not self._forms.wants_secret:
            self._wipe(received, SECRET_WITHIN)
        elif parts := self._taken_apart(message):
            for number, part in enumerate(parts):
                payload = {"update_id": update.update_id, "edited_message" if is_edit else "message": part}
                self._inbox.store(f"part:{received.id}:{number}", json.dumps(payload), received.sent_at)
            self._inbox.erase(received.id)
        elif is_edit:
            self._route_edit(received, message)
        else:
            self._inbox.name(received.id, message.message_id)
            if message.document and self._forms.wants_file:
                await self._answer_with_file(received, message, message.document)
            elif not (is_typed and self._dispatcher.command(received.id, text)):
                self._route_message(received, message)
        return None

    def _route_tap(self, received: Received, query: telegram.CallbackQuery) -> None:
        code, taken = query.data or "", True
        action, colon, argument = code.partition(":")
        if colon and query.message and self._is_proven(query.message, action, argument):
            self._dispatcher.tap(received.id, action, argument)
        else:
            if colon and query.message:
                code = self._outbox.code_on(query.message.message_id, action, argument) or code
            taken = self._dispatcher.press(received.id, code)
        spawn(self._acknowledge(query, taken))

    def _is_proven(self, message: telegram.MaybeInaccessibleMessage, action: str, argument: str) -> bool:
        """Whether a button from Dayward 0.1, whose data is a bare id, still means the same row."""
        ours = self._outbox.sent_as(message.message_id)
        if action == "read_aloud":
            return bool(ours) and ours == self._outbox.get(int(argument))
        if action != "undo" or ours or self._app.clock.now() - message.date < KEPT_FOR:
            return False
        # An action that took this id after a restore is younger than the receipt.
        return bool(self._app.channel.gate.actions.get(int(argument))["at"] <= message.date.timestamp() + 1)

    def _route_edit(self, received: Received, message: telegram.Message) -> None:
        versions = [each for each in self._inbox.versions(message.message_id) if each.id < received.id]
        updates = [(each, read_update(each, self._bot)) for each in versions if each.payload]
        before = updates[-1][1].effective_message if updates else None
        same_file = not before or _file_id(before) == _file_id(message)
        # A reaction or a live location's move comes as an edit too.
        if same_file and content.written(message) == (content.written(before) if before else ""):
            return self._dispatcher.answer(received.id, None)
        self._inbox.name(received.id, message.message_id)
        originals = [each.id for each, update in updates if update.message]
        if not originals or not same_file:
            return self._dispatcher.answer(received.id, offer_as_new(received, message))

        async def apply(_: Invocation) -> Reply:
            return await apply_edit(self._app, received, message, originals[-1])

        self._dispatcher.start(received.id, apply, "")
        return None

    def _wipe(self, received: Received, notice: str) -> None:
        self._inbox.erase(received.id)
        self._dispatcher.answer(received.id, notice)

    def _was_erased(self, message: telegram.Message) -> bool:
        return any(not each.payload for each in self._inbox.versions(message.message_id))

    def _is_secret_file(self, message: telegram.Message, is_edit: bool) -> bool:
        return _sets_env_file(message) and (is_edit or bool(content.foreign_source(message)))

    def _taken_apart(self, message: telegram.Message) -> list[dict[str, Any]]:
        """What to store and route in place of a message that cannot be used as it is."""

        def without(*fields: str) -> dict[str, Any]:
            return {name: value for name, value in message.to_dict().items() if name not in fields}

        for inner in (message.reply_to_message, message.pinned_message):
            if isinstance(inner, telegram.Message) and (
                is_reveal(inner) or self._was_erased(inner) or self._holds_secret(content.plain_text(inner))
            ):
                return [without("reply_to_message", "quote", "pinned_message")]
        if message.quote and self._holds_secret(message.quote.text):
            return [without("quote")]
        if _sets_env_file(message):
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
        source, secret = content.foreign_source(message), self._forms.wants_secret
        answer = "" if message.caption else content.plain_text(message)
        if answer and (secret or not source) and self._forms.take(received, answer):
            if secret:
                spawn(self._delete_secret(message))
            return
        if self._holds_secret(content.plain_text(message)):
            self._wipe(received, SECRET_WITHIN)
            return
        text = "\n\n".join(filter(None, [content.written(message), content.shared(message)]))
        near_limit = len((message.text or "").encode("utf-16-le")) // 2 >= NEAR_LIMIT
        incoming = Incoming(text, source, may_continue=near_limit or bool(message.media_group_id))
        if origin := message.forward_origin:
            written = f"Forwarded from {content.author(origin)}, written {self._when(origin.date)}:"
            incoming = replace(incoming, origin=written)
        incoming = self._with_target(incoming, message)
        if content.recording_in(message):
            self._inbox.move(received.id, InboxState.RECORDING, incoming)
        elif content.file_in(message):
            self._inbox.move(received.id, InboxState.UNOPENED, incoming)
        elif (
            message.sticker
            and (pack := message.sticker.set_name)
            and self._app.skills.is_on("stickers")
            and not self._app.feature(StickersFeature).stickers.has(pack)
        ):
            add = Button("Add the pack", "add_stickers", str(received.id))
            self._dispatcher.answer(received.id, Message("I do not have this sticker's pack.", ((add,),)))
        elif message.pinned_message:
            self._dispatcher.answer(received.id, "Pinned. To have me remember something, just tell me.")
        else:
            unseen = content.has_unseen_media(message)
            if unseen or is_blank(text):
                # An album is many messages, and gets one answer.
                topic = f"attachment:{message.media_group_id or received.id}"
                notice = "That message is empty." if message.text else CANNOT_OPEN
                self._outbox.put(Message(notice, topic=topic), cooldown=timedelta(days=1))
            state = InboxState.DONE if is_blank(text) else InboxState.QUEUED
            self._inbox.move(received.id, state, replace(incoming, unseen_attachment=unseen))

    async def _delete_secret(self, message: telegram.Message) -> None:
        try:
            await message.delete()
        except TelegramError:
            self._outbox.put(Message("⚠️ I could not delete your last message. Please delete it yourself."))

    def _with_target(self, incoming: Incoming, message: telegram.Message) -> Incoming:
        """With what the message replies to: its words, whether they are foreign, and its file."""
        earlier = message.reply_to_message
        text = message.quote.text if message.quote else ""
        if not earlier:
            return replace(incoming, quote=text, quote_is_foreign=bool(text))
        heard = [each.message for each in self._inbox.versions(earlier.message_id) if each.has_message]
        stored = heard[-1] if heard else Incoming("")
        text = text or stored.text or content.written(earlier) or content.shared(earlier)
        if earlier.from_user and earlier.from_user.id == message.chat_id:
            is_foreign = bool(text and content.foreign_source(earlier))
        else:
            ours = self._outbox.sent_as(earlier.message_id)
            is_foreign = not ours or ours.trust is Trust.FOREIGN
        # Its text stays out, as the owner may have deleted the file since.
        files = tuple(
            each._replace(text="") for each in stored.attachments if _file_id(earlier) and not stored.spoken
        )
        kind = next((name for name in MEDIA if getattr(earlier, name)), "").replace("_", " ")
        named = ", ".join([kind, *(each.summary for each in files), f"sent {self._when(earlier.date)}"])
        quote = "\n".join(filter(None, [kind and f"({named})", stored.origin, text[:MAX_QUOTE_CHARACTERS]]))
        is_foreign = is_foreign or bool(stored.origin)
        return replace(incoming, quote=quote, quote_is_foreign=is_foreign, attachments=files)

    def _when(self, at: datetime) -> str:
        return exact_date(self._app.clock.local(at))

    async def _acknowledge(self, query: telegram.CallbackQuery, taken: bool) -> None:
        # Telegram refuses this for a tap that waited through downtime.
        with suppress(TelegramError):
            await query.answer(None if taken else ANSWERED)


def _sets_env_file(message: telegram.Message) -> bool:
    return bool(message.document) and (message.caption or "").partition(" ")[0].lower() == "/set_env_file"
