import asyncio
import json
import re
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from bot.dashboard.keys import Keys
from bot.dashboard.server import serve
from bot.features.dashboard import listen


async def until(condition):
    async with asyncio.timeout(60):
        while not (found := condition()):
            await asyncio.sleep(0.02)
    return found


class Served:
    """The real server on a free port, before the owner's application."""

    def __init__(self, owner):
        self.owner, self.task = owner, None

    async def start(self, port=0):
        listening, self.keys = listen(port), Keys(self.owner.app.db, self.owner.app.clock)
        self.port = listening.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.task = asyncio.create_task(serve(self.owner.app, listening))
        self.http = httpx.AsyncClient(
            base_url=self.url, headers={"Origin": self.url}, trust_env=False, timeout=60
        )
        await self.http.get(self.link())
        return self

    async def stop(self):
        await self.http.aclose()
        self.task.cancel()
        with suppress(asyncio.CancelledError):
            await self.task

    async def restart(self, **settings):
        await self.stop()
        self.owner.restart(**settings)
        await self.start()

    def link(self):
        return self.keys.new_link(self.port)

    async def open(self, page, path):
        """Signs the browser in, without loading the first page."""
        await page.request.get(self.link(), max_redirects=0)
        await page.goto(self.url + path)

    async def check(self, name):
        """The Connections page, once that row's Test has ended."""
        doctor = self.owner.app.doctor
        before = doctor.finished
        await self.http.post("/connections/check", params={"name": name})
        await until(lambda: doctor.finished > before)
        return await self.text("/connections")

    async def text(self, path):
        response = await self.http.get(path)
        assert response.status_code == 200, response.text
        return response.text

    async def buttons(self, path, ending=""):
        """Where the page's buttons and forms post to."""
        return re.findall(rf'hx-post="(/[^"]*/[^"]*{ending})"', await self.text(path))

    async def say(self, text, key="1"):
        return await self.http.post("/chat", data={"text": text, "key": key})

    def said(self):
        return [text for (text,) in self.owner.app.db.all("SELECT text FROM dashboard_chat")]


@pytest.fixture
async def served(owner):
    server = await Served(owner).start()
    yield server
    await server.stop()


@pytest.fixture
def quick_beat(monkeypatch):
    monkeypatch.setattr("bot.dashboard.pages.live.BEAT_SECONDS", 1)


@pytest.fixture
async def loans(owner, tmp_path):
    """The file to which a real MCP server adds a line for each approved `library_borrow`."""
    script, loans = Path(__file__).parents[1] / "mcp_servers" / "library_server.py", tmp_path / "loans"
    entry = {"command": sys.executable, "args": [str(script)], "env": {"LOANS": str(loans)}}
    owner.app.mcp.path.write_text(json.dumps({"mcpServers": {"library": entry}}))
    yield loans
    await owner.app.mcp.close()


@pytest.fixture
async def open_page(chromium):
    """Opens a page in a browser context of its own, with Playwright's options.

    Fails the test on a script error, a breach of the content policy, or a request to another host.
    """
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=30_000)
    faults = []

    async def opened(**options):
        page = await (await browser.new_context(**options)).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda it: it.url.startswith("http://127.0.0.1:") or faults.append(it.url))
        return page

    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(chromium)
        yield opened
        await browser.close()  # Only this test's contexts.
    assert not faults


@pytest.fixture
async def page(open_page):
    return await open_page()


@pytest.fixture
async def phone(open_page):
    return await open_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
