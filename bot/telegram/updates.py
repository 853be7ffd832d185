"""Stored updates as the library's objects, and what handlers of them are made of."""

import json
import re
from collections.abc import Callable

from telegram import Bot, Message, Update
from telegram.ext import MessageHandler, filters

from bot.feature import UpdateHandler
from bot.telegram import content
from services.core.inbox import Received


def read_update(received: Received, bot: Bot) -> Update:
    """Its `update_id` is that of its row in the inbox."""
    # Half of a surrogate pair can be neither stored nor sent.
    text = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(json.loads(received.payload), ensure_ascii=False))
    return Update.de_json(json.loads(text) | {"update_id": received.id}, bot)


def message_of(update: Update) -> Message:
    assert update.effective_message
    return update.effective_message


class Where(filters.MessageFilter):
    def __init__(self, holds: Callable[[Message], object]) -> None:
        super().__init__()
        self._holds = holds

    def filter(self, message: Message) -> bool:
        return bool(self._holds(message))


NEW, EDITED = filters.UpdateType.MESSAGE, filters.UpdateType.EDITED_MESSAGE
TYPED = NEW & ~filters.CAPTION & ~Where(content.foreign_source)
"""The owner's own text, which alone can be a command."""


def on_message(which: filters.BaseFilter, take: Callable[[int, Message], object]) -> UpdateHandler:
    """`take` gets the inbox's id and the message, and moves the row on."""

    async def callback(update: Update, _: object) -> None:
        take(update.update_id, message_of(update))

    return MessageHandler(which, callback)
