"""What the pages share."""

import zlib
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup
from starlette.types import Receive, Scope, Send

from bot.core import Core
from bot.dashboard.chat import Chat
from bot.dashboard.keys import Keys
from bot.dashboard.view import View
from bot.dashboard_part import DashboardPart


class TaggedPage(HTMLResponse):
    """An open page asks for itself every few seconds, and is sent again only if it has changed."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.headers["ETag"] = tag = f'"{zlib.crc32(self.body):x}"'
        if Request(scope).headers.get("If-None-Match") == tag:
            await Response(status_code=304)(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


class Site:
    def __init__(self, app: Core, port: int, parts: list[DashboardPart]) -> None:
        self.app, self.port, self.parts = app, port, parts
        self.chat, self.keys = Chat(app), Keys(app.db, app.clock)
        self.view = View(app.settings, app.clock, [part.templates for part in parts])
        self.card_kinds = {kind.name: kind for part in parts for kind in part.cards}
        self.static_folders = {f"/static/{it.static.parent.name}": it.static for it in parts if it.static}
        self._static_files = [
            f"{address}/{file.name}"
            for address, folder in self.static_folders.items()
            for file in sorted(folder.iterdir())
        ]
        self.closing = False

    def page(self, name: str, /, **values: Any) -> HTMLResponse:
        self.app.renewal.note_use()
        inserts = [insert for part in self.parts for insert in part.inserts if insert.page == name]
        values |= {
            "page": name,
            "links": [link for part in self.parts for link in part.links.items()],
            "static_files": self._static_files,
            "waiting_count": len(self.waiting()),
            "inserts": Markup("".join(self.view.render(it.template, **it.values()) for it in inserts)),
        }
        return TaggedPage(self.view.render(name, **values))

    def notice(self, text: str, status: int = 200) -> HTMLResponse:
        """The answer to a button: one line of Markdown, which live.js shows above the page."""
        headers = {"HX-Reswap": "none", "Dayward-Notice": "yes"}
        return HTMLResponse(self.view.render("notice", text=text, failed=status != 200), status, headers)

    def waiting(self) -> list[str]:
        """The names of the cards that wait."""
        return [f"{kind.name}-{ref}" for kind in self.card_kinds.values() for ref in kind.waiting()]


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(_site)]
