"""Fetches updates. Telegram learns that we have one only after it is on disk."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta

from telegram import Bot, Chat, Update
from telegram.error import Conflict, InvalidToken, TelegramError

from bot.telegram.client import TokenRefused, pause_after
from services.clock import Clock
from services.database import Database
from services.inbox import Inbox
from services.outages import Outages
from services.outbox import Urgency

log = logging.getLogger(__name__)

POLL_SECONDS = 20
STALL_SECONDS = 5
UPDATE_KINDS = (Update.MESSAGE, Update.EDITED_MESSAGE, Update.CALLBACK_QUERY)
SECOND_POLLER = (
    "Another program is reading this bot's messages, so I may miss some. "
    "Stop it, or revoke the token with @BotFather."
)


def is_from_owner(update: Update, owner_id: int) -> bool:
    user, chat = update.effective_user, update.effective_chat
    return bool(user and chat and user.id == owner_id and chat.id == owner_id and chat.type == Chat.PRIVATE)


class Poller:
    def __init__(
        self, bot: Bot, owner_id: int, db: Database, clock: Clock, inbox: Inbox, outages: Outages
    ) -> None:
        self._bot, self._owner_id = bot, owner_id
        self._db, self._clock, self._inbox, self._outages = db, clock, inbox, outages

    async def serve(self, stored: Callable[[], None]) -> None:
        offset, failures = None, 0
        while True:
            try:
                updates = await self._bot.get_updates(
                    offset, timeout=POLL_SECONDS, allowed_updates=UPDATE_KINDS, read_timeout=STALL_SECONDS
                )
                self.store(updates)
            except InvalidToken:
                raise TokenRefused from None
            except (TelegramError, sqlite3.Error) as error:
                failures += 1
                with suppress(TelegramError, sqlite3.Error):
                    await self._handle(error)
                await asyncio.sleep(pause_after(error, failures))
                continue
            # After an idle week the ids start again at random, and an old offset would skip the lower ones.
            offset, failures = updates[-1].update_id + 1 if updates else None, 0
            stored()

    def store(self, updates: Sequence[Update]) -> None:
        with self._db.transaction(durable=True):
            for update in updates:
                if not is_from_owner(update, self._owner_id):
                    log.info("Ignored an update from outside the owner's private chat")
                    continue
                message, tap = update.message or update.edited_message, update.callback_query
                key = f"telegram:{update.update_id}:{tap.id if tap else message and message.message_id}"
                self._inbox.store(key, update.to_json(), message.date if message else self._clock.now())
            self._outages.clear("telegram")
            if not updates:
                self._outages.clear("second poller")

    async def _handle(self, error: Exception) -> None:
        if isinstance(error, Conflict) and "webhook" in error.message.lower():
            await self._bot.delete_webhook()
        elif isinstance(error, Conflict):
            self._outages.report("second poller", SECOND_POLLER, timedelta(0), Urgency.ALWAYS)
        elif isinstance(error, TelegramError):
            self._outages.report("telegram", f"Telegram cannot be reached: {error}", tell_after=None)
        else:
            log.error("Updates stay with Telegram, as they cannot be stored: %s", error)
