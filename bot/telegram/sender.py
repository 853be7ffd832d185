"""Delivers the outbox part by part: paced, retried, and never silently repeated."""

import asyncio
import logging
import time
from collections.abc import Sequence
from typing import Any

import httpx  # noqa: TID251 - the errors of python-telegram-bot's own client
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, Message, MessageEntity
from telegram.constants import MessageLimit
from telegram.error import BadRequest, NetworkError, TelegramError

from assistant.chat.conversation import REPLY_TOPIC
from bot.feature import FileSender, TelegramPart
from bot.telegram.client import pause_after
from bot.telegram.splitting import Part, render
from services.core import literal
from services.core.outbox import Delivery, File, MessageChange, Outbox, Urgency

log = logging.getLogger(__name__)

BURST = 5
SILENT_SECONDS = 10
"""After a message that rang. Its chart, receipts and reply should not each ring too."""
LONG_TEXT = 10_000
REPEAT_MARK = "↻ Sent again, as it may not have arrived:"


def _keyboard(delivery: Delivery) -> InlineKeyboardMarkup | None:
    rows = [
        [InlineKeyboardButton(label, callback_data=code) for label, code in row] for row in delivery.keyboard
    ]
    return InlineKeyboardMarkup(rows) if rows else None


def _marked_as_repeat(part: Part | File) -> list[Part | File]:
    if isinstance(part, File):
        return [Part(REPEAT_MARK, ()), part]
    text = f"{REPEAT_MARK}\n\n{part.text}"
    if len(text.encode("utf-16-le")) > 2 * MessageLimit.MAX_TEXT_LENGTH:
        return [Part(REPEAT_MARK, ()), part]
    return [Part(text, tuple(MessageEntity.shift_entities(f"{REPEAT_MARK}\n\n", part.entities)))]


def _may_have_arrived(error: TelegramError) -> bool:
    never_left = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
    cause = error.__cause__
    return (
        isinstance(error, NetworkError)
        and isinstance(cause, httpx.HTTPError)
        and not isinstance(cause, never_left)
    )


async def _upload(bot: Bot, chat: int, file: File, **options: Any) -> Message:
    send = bot.send_photo if file.name.endswith(".png") else bot.send_document
    return await send(chat, file.data, filename=file.name, **options)


class Sender:
    def __init__(self, bot: Bot, owner_id: int, outbox: Outbox, added: Sequence[TelegramPart]) -> None:
        self._bot, self._owner_id, self._outbox, self._added = bot, owner_id, outbox, added
        self._failures = 0
        self._backlog_until = self._silent_until = 0.0

    def owner_wrote(self) -> None:
        """Answers are paced by the person who asks, so each of their messages allows a new burst."""
        self._backlog_until = self._silent_until = 0.0

    async def send_next(self) -> bool:
        self._outbox.join_backlog()
        delivery = self._outbox.next_due()
        if not delivery:
            return False
        if self._add_buttons(delivery):
            return True
        try:
            await (self._revise(delivery) if delivery.revises else self._deliver(delivery))
            self._failures = 0
        except TelegramError as error:
            if isinstance(error, BadRequest):
                log.error("Telegram refused message %d, which is now parked: %s", delivery.id, error)
                self._outbox.park(delivery)
                return True
            if not self._failures:
                log.warning("Sending failed, and will be tried again: %s", error)
            self._failures += 1
            await asyncio.sleep(pause_after(error, self._failures))
        return True

    async def _deliver(self, delivery: Delivery) -> None:
        text, maybe_sent = delivery.message.text, delivery.maybe_sent
        file, stand_in = delivery.message.file, ""
        if file and self._special_sender(file):
            text, stand_in = "", text
        parts: list[Part | File] = [file] if file else []
        parts += render(text) if len(text) < LONG_TEXT else await asyncio.to_thread(render, text)
        if delivery.rows[0]["urgency"] == Urgency.FIRST:
            self._silent_until = 0.0
        for position in range(delivery.parts_sent, len(parts)):
            *marks, part = _marked_as_repeat(parts[position]) if maybe_sent else [parts[position]]
            keyboard = _keyboard(delivery) if position == len(parts) - 1 else None
            await self._pace()
            self._outbox.mark_in_flight(delivery, True)
            try:
                for mark in marks:
                    await self._send(mark, None)
                message_id = await self._send(part, keyboard, stand_in)
            except TelegramError as error:
                self._outbox.mark_in_flight(delivery, maybe_sent or _may_have_arrived(error))
                raise
            self._outbox.mark_part_sent(delivery, message_id)
            maybe_sent = False
            if not self._is_silent():
                self._silent_until = time.monotonic() + SILENT_SECONDS
        self._outbox.mark_sent(delivery)

    def _is_silent(self) -> bool:
        return time.monotonic() < self._silent_until

    async def _revise(self, delivery: Delivery) -> None:
        stored, bot, keyboard = delivery.rows[0], self._bot, _keyboard(delivery)
        place = self._owner_id, stored["last_message_id"]
        parts = render(delivery.message.text) if delivery.revises is MessageChange.TEXT else []
        in_place = len(parts) == 1 and stored["parts_sent"] == 1
        await self._pace()
        try:
            if in_place:
                text, entities = parts[0].text, parts[0].entities or None
                await bot.edit_message_text(text, *place, entities=entities, reply_markup=keyboard)
            else:
                await bot.edit_message_reply_markup(*place, reply_markup=None if parts else keyboard)
        except BadRequest as error:  # such as for a message that the owner has deleted
            in_place = in_place and "not modified" in error.message
        if parts and not in_place:
            self._outbox.send_again(delivery)
        else:
            self._outbox.mark_sent(delivery)

    def _add_buttons(self, delivery: Delivery) -> bool:
        """To replies and briefings that have none of their own."""
        message = delivery.message
        is_prose = (message.topic == REPLY_TOPIC or message.label) and not (message.buttons or message.file)
        if not is_prose or delivery.revises:
            return False
        row = tuple(
            button for each in self._added for button in each.prose_buttons(str(delivery.id), message)
        )
        if row:
            self._outbox.set_buttons(delivery.id, (row,))
        return bool(row)

    def _special_sender(self, file: File) -> FileSender | None:
        senders = (sender for each in self._added for sender in each.file_senders)
        return next((send for endings, send in senders if file.name.endswith(endings)), None)

    async def _send(
        self, part: Part | File, keyboard: InlineKeyboardMarkup | None, stand_in: str = ""
    ) -> int:
        if isinstance(part, File):
            return await self._send_file(part, keyboard, stand_in)
        try:
            sent = await self._bot.send_message(
                self._owner_id,
                part.text,
                entities=part.entities or None,
                reply_markup=keyboard,
                disable_notification=self._is_silent(),
            )
        except BadRequest:
            if not part.entities:
                raise
            return await self._send(Part(part.text, ()), keyboard)
        return sent.message_id

    async def _send_file(self, file: File, keyboard: InlineKeyboardMarkup | None, stand_in: str) -> int:
        send = self._special_sender(file) or _upload
        try:
            sent = await send(
                self._bot,
                self._owner_id,
                file,
                reply_markup=keyboard,
                disable_notification=self._is_silent(),
                write_timeout=300,
            )
        except TelegramError as error:
            if not isinstance(error, BadRequest) and "too large" not in error.message.lower():
                raise
            # The text that follows must not be parked along with its file.
            refusal = f"⚠️ Telegram refused {file.name}: {error.message}"
            return await self._send(render(f"{literal(refusal)}\n\n{stand_in}")[0], keyboard)
        return sent.message_id

    async def _pace(self) -> None:
        """Telegram allows a short burst, and then about one message a second."""
        now = time.monotonic()
        self._backlog_until = max(self._backlog_until, now) + 1
        if (wait := self._backlog_until - now - BURST) > 0:
            await asyncio.sleep(wait)
