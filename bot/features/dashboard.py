"""The dashboard's port and links. bot.dashboard is imported only if DASHBOARD_PORT is set."""

import asyncio
import importlib
import os
import socket
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from services.core import DaywardError, Unavailable
from services.core.http import http_client, reaching
from services.core.locks import file_lock, is_locked
from services.core.outbox import Button, Message
from services.core.scheduler import Daemon

if TYPE_CHECKING:
    from bot.dashboard.keys import Keys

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


@dataclass
class Dashboard:
    core: Core
    port: int
    keys: "Keys"

    def is_served(self) -> bool:
        """Whether it is our bot that listens there. A link must never lead to another program."""
        return is_locked(self.core.settings.lock_path("dashboard"))

    def check(self) -> str:
        if self.is_served():
            return f"it is served at 127.0.0.1:{self.port}; /dashboard sends a link"
        listen(self.port).close()
        return f"port {self.port} is free"

    async def try_request(self) -> str:
        if self.is_served():
            with reaching("The dashboard"):
                async with http_client(None, trust_env=False) as client:
                    status = (await client.get(f"http://127.0.0.1:{self.port}/")).status_code
            if status != 401:
                raise Unavailable(
                    f"The dashboard answers a browser that is not signed in with HTTP {status}."
                )
        return self.check()

    async def keep_serving(self) -> None:
        """The port is taken at once, but the web server loads only when the bot is warm."""
        core = self.core
        while True:
            try:
                listening = listen(self.port)
                break
            except Unavailable as error:
                core.outages.report(PORT_OUTAGE, str(error), tell_after=timedelta(0))
                await asyncio.sleep(RETRY_SECONDS)
        with listening, file_lock(core.settings.lock_path("dashboard")):
            core.outages.clear(PORT_OUTAGE)
            await core.warm.wait()
            server = await asyncio.to_thread(importlib.import_module, "bot.dashboard.server")
            await server.serve(core, listening)

    def send_link(self, _: Invocation) -> Message:
        if not self.is_served():
            listen(self.port).close()
            raise DaywardError("The dashboard is not running yet. It starts with the bot.")
        advice = "It works once, within 10 minutes, in a browser on the machine that I run on."
        sign_out = Button("Sign out everywhere", "dashboard_out")
        return Message(f"{self.keys.new_link(self.port)}\n\n{advice}", ((sign_out,),))

    def sign_out(self, _: Invocation) -> str:
        self.keys.revoke_all()
        return "Every browser is signed out of the dashboard."


def setup(core: Core) -> Feature:
    async def clear_outage() -> None:
        core.outages.clear(PORT_OUTAGE)

    if not (port := core.settings.dashboard_port):
        return Feature(recovery=[clear_outage], absent_commands=["dashboard"])
    from bot.dashboard.keys import Keys

    dashboard = Dashboard(core, port, Keys(core.db, core.clock))
    return Feature(
        purpose=Purpose.FINDINGS,
        commands=[
            Command("dashboard", "Get a link to the dashboard", dashboard.send_link),
            Tap("dashboard_out", dashboard.sign_out),
        ],
        jobs=[Daemon("Dashboard", dashboard.keep_serving, early=True)],
        checks=[Check("Dashboard", in_thread(dashboard.check), live=dashboard.try_request)],
    )
