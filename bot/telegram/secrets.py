"""Keeps secrets out of the database. It sees each message before any other handler does."""

import json
from dataclasses import dataclass
from typing import Any

import telegram
from telegram.error import TelegramError
from telegram.ext import ApplicationHandlerStop

from bot.channel import Channel
from bot.dispatch import SECRET_WITHIN
from bot.telegram.content import foreign_source, plain_text
from bot.telegram.updates import TYPED, message_of
from services.core.outbox import Message
from services.core.tasks import spawn

NOT_KEPT = "That held a secret, so I have not kept it."
REVEAL_HEADING = "🔑 I delete this in a minute."
"""Marks a secret that we showed. It can come back: forwarded, or inside the update for a reply to it."""


@dataclass
class SecretScreen:
    channel: Channel

    async def screen(self, update: telegram.Update, _: object) -> None:
        inbox, dispatcher = self.channel.inbox, self.channel.dispatcher
        inbox_id, message, is_edit = update.update_id, message_of(update), not update.message
        text, is_typed = plain_text(message), TYPED.check_update(update)
        if is_typed and dispatcher.holds_secret(text):
            inbox.name(inbox_id, message.message_id)
            self.remove(inbox_id, message)
            return  # Its command runs from memory.
        if (
            dispatcher.holds_secret(text)
            or text.startswith(REVEAL_HEADING)
            or (is_edit and self._was_erased(message))
            or (self._has_secret_file(message) and (is_edit or foreign_source(message)))
        ):
            self.remove(inbox_id, message)
            dispatcher.answer(inbox_id, NOT_KEPT)
        elif dispatcher.holds_secret_anywhere(text) and not self.channel.forms.wants_secret:
            dispatcher.wipe(inbox_id, SECRET_WITHIN)
        elif (parts := self._taken_apart(message)) and (received := inbox.get(inbox_id)):
            for number, part in enumerate(parts):
                payload = json.dumps({"edited_message" if is_edit else "message": part})
                inbox.store(f"part:{inbox_id}:{number}", payload, received.sent_at)
            inbox.erase(inbox_id)
        else:
            if not is_edit:
                inbox.name(inbox_id, message.message_id)
            return
        raise ApplicationHandlerStop

    def remove(self, inbox_id: int, message: telegram.Message) -> None:
        """From the database and from the chat."""
        self.channel.inbox.erase(inbox_id)
        spawn(self._delete(message))

    async def _delete(self, message: telegram.Message) -> None:
        try:
            await message.delete()
        except TelegramError:
            notice = "⚠️ I could not delete your last message. Please delete it yourself."
            self.channel.outbox.put(Message(notice))

    def _was_erased(self, message: telegram.Message) -> bool:
        return any(not each.payload for each in self.channel.inbox.versions(message.message_id))

    def _has_secret_file(self, message: telegram.Message) -> bool:
        command = message.document and self.channel.dispatcher.find(message.caption or "")
        return bool(command and command.takes_file)

    def _taken_apart(self, message: telegram.Message) -> list[dict[str, Any]]:
        """What to store and route in place of a message that cannot be used as it is."""

        def without(*fields: str) -> dict[str, Any]:
            return {name: value for name, value in message.to_dict().items() if name not in fields}

        def is_secret(text: str) -> bool:
            return text.startswith(REVEAL_HEADING) or self.channel.dispatcher.holds_secret_anywhere(text)

        for inner in (message.reply_to_message, message.pinned_message):
            if isinstance(inner, telegram.Message) and (
                self._was_erased(inner) or is_secret(plain_text(inner))
            ):
                return [without("reply_to_message", "quote", "pinned_message")]
        if message.quote and is_secret(message.quote.text):
            return [without("quote")]
        if self._has_secret_file(message):
            return [without("document", "caption") | {"text": message.caption}, without("caption")]
        return []
