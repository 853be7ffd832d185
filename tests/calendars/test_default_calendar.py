"""Where a new event goes. Radicale has neither sharing nor a default, so a proxy adds those properties."""

import logging
import re
from contextlib import closing

import httpx
import pytest
from aiohttp import web

from services.calendar import dav
from services.calendar.event import EventDraft, Times
from tests.calendars.test_caldav import radicale  # noqa: F401
from tests.support.loopback import LoopbackServer

CALDAV = 'xmlns="urn:ietf:params:xml:ns:caldav"'
NAMES = ("home", "team", "holidays")


class Proxy(LoopbackServer):
    """`properties` has, by path, elements as RFC 3744 and RFC 6638 define them."""

    async def handle(self, request):
        body = await request.read()
        for element in self.properties.get(request.path, ()):
            if request.method == "PROPFIND" and re.match(r"<[\w-]+", element)[0].encode() in body:
                text = (
                    f'<multistatus xmlns="DAV:"><response><href>{request.path}</href><propstat><prop>'
                    f"{element}</prop><status>HTTP/1.1 200 OK</status></propstat></response></multistatus>"
                )
                return web.Response(status=207, text=text, content_type="text/xml")
        async with httpx.AsyncClient(base_url=self.target) as client:
            reply = await client.request(request.method, request.path, content=body, headers=request.headers)
        headers = {
            name: reply.headers[name]
            for name in ("content-type", "www-authenticate")
            if name in reply.headers
        }
        return web.Response(status=reply.status_code, body=reply.content, headers=headers)


@pytest.fixture(autouse=True)
def logging_back_on():
    yield
    logging.disable(logging.NOTSET)


def link(name, path, space=CALDAV):
    return f'<{name} {space}><href xmlns="DAV:">{path}</href></{name}>'


@pytest.mark.parametrize("has_default", [True, False])
def test_a_new_event_goes_to_the_default_or_else_to_a_writable_one_of_the_owners(radicale, has_default):  # noqa: F811
    client, settings = radicale.account()
    root = f"/{settings['CALDAV_USERNAME']}/"
    with closing(client), Proxy() as proxy:
        proxy.target = radicale.url
        for name in NAMES[1:]:
            client.request("MKCALENDAR", f"../{name}/").raise_for_status()
        for turn in range(len(NAMES)):  # whichever the server lists first
            own, shared, read_only = (f"{root}{name}/" for name in NAMES[turn:] + NAMES[:turn])
            only_read = (
                "<current-user-privilege-set><privilege><read/></privilege></current-user-privilege-set>"
            )
            proxy.properties = (
                {
                    root: [link("schedule-inbox-URL", f"{root}inbox/")],
                    f"{root}inbox/": [link("schedule-default-calendar-URL", own)],
                }
                if has_default
                else {shared: [link("owner", "/sam/", "")], read_only: [only_read]}
            )
            account = f"{proxy.origin}/", settings["CALDAV_USERNAME"], settings["CALDAV_PASSWORD"]
            times = Times("2027-01-20", "2027-01-21", "Europe/Warsaw")
            assert dav.create(account, EventDraft(f"e{turn}", "Tea", "", "", []), times)["calendar"].endswith(
                own
            )
