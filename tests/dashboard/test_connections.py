"""The Connections page, while mcp.json and .env change under it."""

import asyncio
import html
import json
import re

from playwright.async_api import expect

from bot.checks import Check
from bot.doctor.doctor import Doctor
from bot.doctor.results import Examination
from services.operations.env_file import save_settings
from tests.support.everyday_model import calls_tools
from tests.support.fake_model import Reply

BROKEN = {"command": "no-such-program"}


def row(page, name):
    return page.locator("article", has=page.get_by_role("heading", name=name, exact=True))


async def press_test(page, name, finding):
    await row(page, name).get_by_role("button", name="Test").click()
    await expect(row(page, name)).to_contain_text(finding)


async def test_the_open_page_follows_the_checks_and_edits_of_the_servers(served, owner, loans, page):
    def configure(**servers):
        owner.app.mcp.path.write_text(json.dumps({"mcpServers": servers}))

    library = json.loads(owner.app.mcp.path.read_text())["mcpServers"]["library"]
    configure(first=BROKEN, library=library)
    await served.open(page, "/connections")
    await press_test(page, "MCP server (library)", "5 tools")
    await expect(row(page, "MCP server (library)").locator(".good")).to_have_count(1)
    assert not await page.locator("article", has_text="MCP servers").count()

    await owner.app.mcp.close()
    await served.restart()
    await served.open(page, "/connections")
    await expect(row(page, "MCP server (library)")).to_contain_text("Not tested yet")

    configure(library=BROKEN, other=BROKEN)
    gone = await served.http.post("/connections/check?name=MCP server (first)")
    assert gone.status_code == 400 and "no longer set up" in gone.text
    await served.check("MCP server (library)")
    await expect(row(page, "MCP server (library)")).to_contain_text("Failed: The MCP server library cannot")
    await expect(page.locator(".problem")).to_contain_text("library cannot start")
    await expect(row(page, "MCP server (first)")).to_have_count(0)
    await expect(row(page, "MCP server (other)")).to_contain_text("Not tested yet")

    configure(library=library)
    await press_test(page, "Data folder", "is sound")
    await expect(row(page, "MCP server (library)")).to_contain_text("Not tested yet")
    owner.app.mcp.path.write_text("{")
    await press_test(page, "mcp.json", "Failed: mcp.json, line 1")
    await expect(page.locator(".good")).to_have_count(1)

    ends, app = asyncio.Queue(), owner.app
    app.doctor = Doctor(lambda: [Check("Slow", ends.get), Check("Next", ends.get)], app.settings, app.clock)
    await page.get_by_role("button", name="Test all").dblclick()
    await expect(row(page, "Slow")).to_contain_text("Testing…")
    await expect(row(page, "Slow").get_by_role("button")).to_be_disabled()
    assert (await served.http.post("/connections/check-all")).status_code == 400
    for finding in ("one", "two"):
        ends.put_nowait(finding)
    await expect(page.locator("article p")).to_have_text(["one", "two"])
    assert not app.doctor.under_way


async def test_a_corrected_key_asks_for_a_restart_and_the_page_agrees_with_doctor(served, owner, model):
    model.respond = lambda request: Reply(status=401)
    save_settings(owner.app.settings, {"LLM_API_KEY": "the-right-key-1"})
    page = await served.check("Main model")
    assert "restart to use the new ones" in page and "Changed since the bot started: LLM_API_KEY" in page

    model.respond = calls_tools
    await served.restart()
    await owner.app.doctor.examine(examination := Examination(live=False))
    page = await served.text("/connections")
    assert 'class="problem"' not in page and "3 of 3" in page
    shown = re.findall(r'<p class="muted">(.*)</p>', page)
    assert list(map(html.unescape, shown)) == [it.finding for it in examination.results]
