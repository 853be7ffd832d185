"""Shows a secret on Telegram for a minute, without it touching the database."""

import asyncio
from dataclasses import dataclass

import telegram
from telegram.error import TelegramError

from bot.core import Core
from bot.feature import TelegramPart
from bot.telegram.secrets import REVEAL_HEADING
from services.core import Database
from services.core.outbox import File, Message, Outbox
from services.core.tasks import spawn
from services.operations.secrets import Reveals

SHOWN_SECONDS = 60


def part(app: Core, reveals: Reveals) -> TelegramPart:
    return TelegramPart(
        workers=[lambda bot, chat: SecretSender(bot, chat, app.db, app.outbox).serve(reveals)]
    )


@dataclass
class SecretSender:
    """Only the ids of its messages are stored, so that they are deleted after a restart too."""

    bot: telegram.Bot
    chat: int
    db: Database
    outbox: Outbox

    async def serve(self, reveals: Reveals) -> None:
        for message_id in self._shown():
            spawn(self._delete(message_id))
        while True:
            spawn(self._show(await reveals.get()))

    async def _show(self, secret: File | tuple[str, str]) -> None:
        try:
            sent = await self._send(secret)
        except TelegramError:
            self.outbox.put(Message("⚠️ Sending the value failed. If it arrived anyway, delete it yourself."))
            return
        self.db.set_state("revealed", [*self._shown(), sent.message_id])
        await asyncio.sleep(SHOWN_SECONDS)
        await self._delete(sent.message_id)

    async def _send(self, secret: File | tuple[str, str]) -> telegram.Message:
        if isinstance(secret, File):
            return await self.bot.send_document(self.chat, secret.data, REVEAL_HEADING, filename=secret.name)
        name, value = secret
        lead = f"{REVEAL_HEADING}\n\n{name}\n"
        text = lead + value
        code = telegram.MessageEntity(telegram.MessageEntity.CODE, len(lead), len(value))
        entities = telegram.MessageEntity.adjust_message_entities_to_utf_16(text, [code])
        return await self.bot.send_message(self.chat, text, entities=entities)

    async def _delete(self, message_id: int) -> None:
        try:
            await self.bot.delete_message(self.chat, message_id)
        except TelegramError as error:
            if "not found" not in error.message:
                self.outbox.put(
                    Message("⚠️ I could not delete the secret I showed. Please delete it yourself.")
                )
        self.db.set_state("revealed", [shown for shown in self._shown() if shown != message_id])

    def _shown(self) -> list[int]:
        return list(self.db.get_state("revealed", []))
