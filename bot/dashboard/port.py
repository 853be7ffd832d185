"""Holding the dashboard's port, and keeping the dashboard up on it."""

import asyncio
import importlib
import os
import socket
from datetime import timedelta
from typing import TYPE_CHECKING

from config import Settings
from services.core import Unavailable
from services.core.locks import Busy, file_lock

if TYPE_CHECKING:
    from bot.core import Core

PORT_OUTAGE = "dashboard port"
RETRY_SECONDS = 5


def listen(port: int) -> socket.socket:
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Unavailable(
            f"The dashboard cannot use port {port}: {os.strerror(error.errno or 0).lower()}. "
            "Free it, or change DASHBOARD_PORT."
        ) from None
    # Without this, a page's body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def is_served(settings: Settings) -> bool:
    """Whether it is our bot that listens there. A link must never lead to another program."""
    try:
        with file_lock(settings.lock_path("dashboard"), if_busy="served"):
            return False
    except Busy:
        return True


def check(settings: Settings, port: int) -> str:
    if is_served(settings):
        return f"it is served at 127.0.0.1:{port}; /dashboard sends a link"
    listen(port).close()
    return f"port {port} is free"


async def keep_serving(app: "Core", port: int, warm: asyncio.Event) -> None:
    """The port is taken at once, but the web server loads only when the bot is `warm`."""
    while True:
        try:
            listening = listen(port)
            break
        except Unavailable as error:
            app.outages.report(PORT_OUTAGE, str(error), tell_after=timedelta(0))
            await asyncio.sleep(RETRY_SECONDS)
    with listening, file_lock(app.settings.lock_path("dashboard")):
        app.outages.clear(PORT_OUTAGE)
        await warm.wait()
        server = await asyncio.to_thread(importlib.import_module, "bot.dashboard.server")
        await server.serve(app, listening)
