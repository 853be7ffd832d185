"""The live preview of a reply. It is a courtesy: a frame that fails is dropped."""

import asyncio
import itertools
import time

from telegram import Bot
from telegram.constants import ChatAction
from telegram.error import RetryAfter, TelegramError

from bot.telegram.client import pause_after
from bot.telegram.splitting import render
from services.core.tasks import Wakeup, spawn

FIRST_FRAME_SECONDS = 0.1
FRAME_SECONDS = 1
"""Telegram allows 40 drafts and chat actions in 30 seconds."""
REFRESH_SECONDS = 4.5
TAIL_CHARACTERS = 3_500


class StreamedDrafts:
    def __init__(self, bot: Bot, owner_id: int) -> None:
        self._bot, self._owner_id = bot, owner_id
        self._ids = itertools.count(1)
        self._text = ""
        self._changed = Wakeup()
        self._task: asyncio.Task[None] | None = None
        self._next_frame_at = 0.0

    def show(self, text: str | None) -> None:
        """Blank text shows that the bot is typing, and None ends the preview."""
        if text is not None:
            self._text = text
            self._changed.notify()
            self._task = self._task or spawn(self._animate(next(self._ids)))
        elif self._task:
            self._task.cancel()
            self._task = None

    async def _animate(self, draft_id: int) -> None:
        await asyncio.sleep(FIRST_FRAME_SECONDS)
        while True:
            await self._changed.wait(REFRESH_SECONDS)
            await asyncio.sleep(self._next_frame_at - time.monotonic())
            self._next_frame_at = time.monotonic() + FRAME_SECONDS
            await self._frame(draft_id, self._text[-TAIL_CHARACTERS:])

    async def _frame(self, draft_id: int, text: str) -> None:
        try:
            if parts := render(text):
                await self._bot.send_message_draft(self._owner_id, draft_id, parts[-1].text)
            else:
                await self._bot.send_chat_action(self._owner_id, ChatAction.TYPING)
        except TelegramError as error:
            pause = pause_after(error, 0) if isinstance(error, RetryAfter) else REFRESH_SECONDS
            self._next_frame_at = time.monotonic() + pause
