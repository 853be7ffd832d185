"""What every request passes first: Host, Origin, size and session."""

from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.dashboard.keys import Keys

MAX_BODY_BYTES = 1_000_000
OPEN_PATHS = ("/login", "/static/style.css", "/static/icon.svg")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def cookie_name(port: int) -> str:
    """Browsers keep cookies by host alone, and the demo may run beside the bot."""
    return f"dayward_{port}"


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys, port: int, locked_out: Callable[[], Response]) -> None:
        self._app, self._keys, self._port, self._locked_out = app, keys, port, locked_out
        self._hosts = {host if port == 80 else f"{host}:{port}" for host in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=message).update(HEADERS | {"Cache-Control": caching})
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers, reads = request.headers, request.method in ("GET", "HEAD")
        if (host := headers.get("host")) not in self._hosts:
            return PlainTextResponse(f"Open the dashboard at 127.0.0.1:{self._port}.", 400)
        request.state.session = session = request.cookies.get(cookie_name(self._port), "")
        if request.scope["path"] not in OPEN_PATHS and not self._keys.admits(session):
            return self._locked_out()
        # Browsers name the origin of every request that can change something.
        if headers.get("origin") != f"http://{host}" and not (reads and "origin" not in headers):
            return PlainTextResponse("That request did not come from the dashboard.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return PlainTextResponse("That is too long. Send it in parts.", 413)
        return None
