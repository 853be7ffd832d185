"""The python-telegram-bot application and its handlers. It is fed from the stored inbox."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, cast

import telegram
from telegram import MessageEntity, Update
from telegram.error import TelegramError
from telegram.ext import (
    Application,
    ApplicationHandlerStop,
    CallbackQueryHandler,
    CommandHandler,
    ContextTypes,
    ConversationHandler,
    MessageHandler,
    TypeHandler,
    filters,
)
from telegram.warnings import PTBUserWarning

from bot.command import Command
from bot.core import Core
from bot.dispatch import ANSWERED, SECRET_WITHIN
from bot.feature import TelegramPart, UpdateHandler
from bot.telegram.content import has_unseen_media, plain_text
from bot.telegram.files import download
from bot.telegram.incoming import read_incoming
from bot.telegram.secrets import SecretScreen
from bot.telegram.updates import NEW, TYPED, Where, message_of, on_message, read_update
from services.core import DaywardError, is_blank
from services.core.inbox import InboxState, Received
from services.core.outbox import KEPT_FOR, Message
from services.core.tasks import spawn
from services.operations.env_file import MAX_VALUE_CHARACTERS

log = logging.getLogger(__name__)

CANNOT_OPEN = "I take text, audio, photos and files, but I cannot open this."
PINNED = "Pinned. To have me remember something, just tell me."
UNREADABLE = "⚠️ I could not read what Telegram sent me, so I have set it aside. Please send it as plain text."
ASKING = "asking"


class Router:
    def __init__(self, bot: telegram.Bot, app: Core, parts: Sequence[TelegramPart]) -> None:
        self._bot, self._app, self._parts = bot, app, parts
        self._inbox, self._forms = app.channel.inbox, app.channel.forms
        self._dispatcher = dispatcher = app.channel.dispatcher
        self._secrets = SecretScreen(app.channel)
        self._is_command = TYPED & Where(lambda message: dispatcher.find(plain_text(message)))
        commands = {
            name: CommandHandler(name, partial(self._run, command), TYPED)
            for name, command in dispatcher.commands.items()
        }
        # The groups run in order until one stops the update. In each, the first handler that matches runs.
        groups: list[list[UpdateHandler]] = [
            [MessageHandler(filters.ALL, self._secrets.screen)],
            [MessageHandler(TYPED, self._refuse_unknown)],
            [self._conversation(commands), *commands.values(), CallbackQueryHandler(self._press)],
            [
                # A form awaited a secret, but has not taken this one.
                on_message(
                    Where(lambda message: dispatcher.holds_secret_anywhere(plain_text(message))),
                    lambda inbox_id, _: dispatcher.wipe(inbox_id, SECRET_WITHIN),
                ),
                *(handler for part in parts for handler in part.handlers),
                on_message(
                    NEW & filters.StatusUpdate.PINNED_MESSAGE,
                    lambda inbox_id, _: dispatcher.answer(inbox_id, PINNED),
                ),
                on_message(NEW, self._queue),
                TypeHandler(Update, self._set_aside),
            ],
        ]
        self._application = Application.builder().bot(bot).updater(None).job_queue(None).build()
        self._application.add_handlers(dict(enumerate(groups)))
        self._application.add_error_handler(self._report)

    def _conversation(self, commands: dict[str, CommandHandler[Any, Any]]) -> UpdateHandler:
        """After a kill, the inbox replays the update that opened the form, which restores the state.

        A form keeps its own deadline, as the library's timeouts need a job queue and end with the process.
        """
        forms, declared = self._forms, self._dispatcher.commands
        answer = TYPED | (NEW & ~filters.CAPTION & Where(lambda _: forms.wants_secret))
        file = NEW & filters.Document.ALL & Where(lambda _: forms.wants_file)
        # It warns that buttons are tracked for each chat and not for each message, which is what we want.
        with warnings.catch_warnings(action="ignore", category=PTBUserWarning):
            return ConversationHandler(
                entry_points=[
                    *(handler for name, handler in commands.items() if declared[name].asks),
                    CallbackQueryHandler(self._press, lambda code: self._dispatcher.asks(str(code))),
                ],
                states={
                    ASKING: [
                        MessageHandler(file, self._answer_with_file),
                        MessageHandler(answer & ~self._is_command, self._answer),
                    ]
                },
                fallbacks=[commands["cancel"]],
                allow_reentry=True,
            )

    async def route_next(self) -> bool:
        try:
            await self._application.initialize()  # Only the first success asks Telegram, for the bot's name.
        except TelegramError:
            return False  # The poller reports it, and goes on storing.
        return await self._app.channel.route_next(self._process)

    async def _process(self, received: Received) -> None:
        try:
            update = self._with_command_marked(read_update(received, self._bot))
        except Exception as error:
            log.warning("Update %d cannot be read, and is set aside: %s", received.id, type(error).__name__)
            risky = (f"/{name}" for name, each in self._dispatcher.commands.items() if each.holds_secret)
            if self._forms.wants_secret or any(name in received.payload for name in risky):
                self._inbox.erase(received.id)
            update = Update(received.id)
        await self._application.process_update(update)

    def _with_command_marked(self, update: Update) -> Update:
        """A CommandHandler goes by the first entity, which a pasted or formatted command may lack."""
        text = plain_text(update.message).strip() if update.message else ""
        if not (TYPED.check_update(update) and (command := self._dispatcher.find(text))):
            return update
        mark = MessageEntity(MessageEntity.BOT_COMMAND, 0, len(f"/{command.name}"))
        message = message_of(update).to_dict() | {"text": text, "entities": [mark.to_dict()]}
        return Update.de_json({"update_id": update.update_id, "message": message}, self._bot)

    @property
    def _state(self) -> object:
        return ASKING if self._forms.open_id else ConversationHandler.END

    async def _refuse_unknown(self, update: Update, _: object) -> None:
        if self._dispatcher.refuse(update.update_id, plain_text(message_of(update))):
            raise ApplicationHandlerStop

    async def _run(self, command: Command, update: Update, _: object) -> NoReturn:
        self._dispatcher.run(update.update_id, command, plain_text(message_of(update)))
        raise ApplicationHandlerStop(self._state)

    async def _answer(self, update: Update, _: object) -> object:
        message, is_secret = message_of(update), self._forms.wants_secret
        text, received = plain_text(message), self._inbox.get(update.update_id)
        if not (text and received and self._forms.take(received, text)):
            return self._state
        if is_secret:
            self._secrets.remove(received.id, message)
        raise ApplicationHandlerStop(self._state)

    async def _answer_with_file(self, update: Update, _: object) -> NoReturn:
        message, received = message_of(update), self._inbox.get(update.update_id)
        assert received and message.document
        try:
            self._forms.take(received, await _read_text_file(message.document))
        finally:
            self._secrets.remove(received.id, message)  # It holds the id by which the file can be fetched.
        raise ApplicationHandlerStop(self._state)

    async def _press(self, update: Update, _: object) -> NoReturn:
        query = update.callback_query
        assert query and query.message
        code, taken = query.data or "", True
        action, colon, argument = code.partition(":")
        if colon and self._is_proven(query.message, action, argument):
            self._dispatcher.tap(update.update_id, action, argument)
        else:
            if colon:
                code = self._app.outbox.code_on(query.message.message_id, action, argument) or code
            taken = self._dispatcher.press(update.update_id, code)
        spawn(_acknowledge(query, taken))
        raise ApplicationHandlerStop(self._state)

    def _is_proven(self, message: telegram.MaybeInaccessibleMessage, action: str, argument: str) -> bool:
        """Whether a button from Dayward 0.1, whose data is a bare id, still means the same row."""
        app = self._app
        if ours := app.outbox.sent_as(message.message_id):
            added = (button.action for part in self._parts for button in part.prose_buttons(argument, ours))
            return action in added and ours == app.outbox.get(int(argument))
        if action != "undo" or app.clock.now() - message.date < KEPT_FOR:
            return False
        # An action that took this id after a restore is younger than the receipt.
        return bool(app.channel.gate.actions.get(int(argument))["at"] <= message.date.timestamp() + 1)

    def _queue(self, inbox_id: int, message: telegram.Message) -> None:
        incoming = replace(read_incoming(self._app, message), unseen_attachment=has_unseen_media(message))
        if incoming.unseen_attachment or is_blank(incoming.text):
            # An album is many messages, and gets one answer.
            topic = f"attachment:{message.media_group_id or inbox_id}"
            notice = "That message is empty." if message.text else CANNOT_OPEN
            self._app.outbox.put(Message(notice, topic=topic), cooldown=timedelta(days=1))
        self._inbox.move(
            inbox_id, InboxState.DONE if is_blank(incoming.text) else InboxState.QUEUED, incoming
        )

    async def _set_aside(self, update: Update, _: object) -> None:
        self._dispatcher.answer(update.update_id, UNREADABLE)

    async def _report(self, update: object, context: ContextTypes.DEFAULT_TYPE) -> None:
        assert context.error
        try:
            self._dispatcher.fail(cast(Update, update).update_id, context.error)
        finally:
            raise ApplicationHandlerStop  # Later groups must not get what may be unscreened.


async def _acknowledge(query: telegram.CallbackQuery, taken: bool) -> None:
    # Telegram refuses this for a tap that waited through downtime.
    with suppress(TelegramError):
        await query.answer(None if taken else ANSWERED)


async def _read_text_file(document: telegram.Document) -> str:
    advice = "Send another, or /cancel."
    if (document.file_size or 0) > MAX_VALUE_CHARACTERS:
        raise DaywardError(f"That file is over {MAX_VALUE_CHARACTERS // 1000} kB. {advice}")
    with tempfile.TemporaryDirectory(prefix="dayward-") as folder:
        await download(document, path := Path(folder, "answer"))
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise DaywardError(f"That file is not UTF-8 text. {advice}") from None
