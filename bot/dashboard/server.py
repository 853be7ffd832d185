"""The web server, in the bot's own event loop."""

import asyncio
import socket
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from bot.core import Core
from bot.dashboard.guard import Guard, cookie_name
from bot.dashboard.keys import SESSION_LIFETIME
from bot.dashboard.pages import chat, feed, live, waiting
from bot.dashboard.site import Here, Site
from bot.dashboard_part import DashboardPart
from services.core import DaywardError, explain, literal

LINKS = {
    "today": "M4 17h16M7 17a5 5 0 0 1 10 0M12 6v2M5 10l1.5 1.5M19 10l-1.5 1.5M8 21h8",
    "waiting": "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2h4l1-2h5",
    "chat": "M4 5h16v11H10l-4 4v-4H4z",
}

routes = APIRouter()


def _locked_out(site: Site, reason: str = "This browser is not signed in.") -> Response:
    return HTMLResponse(site.view.render("locked", reason=reason), 401, {"HX-Refresh": "true"})


@routes.get("/login")
def log_in(site: Here, request: Request, token: str = "") -> Response:
    response = RedirectResponse("/", 303)
    if session := site.keys.redeem(token):
        seconds = int(SESSION_LIFETIME.total_seconds())
        # Lax, as the link is opened from another site. The Origin check guards whatever acts.
        response.set_cookie(cookie_name(site.port), session, seconds, httponly=True, samesite="lax")
    elif not site.keys.admits(request.state.session):
        return _locked_out(site, "That link has been used, or has expired.")
    return response


@routes.post("/logout")
def log_out(site: Here, request: Request) -> Response:
    site.keys.revoke(request.state.session)
    return RedirectResponse("/", 303)


def _web_app(site: Site) -> Guard:
    def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, line = error.status_code, f"{error.detail}."
        elif isinstance(error, RequestValidationError | OverflowError):
            status, line = 400, "That address or form is not one of the dashboard's."
        else:
            status, line = 400 if isinstance(error, DaywardError) else 500, explain(error)
        if "hx-request" in request.headers:
            return site.notice(literal(line), status)
        response = site.page("fault", line=line)
        response.status_code = status
        return response

    web = FastAPI(openapi_url=None)
    web.state.site = site
    for kind in (HTTPException, RequestValidationError, OverflowError, DaywardError, Exception):
        web.add_exception_handler(kind, refuse)
    for part in site.parts:
        for router in part.routers:
            web.include_router(router)
    for address, folder in site.static_folders.items():
        web.mount(address, StaticFiles(directory=folder))
    web.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    return Guard(web, site.keys, site.port, lambda: _locked_out(site))


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # The bot handles signals.


async def serve(app: Core, listening: socket.socket) -> None:
    routers = [routes, feed.routes, live.routes, waiting.routes, chat.routes]
    own = DashboardPart(Path(__file__).parent / "templates", routers, LINKS, cards=[waiting.approvals(app)])
    added = await asyncio.to_thread(
        lambda: [feature.dashboard() for feature in app.features if feature.dashboard]
    )
    site = Site(app, listening.getsockname()[1], [own, *added])
    config = uvicorn.Config(
        await asyncio.to_thread(_web_app, site),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,  # It would record the sign-in links.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    await asyncio.to_thread(config.load)
    server, chatting = _Server(config), asyncio.create_task(site.chat.serve())
    try:
        await asyncio.gather(server.serve([listening]), chatting)
    finally:
        chatting.cancel()
        site.closing = server.should_exit = True
        if server.started:
            await server.shutdown()
