"""Fetches the inbox's files and photos. An export is imported, and the rest is kept for the assistant."""

import asyncio
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import telegram

from bot.core import Core
from bot.feature import TelegramPart
from bot.telegram.content import file_in
from bot.telegram.files import FileWorker, download
from bot.telegram.updates import NEW, Where, on_message
from services.core import DaywardError, Trust, is_blank, literal
from services.core.errors import NotAnExport
from services.core.inbox import InboxState, Received
from services.core.outbox import Button, Message
from services.documents.reading import Content, read_content
from services.documents.store import Attachments
from services.importing.messages import import_message

EXPORT_SUFFIXES = (".csv", ".tsv", ".json", ".xml", ".zip", ".db")
"""Of such a file the owner is told why it was not imported. Prose and code only look like a table."""


def part(app: Core, attachments: Attachments) -> TelegramPart:
    opener = FileOpener(app, attachments)
    return TelegramPart(handlers=[on_message(NEW & Where(file_in), opener.hold)], workers=[opener.serve])


def _safe_name(sent: str) -> str:
    name = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", Path(sent).name).strip(" .")
    return name if len(name) <= 60 else f"{name[:48]}…{name[-11:]}"


class FileOpener(FileWorker):
    state, doing = InboxState.UNOPENED, "opening this file"

    def __init__(self, app: Core, attachments: Attachments) -> None:
        super().__init__(app)
        self._attachments = attachments

    async def work(self, received: Received, message: telegram.Message) -> None:
        with tempfile.TemporaryDirectory(prefix="dayward-") as folder:
            await self._open(received, message, Path(folder))

    async def _open(self, received: Received, message: telegram.Message, folder: Path) -> None:
        file = file_in(message)
        assert file
        sent_name = "photo.jpg" if message.photo else getattr(file, "file_name", None) or ""
        if re.search(r"(?i)\.env$|^\.env\b", sent_name):
            raise DaywardError(
                "That may hold secrets, so I have not opened it. /set_env_file takes such files."
            )
        await download(file, path := folder / (_safe_name(sent_name) or "file"))
        remark = ""
        if message.document and not received.message.foreign_source:
            try:
                done = await asyncio.to_thread(self.app.importer.receive, path)
                return self._finish(received, import_message(done))
            except NotAnExport:
                pass
            except DaywardError as error:
                if path.suffix.lower() in EXPORT_SUFFIXES:
                    remark = f"⚠️ Not imported. {literal(str(error))}"
        return await self._keep(received, path, remark)

    async def _keep(self, received: Received, path: Path, remark: str) -> None:
        app = self.app
        if not app.skills.is_on("documents"):
            return self.give_up(received, remark or "The documents skill is off, so I cannot open this.")
        try:
            content, unreadable = await read_content(path), ""
        except DaywardError as error:
            content, unreadable = Content(), literal(f"I cannot read {path.name}. {error}")
        content = await asyncio.to_thread(self._attachments.stage, path, content)
        with app.db.transaction(durable=True):
            attached = self._attachments.keep(path.name, content, received.sent_at)
            if unreadable:
                filing = Button("File it in the vault", "file_attachment", str(attached.ref))
                app.outbox.put(Message(remark or f"⚠️ {unreadable}", ((filing,),), Trust.FOREIGN))
            elif remark:
                app.outbox.put(Message(remark, trust=Trust.FOREIGN))
            state = InboxState.DONE if unreadable and is_blank(received.message.text) else InboxState.QUEUED
            self.inbox.move(received.id, state, replace(received.message, attachments=(attached,)))
        return None

    def give_up(self, received: Received, cause: str) -> None:
        self._finish(received, Message(cause, trust=Trust.FOREIGN))

    def _finish(self, received: Received, notice: Message) -> None:
        """Be done with the file. The words that came with it still reach the assistant."""
        state = InboxState.DONE if is_blank(received.message.text) else InboxState.QUEUED
        with self.app.db.transaction(durable=True):
            self.app.outbox.put(notice)
            self.inbox.move(received.id, state, replace(received.message, unseen_attachment=True))
