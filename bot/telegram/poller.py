"""Fetches updates. Telegram learns that we have one only after it is on disk."""

import asyncio
import json
import logging
import sqlite3
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from telegram import Bot, Chat, Update
from telegram.error import Conflict, EndPointNotFound, InvalidToken, TelegramError

from bot.telegram.client import TokenRefused, pause_after
from services.core import Clock, Database, instant
from services.core.inbox import Inbox
from services.core.outages import Outages
from services.core.outbox import Urgency

log = logging.getLogger(__name__)

POLL_SECONDS = 20
STALL_SECONDS = 5
UPDATE_KINDS = (Update.MESSAGE, Update.EDITED_MESSAGE, Update.CALLBACK_QUERY)
SECOND_POLLER = (
    "Another program is reading this bot's messages, so I may miss some. "
    "Stop it, or revoke the token with @BotFather."
)


type RawUpdate = dict[str, Any]


async def fetch_updates(bot: Bot, offset: int | None, seconds: int = POLL_SECONDS) -> list[RawUpdate]:
    """Raw JSON, as `get_updates` drops the whole batch if it cannot parse one update."""
    warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")
    asked = {"offset": offset, "timeout": seconds, "allowed_updates": UPDATE_KINDS}
    try:
        return list(await bot.do_api_request("getUpdates", asked, read_timeout=seconds + STALL_SECONDS))
    except (InvalidToken, EndPointNotFound):
        raise TokenRefused from None


def is_from_owner(update: RawUpdate, owner_id: int) -> bool:
    match update.get("message") or update.get("edited_message") or update.get("callback_query"):
        case {"from": {"id": user}, "chat": {"id": chat, "type": Chat.PRIVATE}} | {
            "from": {"id": user},
            "message": {"chat": {"id": chat, "type": Chat.PRIVATE}},
        }:
            return bool(user == chat == owner_id)
    return False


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
                updates = await fetch_updates(self._bot, offset)
                self.store(updates)
            except (TelegramError, sqlite3.Error) as error:
                failures += 1
                with suppress(TelegramError, sqlite3.Error):
                    await self._handle(error)
                await asyncio.sleep(pause_after(error, failures))
                continue
            # After an idle week the ids start again at random, and an old offset would skip the lower ones.
            offset, failures = updates[-1]["update_id"] + 1 if updates else None, 0
            stored()

    def store(self, updates: Sequence[RawUpdate]) -> None:
        with self._db.transaction(durable=True):
            for update in updates:
                if not is_from_owner(update, self._owner_id):
                    log.info("Ignored an update from outside the owner's private chat")
                    continue
                message = update.get("message") or update.get("edited_message") or {}
                number = update.get("callback_query", {}).get("id") or message.get("message_id")
                date = message.get("edit_date") or message.get("date")
                sent_at = instant(date) if isinstance(date, int) and 0 < date < 2**33 else self._clock.now()
                self._inbox.store(f"telegram:{update['update_id']}:{number}", json.dumps(update), sent_at)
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
