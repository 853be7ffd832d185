"""Secrets that cross Telegram without touching the database."""

import asyncio
import tempfile
from pathlib import Path

import telegram
from telegram.error import TelegramError

from bot.telegram.client import NO_PREVIEW
from bot.telegram.files import download
from services.core import Database, DaywardError
from services.core.outbox import File, Message, Outbox
from services.core.tasks import spawn
from services.operations.env_file import MAX_VALUE_CHARACTERS
from services.operations.secrets import Reveals

SHOWN_SECONDS = 60
HEADING = "🔑 I delete this in a minute."


def is_reveal(message: object) -> bool:
    """Whether it shows secrets. One can come back, forwarded or inside the update for a reply."""
    if not isinstance(message, telegram.Message):
        return False
    return (message.text or message.caption or "").startswith(HEADING)


async def read_text_file(document: telegram.Document) -> str:
    advice = "Send another, or /cancel."
    if (document.file_size or 0) > MAX_VALUE_CHARACTERS:
        raise DaywardError(f"That file is over {MAX_VALUE_CHARACTERS // 1000} kB. {advice}")
    with tempfile.TemporaryDirectory(prefix="dayward-") as folder:
        await download(document, path := Path(folder, "answer"))
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise DaywardError(f"That file is not UTF-8 text. {advice}") from None


class SecretSender:
    """Only the ids of its messages are stored, so that they are deleted after a restart too."""

    def __init__(
        self, bot: telegram.Bot, owner_id: int, db: Database, outbox: Outbox, reveals: Reveals
    ) -> None:
        self._bot, self._owner_id = bot, owner_id
        self._db, self._outbox, self._reveals = db, outbox, reveals

    async def serve(self) -> None:
        for message_id in self._shown():
            spawn(self._delete(message_id))
        while True:
            spawn(self._show(await self._reveals.get()))

    async def _show(self, secret: File | tuple[str, str]) -> None:
        try:
            sent = await self._send(secret)
        except TelegramError:
            self._outbox.put(Message("⚠️ Sending the value failed. If it arrived anyway, delete it yourself."))
            return
        self._db.set_state("revealed", [*self._shown(), sent.message_id])
        await asyncio.sleep(SHOWN_SECONDS)
        await self._delete(sent.message_id)

    async def _send(self, secret: File | tuple[str, str]) -> telegram.Message:
        if isinstance(secret, File):
            return await self._bot.send_document(self._owner_id, secret.data, HEADING, filename=secret.name)
        name, value = secret
        lead = f"{HEADING}\n\n{name}\n"
        text = lead + value
        code = telegram.MessageEntity(telegram.MessageEntity.CODE, len(lead), len(value))
        entities = telegram.MessageEntity.adjust_message_entities_to_utf_16(text, [code])
        return await self._bot.send_message(
            self._owner_id, text, entities=entities, link_preview_options=NO_PREVIEW
        )

    async def _delete(self, message_id: int) -> None:
        try:
            await self._bot.delete_message(self._owner_id, message_id)
        except TelegramError as error:
            if "not found" not in error.message:
                self._outbox.put(
                    Message("⚠️ I could not delete the secret I showed. Please delete it yourself.")
                )
        self._db.set_state("revealed", [shown for shown in self._shown() if shown != message_id])

    def _shown(self) -> list[int]:
        return list(self._db.get_state("revealed", []))
