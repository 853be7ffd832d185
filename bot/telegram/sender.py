"""Delivers the outbox part by part: paced, retried, and never silently repeated."""

import asyncio
import logging
import time

import httpx
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity
from telegram.constants import MessageLimit
from telegram.error import BadRequest, NetworkError, TelegramError

from bot.telegram.client import NO_PREVIEW, pause_after
from bot.telegram.splitting import Part, render
from services.outbox import Delivery, File, Message, Outbox

log = logging.getLogger(__name__)

BURST = 5
LONG_TEXT = 10_000
REPEAT_MARK = "↻ Sent again, as it may not have arrived:"


def _keyboard(message: Message) -> InlineKeyboardMarkup | None:
    rows = [
        [InlineKeyboardButton(label, callback_data=f"{action}:{argument}") for label, action, argument in row]
        for row in message.buttons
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


class Sender:
    def __init__(self, bot: Bot, owner_id: int, outbox: Outbox) -> None:
        self._bot, self._owner_id, self._outbox = bot, owner_id, outbox
        self._failures = 0
        self._backlog_until = 0.0

    def owner_wrote(self) -> None:
        """Answers are paced by the person who asks, so each of their messages allows a new burst."""
        self._backlog_until = 0.0

    async def send_next(self) -> bool:
        delivery = self._outbox.next_due()
        if not delivery:
            return False
        try:
            await self._deliver(delivery)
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
        parts: list[Part | File] = [delivery.message.file] if delivery.message.file else []
        parts += render(text) if len(text) < LONG_TEXT else await asyncio.to_thread(render, text)
        for position in range(delivery.parts_sent, len(parts)):
            *marks, part = _marked_as_repeat(parts[position]) if maybe_sent else [parts[position]]
            keyboard = _keyboard(delivery.message) if position == len(parts) - 1 else None
            await self._pace()
            self._outbox.mark_in_flight(delivery, True)
            try:
                for mark in marks:
                    await self._send(mark, None)
                message_id = await self._send(part, keyboard)
            except TelegramError as error:
                self._outbox.mark_in_flight(delivery, maybe_sent or _may_have_arrived(error))
                raise
            self._outbox.mark_part_sent(delivery, message_id)
            maybe_sent = False
        self._outbox.mark_sent(delivery)

    async def _send(self, part: Part | File, keyboard: InlineKeyboardMarkup | None) -> int:
        if isinstance(part, File):
            return await self._send_file(part, keyboard)
        try:
            sent = await self._bot.send_message(
                self._owner_id,
                part.text,
                entities=part.entities or None,
                reply_markup=keyboard,
                link_preview_options=NO_PREVIEW,
            )
        except BadRequest:
            if not part.entities:
                raise
            return await self._send(Part(part.text, ()), keyboard)
        return sent.message_id

    async def _send_file(self, file: File, keyboard: InlineKeyboardMarkup | None) -> int:
        send = self._bot.send_photo if file.name.endswith(".png") else self._bot.send_document
        try:
            sent = await send(
                self._owner_id, file.data, filename=file.name, reply_markup=keyboard, write_timeout=300
            )
        except TelegramError as error:
            if not isinstance(error, BadRequest) and "too large" not in error.message.lower():
                raise
            # The text that follows must not be parked along with its file.
            return await self._send(Part(f"⚠️ Telegram refused {file.name}: {error.message}", ()), keyboard)
        return sent.message_id

    async def _pace(self) -> None:
        """Telegram allows a short burst, and then about one message a second."""
        now = time.monotonic()
        self._backlog_until = max(self._backlog_until, now) + 1
        if (wait := self._backlog_until - now - BURST) > 0:
            await asyncio.sleep(wait)
