"""The terminal as a channel: it prints the outbox, and feeds typed lines to the inbox."""

import re
from itertools import chain
from pathlib import Path

from rich.console import Console
from rich.text import Text

from bot.core import Core
from bot.dispatch import ANSWERED
from bot.telegram.markdown import lay_out
from services.core.inbox import Received
from services.core.outbox import File, Message, MessageChange

STYLES = {"bold": "bold", "italic": "italic", "strikethrough": "strike", "blockquote": "dim"}
# A model may repeat foreign text, which must not be able to steer the terminal.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    def __init__(self, app: Core) -> None:
        self._app = app
        self._console = Console(soft_wrap=True)
        self._buttons: dict[str, str] = {}

    def print_outbox(self) -> None:
        while delivery := self._app.outbox.next_due():
            if delivery.revises is MessageChange.BUTTONS:
                self._app.outbox.mark_sent(delivery)
                continue
            page = lay_out(delivery.message.text)
            text = Text(CONTROLS.sub("\ufffd", page.text))
            for span in page.spans:
                style = f"link {span.style.url}" if span.style.url else STYLES.get(span.style.type, "cyan")
                text.stylize(style, span.start, span.end)
            if file := delivery.message.file:
                text.append(f"\nSaved: {self._keep(file)}", "dim")
            choices = []
            for label, code in chain.from_iterable(delivery.keyboard):
                self._buttons[key := f"/{len(self._buttons) + 1}"] = code
                choices.append(f"{key} {label}")
            if choices:
                text.append("\n" + "   ".join(choices), "cyan")
            self._console.print(text, end="\n\n")
            self._app.outbox.mark_sent(delivery)

    def _keep(self, file: File) -> Path:
        path = self._app.settings.dayward_home / "files" / file.name
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_bytes(file.data)
        return path

    async def catch_up(self) -> None:
        """Finish what an earlier chat left."""
        await self._app.recover()
        await self._work()

    async def hear(self, line: str) -> None:
        app = self._app
        with app.db.transaction(durable=True):
            app.channel.inbox.store(None, line.encode(errors="replace").decode(), app.clock.now())
        await self._work()

    async def _route(self, received: Received) -> None:
        channel = self._app.channel
        if not (code := self._buttons.get(received.payload)):
            channel.route_line(received, received.payload)
        elif not channel.dispatcher.press(received.id, code):
            channel.outbox.put(Message(ANSWERED))
        await channel.dispatcher.settled()

    async def _work(self) -> None:
        app = self._app
        await app.channel.route_next(self._route)
        while await app.channel.conversation.answer_next():
            pass
        self.print_outbox()
        await app.scheduler.run_wanted()
        self.print_outbox()
