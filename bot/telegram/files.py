"""Fetching the files that the owner sends, and importing those that are exports."""

import asyncio
import tempfile
from pathlib import Path

import telegram
from telegram.error import BadRequest, TelegramError

from bot.telegram.client import pause_after
from services.errors import DaywardError
from services.importing.importer import Importer
from services.markdown import literal

ATTEMPTS = 6

type Attachment = telegram.Voice | telegram.Audio | telegram.VideoNote | telegram.Document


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
                advice = "Use `dayward import` or `dayward transcribe` on the Mac for this one."
                raise DaywardError(f"Telegram gives bots only files up to 20 MB. {advice}") from None
            if isinstance(error, BadRequest) or attempt == ATTEMPTS:
                raise DaywardError("Telegram did not hand over the file.") from None
            await asyncio.sleep(pause_after(error, attempt))


async def import_document(document: telegram.Document, *, importer: Importer) -> str:
    name = Path(document.file_name or "").name.lstrip(".")[-60:] or "file"
    with tempfile.TemporaryDirectory(prefix="dayward-") as folder:
        await download(document, Path(folder, name))
        return literal(await asyncio.to_thread(importer.import_path, Path(folder, name), lambda stage: None))
