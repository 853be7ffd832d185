"""The dashboard as a channel: its own inbox and outbox, and the same assistant."""

import json
import sqlite3
from functools import partial

from bot.channel import Channel
from bot.core import Core
from bot.dispatch import COMMAND, SECRET_WITHIN
from services.core import DaywardError, is_blank
from services.core.inbox import Received

CHANNEL = "dashboard"
COMMANDS = ("new", "retry", "cancel")
"""Only these, as other commands can show settings, logs and private notes."""
MAX_MESSAGE_CHARACTERS = 50_000
KEPT_MESSAGES = 60


class Chat:
    def __init__(self, app: Core) -> None:
        self.channel, self._db, self._clock = Channel(app, CHANNEL), app.db, app.clock
        self.growing_reply: str | None = None
        self.revisions = 0

    async def serve(self) -> None:
        await self.channel.recover()
        await self.channel.serve(partial(self.channel.route_next, self._route), self._deliver, self._show)

    def say(self, key: str, text: str) -> None:
        """Stored before it is acknowledged. The same key again is a second delivery."""
        text, dispatcher = text.replace("\r\n", "\n").strip(), self.channel.dispatcher
        if is_blank(text):
            raise DaywardError("Write something first.")
        if len(text) > MAX_MESSAGE_CHARACTERS:
            raise DaywardError(f"A message may have {MAX_MESSAGE_CHARACTERS:,} characters. Send it in parts.")
        name = match[1].lower() if (match := COMMAND.fullmatch(text)) else ""
        if dispatcher.holds_secret(text) or (name in dispatcher.commands and name not in COMMANDS):
            raise DaywardError(f"Send that command in Telegram. Here there are /{', /'.join(COMMANDS)}.")
        if dispatcher.holds_secret_anywhere(text):
            raise DaywardError(SECRET_WITHIN)
        with self._db.transaction(durable=True):
            if self._store(f"{CHANNEL}:{key}", text):
                self._add(True, text)

    def press(self, code: str) -> None:
        with self._db.transaction(durable=True):
            self._store(None, [code])

    def messages(self) -> list[sqlite3.Row]:
        return self._db.all("SELECT id, at, from_owner, text, buttons, file_name FROM dashboard_chat")

    def file(self, message_id: int) -> sqlite3.Row | None:
        return self._db.one(
            "SELECT file_name, file FROM dashboard_chat WHERE id = ? AND file NOT NULL", message_id
        )

    def _show(self, reply: str | None) -> None:
        self.growing_reply = reply

    def _store(self, key: str | None, payload: str | list[object]) -> int | None:
        return self.channel.inbox.store(key, json.dumps(payload), self._clock.now())

    async def _route(self, received: Received) -> None:
        if isinstance(sent := json.loads(received.payload), list):
            self.channel.dispatcher.press(received.id, sent[-1])
        else:
            self.channel.route_line(received, sent)

    async def _deliver(self) -> bool:
        if not (delivery := self.channel.outbox.next_due()):
            return False
        message = delivery.message
        buttons = json.dumps([button for row in delivery.keyboard for button in row])
        with self._db.transaction():
            if delivery.revises:
                query = "UPDATE dashboard_chat SET text = ?, buttons = ? WHERE delivery = ?"
                self.revisions += self._db.execute(query, message.text, buttons, delivery.id).rowcount
            else:
                self._add(False, message.text, buttons, delivery.id, *message.file or ())
            self.channel.outbox.mark_sent(delivery)
        return True

    def _add(
        self,
        from_owner: bool,
        text: str,
        buttons: str = "[]",
        delivery: int | None = None,
        name: str | None = None,
        data: bytes | None = None,
    ) -> None:
        added = self._db.value(
            "INSERT INTO dashboard_chat VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            *(self._clock.now().timestamp(), from_owner, text, buttons, name, data, delivery),
        )
        self._db.execute("DELETE FROM dashboard_chat WHERE id <= ?", added - KEPT_MESSAGES)
