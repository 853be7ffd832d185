"""What the pages share."""

import sqlite3
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from bot.core import Core
from bot.dashboard.chat import CHANNEL, Chat
from bot.dashboard.view import View

if TYPE_CHECKING:
    from services.twin.drafts import ReplyDraft, ReplyDrafts


class Site:
    def __init__(self, app: Core, port: int) -> None:
        self.app, self.port = app, port
        self.chat, self.view = Chat(app), View(app.settings, app.clock)
        self.gates = {app.outbox.channel: app.channel.gate, CHANNEL: self.chat.channel.gate}
        self.closing = False

    def page(self, template: str, /, **values: Any) -> HTMLResponse:
        count = len(self.approvals()) + len(self.drafts())
        return HTMLResponse(self.view.render(template, page=template, waiting_count=count, **values))

    def notice(self, text: str, status: int = 200) -> HTMLResponse:
        """The answer to a button: one line of Markdown, which live.js shows above the page."""
        headers = {"HX-Reswap": "none", "Dayward-Notice": "yes"}
        return HTMLResponse(self.view.render("notice", text=text, failed=status != 200), status, headers)

    def approvals(self) -> list[sqlite3.Row]:
        return self.app.db.all(
            "SELECT * FROM actions WHERE state = 'waiting' AND channel IN (?, ?) AND expires_at > ?",
            *self.gates,
            self.app.clock.now().timestamp(),
        )

    def drafts(self) -> list["ReplyDraft"]:
        return self.twin().waiting() if self.app.settings.matrix_url else []

    def twin(self) -> "ReplyDrafts":
        from bot.features.twin.parts import TwinFeature

        return self.app.feature(TwinFeature).drafts


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(_site)]
