"""Sending stickers, and offering and fetching the pack of one that the owner sent."""

import asyncio
import re
from pathlib import Path
from typing import Any

import telegram
from telegram.error import BadRequest, TelegramError

from bot.core import Core
from bot.feature import TelegramPart
from bot.telegram.client import make_bot
from bot.telegram.updates import NEW, Where, on_message
from config import Settings
from services.core import DaywardError, Unavailable
from services.core.outbox import Button, File, Message
from services.stickers.packs import FILE_NAME, Pack, Sticker, Stickers, mood_words

AT_ONCE = 4


def part(app: Core, stickers: Stickers) -> TelegramPart:
    def is_unknown(message: telegram.Message) -> bool:
        pack = message.sticker and message.sticker.set_name
        return bool(pack and app.skills.is_on("stickers") and not stickers.has(pack))

    def offer(inbox_id: int, _: telegram.Message) -> None:
        add = Button("Add the pack", "add_stickers", str(inbox_id))
        app.channel.dispatcher.answer(inbox_id, Message("I do not have this sticker's pack.", ((add,),)))

    # Dayward 0.1 stored one as "a.sticker".
    senders = [((FILE_NAME, ".sticker"), _send)]
    return TelegramPart(handlers=[on_message(NEW & Where(is_unknown), offer)], file_senders=senders)


async def _send(bot: telegram.Bot, chat: int, file: File, **options: Any) -> telegram.Message:
    return await bot.send_sticker(chat, file.data.decode(), **options)


async def fetch_pack(name: str, settings: Settings, stickers: Stickers) -> Pack:
    """`name` may be the pack's link."""
    name = name.strip().rstrip("/").rpartition("/")[2]
    if not re.fullmatch(r"\w{1,64}", name, re.ASCII):
        raise DaywardError("Send me one of the pack's stickers, or /stickers and the pack's link.")
    bot, few = make_bot(settings), asyncio.Semaphore(AT_ONCE)

    async def described(sticker: telegram.Sticker, image: Path) -> Sticker:
        emoji, has_image = sticker.emoji or "", False
        if sticker.thumbnail:
            async with few:
                try:
                    await (await sticker.thumbnail.get_file()).download_to_drive(image)
                    has_image = True
                except TelegramError:
                    pass  # It can be matched and sent without its picture.
        keywords = mood_words(emoji)
        return Sticker(file_id=sticker.file_id, emoji=emoji, keywords=keywords, image=image.name * has_image)

    try:
        found = await bot.get_sticker_set(name)
        if stickers.has(found.name):
            raise DaywardError("I have that pack already.")
        (previews := stickers.previews(found.name)).mkdir(parents=True, exist_ok=True)
        each = (described(sticker, previews / f"{n}.webp") for n, sticker in enumerate(found.stickers, 1))
        pack = Pack(pack=found.name, title=found.title, stickers=await asyncio.gather(*each))
    except BadRequest:
        raise DaywardError(f"Telegram has no sticker pack named {name}.") from None
    except TelegramError:
        raise Unavailable("Telegram did not hand over the pack. Try again.") from None
    finally:
        await bot.request.shutdown()
    await asyncio.to_thread(stickers.save, found.name, pack)
    return pack
