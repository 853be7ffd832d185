import re

import pytest

from bot.dashboard import server
from bot.dashboard.pages import chat, feed, live, waiting
from tests.support.app import with_every_feature

ADDED = [feature.dashboard() for feature in with_every_feature().features if feature.dashboard]
ROUTERS = [module.routes for module in (server, chat, feed, live, waiting)]
ROUTERS += [router for part in ADDED for router in part.routers]
ROUTES = [
    (method, re.sub(r"\{.*?\}", "1", route.path))
    for router in ROUTERS
    for route in router.routes
    for method in route.methods
    if route.path != "/login"
]


async def test_without_the_cookie_everything_answers_401(served):
    served.http.cookies.clear()
    for method, path in [*ROUTES, ("GET", "/docs"), ("GET", "/static/live.js"), ("GET", "/login")]:
        response = await served.http.request(method, path)
        assert response.status_code == 401, path
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "unsafe" not in response.headers["content-security-policy"]


async def test_a_link_works_once_and_is_no_session(served):
    link = served.link()
    served.http.cookies.clear()
    as_cookie = {"Cookie": f"dayward_{served.port}={link.partition('=')[2]}"}
    assert (await served.http.get("/", headers=as_cookie)).status_code == 401
    first = await served.http.get(link)
    assert first.status_code == 303 and "HttpOnly" in first.headers["set-cookie"]
    assert (await served.http.get(link)).status_code == 303  # this browser is in already
    served.http.cookies.clear()
    assert (await served.http.get(link)).status_code == 401


async def test_links_and_sessions_expire(served, driven_time):
    link = served.link()
    driven_time.advance(minutes=11)
    await served.text("/")
    assert served.keys.redeem(link.partition("=")[2]) is None
    driven_time.advance(days=30)
    assert (await served.http.get("/")).status_code == 401


async def test_an_open_page_counts_as_use_though_it_asks_for_nothing(served, owner):
    owner.time.advance(hours=2)
    assert owner.app.renewal._is_idle()
    async with served.http.stream("GET", "/live") as stream:
        await anext(stream.aiter_bytes())
        assert not owner.app.renewal._is_idle()


async def test_signing_out_ends_the_session_and_its_stream(served):
    async with served.http.stream("GET", "/live") as stream:
        await served.http.post("/logout")
        await stream.aread()
    assert (await served.http.get("/")).status_code == 401


@pytest.mark.parametrize("host", ["dashboard.invalid:{}", "127.0.0.1.invalid:{}", "127.0.0.1:1", "localhost"])
async def test_another_host_header_is_refused_and_spends_no_link(served, host):
    link, headers = served.link(), {"Host": host.format(served.port)}
    assert (await served.http.get(link, headers=headers)).status_code == 400
    assert served.keys.redeem(link.partition("=")[2])


async def test_nothing_acts_for_another_origin(served):
    del served.http.headers["Origin"]
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        for method, path in ROUTES:
            if method == "POST" or origin:
                assert (await served.http.request(method, path, headers=origin)).status_code == 403, path


async def test_bad_requests_get_a_line(served):
    huge = "9" * 30
    for method, path, status in [
        ("GET", "/nowhere", 404),
        ("GET", "/health?days=0", 400),
        ("GET", "/?show=secret", 400),
        ("GET", "/chat/7/file", 404),
        ("GET", f"/chat/{huge}/file", 400),
        ("POST", f"/approvals/{huge}/approve", 400),
        ("POST", "/approvals/7/approve", 400),
        ("POST", "/jobs/run?name=nothing", 400),
        ("POST", "/connections/check?name=nothing", 400),
        ("POST", "/memory/nothing/forget", 400),
    ]:
        response = await served.http.request(method, path)
        assert (response.status_code, 'class="problem"' in response.text) == (status, True), path
    assert "50,000 characters" in (await served.say("a" * 50_001)).text
    assert (await served.say(" \n")).status_code == 400
    assert not served.said()
