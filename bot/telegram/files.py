"""Fetching the files that the owner sends."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from pathlib import Path

import telegram
from telegram.error import BadRequest, TelegramError

from bot.core import Core
from bot.telegram.client import pause_after
from bot.telegram.content import Attachment
from bot.telegram.drafts import StreamedDrafts
from bot.telegram.incoming import read_incoming
from bot.telegram.updates import message_of, read_update
from services.core import DaywardError, explain, literal
from services.core.inbox import InboxState, Received
from services.core.tasks import Interrupted

ATTEMPTS = 6
MAX_STARTS = 3


class FileWorker(ABC):
    """Works through the messages that wait in one state for their file, in sight of /cancel."""

    state: InboxState
    doing: str

    def __init__(self, app: Core) -> None:
        self.app, self.inbox = app, app.channel.inbox

    @abstractmethod
    async def work(self, received: Received, message: telegram.Message) -> None: ...

    @abstractmethod
    def give_up(self, received: Received, cause: str) -> None: ...

    def hold(self, inbox_id: int, message: telegram.Message) -> None:
        self.inbox.move(inbox_id, self.state, read_incoming(self.app, message))

    async def serve(self, bot: telegram.Bot, owner_id: int) -> None:
        await self.inbox.wakeups[self.state].serve(
            partial(self.work_next, bot, StreamedDrafts(bot, owner_id).show)
        )

    async def work_next(self, bot: telegram.Bot, show: Callable[[str | None], None]) -> bool:
        for received in self.inbox.waiting(self.state, limit=1):
            self.inbox.count_attempt(received.id)
            show("")
            try:
                if received.attempts >= MAX_STARTS:
                    raise DaywardError(f"I was stopped several times while {self.doing}.")
                message = message_of(read_update(received, bot))
                await self.app.channel.foreground.run(self.work(received, message))
            except Interrupted:
                self.give_up(received, "Stopped.")
            except Exception as error:
                self.give_up(received, f"⚠️ {literal(explain(error))}")
            finally:
                show(None)
            return True
        return False


async def download(attachment: Attachment, path: Path) -> None:
    """The file appears whole or not at all."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            file = await attachment.get_file()
            (await file.download_to_drive(path.with_name(f"{path.name}.part"))).rename(path)
            return
        except TelegramError as error:
            if "too big" in error.message:
                advice = "Send it in parts or, on the Mac, use `dayward import` or `dayward transcribe`."
                raise DaywardError(f"Telegram gives bots only files up to 20 MB. {advice}") from None
            if isinstance(error, BadRequest) or attempt == ATTEMPTS:
                raise DaywardError("Telegram did not hand over the file.") from None
            await asyncio.sleep(pause_after(error, attempt))
