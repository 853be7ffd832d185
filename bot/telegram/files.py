"""Fetching the files that the owner sends."""

import asyncio
from pathlib import Path

import telegram
from telegram.error import BadRequest, TelegramError

from bot.telegram.client import pause_after
from services.core import DaywardError

ATTEMPTS = 6

type Attachment = (
    telegram.Voice | telegram.Audio | telegram.VideoNote | telegram.Document | telegram.PhotoSize
)


async def download(attachment: Attachment, path: Path) -> None:
    """The file appears whole or not at all."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            partial = await (await attachment.get_file()).download_to_drive(
                path.with_name(f"{path.name}.part")
            )
            partial.rename(path)
            return
        except TelegramError as error:
            if "too big" in error.message:
                advice = "Send it in parts or, on the Mac, use `dayward import` or `dayward transcribe`."
                raise DaywardError(f"Telegram gives bots only files up to 20 MB. {advice}") from None
            if isinstance(error, BadRequest) or attempt == ATTEMPTS:
                raise DaywardError("Telegram did not hand over the file.") from None
            await asyncio.sleep(pause_after(error, attempt))
