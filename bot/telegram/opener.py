"""Fetches the inbox's files and photos. An export is imported, and the rest is kept for the assistant."""

import asyncio
import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from telegram import Bot

from bot.core import Core
from bot.features.documents import DocumentsFeature
from bot.telegram.content import file_in
from bot.telegram.files import download
from bot.telegram.router import read_update
from services.core import DaywardError, Trust, explain, is_blank, literal
from services.core.errors import NotAnExport
from services.core.inbox import InboxState, Received
from services.core.outbox import Button, Message
from services.core.tasks import Interrupted
from services.documents.reading import Content, read_content

MAX_ATTEMPTS = 3
EXPORT_SUFFIXES = (".csv", ".tsv", ".json", ".xml", ".zip", ".db")
"""Of such a file the owner is told why it was not imported. Prose and code only look like a table."""


def _safe_name(sent: str) -> str:
    name = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", Path(sent).name).strip(" .")
    return name if len(name) <= 60 else f"{name[:48]}…{name[-11:]}"


class FileOpener:
    def __init__(self, bot: Bot, app: Core, show: Callable[[str | None], None]) -> None:
        self._bot, self._app, self._show = bot, app, show

    async def open_next(self) -> bool:
        waiting = self._app.channel.inbox.waiting(InboxState.UNOPENED, limit=1)
        if not waiting:
            return False
        self._app.channel.inbox.count_attempt(waiting[0].id)
        self._show("")
        try:
            with tempfile.TemporaryDirectory(prefix="dayward-") as folder:
                await self._app.channel.foreground.run(self._open(waiting[0], Path(folder)))
        except Exception as error:
            cause = "Stopped." if isinstance(error, Interrupted) else f"⚠️ {literal(explain(error))}"
            self._pass_caption(waiting[0], cause)
        finally:
            self._show(None)
        return True

    async def _open(self, received: Received, folder: Path) -> None:
        if received.attempts >= MAX_ATTEMPTS:
            raise DaywardError("I was stopped several times while opening this file.")
        message = read_update(received, self._bot).message
        file = message and file_in(message)
        assert message and file
        sent_name = "photo.jpg" if message.photo else getattr(file, "file_name", None) or ""
        if re.search(r"(?i)\.env$|^\.env\b", sent_name):
            raise DaywardError(
                "That may hold secrets, so I have not opened it. /set_env_file takes such files."
            )
        await download(file, path := folder / (_safe_name(sent_name) or "file"))
        remark = ""
        if message.document and not received.message.foreign_source:
            try:
                report = await asyncio.to_thread(self._app.importer.import_path, path, asked=False)
                return self._pass_caption(received, literal(report))
            except NotAnExport:
                pass
            except DaywardError as error:
                if path.suffix.lower() in EXPORT_SUFFIXES:
                    remark = f"⚠️ Not imported. {literal(str(error))}"
        return await self._keep(received, path, remark)

    async def _keep(self, received: Received, path: Path, remark: str) -> None:
        app = self._app
        if not app.skills.is_on("documents"):
            return self._pass_caption(
                received, remark or "The documents skill is off, so I cannot open this."
            )
        try:
            content, unreadable = await read_content(path), ""
        except DaywardError as error:
            content, unreadable = Content(), literal(f"I cannot read {path.name}. {error}")
        content = await asyncio.to_thread(app.feature(DocumentsFeature).attachments.stage, path, content)
        with app.db.transaction(durable=True):
            attached = app.feature(DocumentsFeature).attachments.keep(path.name, content, received.sent_at)
            if unreadable:
                filing = Button("File it in the vault", "file_attachment", str(attached.ref))
                app.outbox.put(Message(remark or f"⚠️ {unreadable}", ((filing,),), Trust.FOREIGN))
            elif remark:
                app.outbox.put(Message(remark, trust=Trust.FOREIGN))
            state = InboxState.DONE if unreadable and is_blank(received.message.text) else InboxState.QUEUED
            app.channel.inbox.move(received.id, state, replace(received.message, attachments=(attached,)))
        return None

    def _pass_caption(self, received: Received, notice: str) -> None:
        """Be done with the file. The words that came with it still reach the assistant."""
        state = InboxState.DONE if is_blank(received.message.text) else InboxState.QUEUED
        with self._app.db.transaction(durable=True):
            self._app.outbox.put(Message(notice, trust=Trust.FOREIGN))
            self._app.channel.inbox.move(
                received.id, state, replace(received.message, unseen_attachment=True)
            )
