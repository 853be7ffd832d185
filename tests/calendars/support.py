import asyncio
import re
import socket
import subprocess
import sys
import time
from datetime import date, timedelta

import httpx
from aiohttp import web

from services.core import Period
from tests.support.fake_model import Reply
from tests.support.loopback import LoopbackServer


def event(title, *lines, uid=None):
    body = [f"UID:{uid or title.replace(' ', '-')}", "DTSTAMP:20270101T000000Z", f"SUMMARY:{title}", *lines]
    return "\r\n".join(["BEGIN:VEVENT", *body, "END:VEVENT"])


def ics(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", *parts, "END:VCALENDAR", ""])


def warsaw(start, end):
    return f"DTSTART;TZID=Europe/Warsaw:{start}00\r\nDTEND;TZID=Europe/Warsaw:{start[:9]}{end}00"


def use(owner, *parts, **settings):
    path = owner.vault.parent / "work.ics"
    path.write_text(ics(*parts), newline="")
    owner.restart(CALENDARS=str(path), **settings)
    return path


def period(first, last=None):
    return Period(date.fromisoformat(first), date.fromisoformat(last or first))


async def agenda(owner, first, last=None):
    return await owner.app.calendars.agenda(period(first, last), timedelta(0), patient=True)


def brief(found):
    return [f"{each.start:%m-%d %H:%M} {each.title}" for each in found.events]


async def call(owner, model, tool, foreign_source=None, **arguments):
    """The messages that the owner gets when the model makes this call."""
    model.script(
        Reply(calls=[("search_tools", {"query": tool})]), Reply(calls=[(tool, arguments)]), Reply("OK.")
    )
    return await owner.say("Please see to my calendar.", foreign_source=foreign_source)


def with_button(messages, label):
    [message] = [each for each in messages if any(b.label == label for row in each.buttons for b in row)]
    return message


class Feed(LoopbackServer):
    text, status, delay, requests = "", 200, 0, 0

    async def handle(self, request):
        self.requests += 1
        await asyncio.sleep(self.delay)
        if not re.match(r"Mozilla/5.0 \(.+\).* Chrome/\d+", request.headers["User-Agent"]):
            return web.Response(status=500)  # as Office 365 does
        return web.Response(text=self.text, status=self.status)


class Radicale:
    PASSWORD = "app-specific-1234"

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            host = f"127.0.0.1:{free.getsockname()[1]}"
        users = folder / "users"
        users.write_text("".join(f"user{number}:{self.PASSWORD}\n" for number in range(50)))
        options = ["--config", "", "--server-hosts", host, "--storage-filesystem-folder", folder / "store"]
        options += ["--auth-type", "htpasswd", "--auth-htpasswd-filename", users, "--auth-delay", "0"]
        options += ["--auth-htpasswd-encryption", "plain"]
        self.url, self.accounts = f"http://{host}/", 0
        self.process = subprocess.Popen(
            [sys.executable, "-m", "radicale", *options], stderr=subprocess.DEVNULL
        )

    def wait(self):
        for _ in range(600):
            try:
                return httpx.get(self.url)
            except httpx.TransportError:
                time.sleep(0.1)
        raise AssertionError("Radicale did not start")

    def account(self):
        """A client for a new user's one calendar, and the settings that reach it."""
        self.accounts += 1
        user = f"user{self.accounts}"
        client = httpx.Client(base_url=f"{self.url}{user}/home/", auth=(user, self.PASSWORD))
        client.request("MKCALENDAR", "").raise_for_status()
        return client, {"CALDAV_URL": self.url, "CALDAV_USERNAME": user, "CALDAV_PASSWORD": self.PASSWORD}
