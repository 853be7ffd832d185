"""The Connections page, while mcp.json and .env change under it."""

import json

from playwright.async_api import expect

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


async def test_rows_follow_edits_of_the_servers_and_a_restart(served, owner, loans, page):
    def configure(**servers):
        owner.app.mcp.path.write_text(json.dumps({"mcpServers": servers}))

    library = json.loads(owner.app.mcp.path.read_text())["mcpServers"]["library"]
    configure(first=BROKEN, library=library)
    await page.goto(served.link())
    await page.goto(f"{served.url}/connections")
    await press_test(page, "MCP server (library)", "5 tools")
    await expect(row(page, "MCP server (library)").locator(".good")).to_have_count(1)

    await owner.app.mcp.close()
    await served.restart()
    await page.goto(served.link())
    await page.goto(f"{served.url}/connections")
    await expect(row(page, "MCP server (library)")).to_contain_text("Not tested yet")
    titles = await page.locator("article h3").all_inner_texts()

    configure(library=BROKEN, other=BROKEN)
    await press_test(page, "MCP server (library)", "Failed: The MCP server library cannot start")
    await expect(page.locator(".problem")).to_contain_text("library cannot start")
    await press_test(page, "MCP server (first)", "no longer set up")
    assert await page.locator("article h3").all_inner_texts() == titles

    configure(library=library)
    await page.reload()
    await expect(row(page, "MCP server (library)")).to_contain_text("Not tested yet")
    owner.app.mcp.path.write_text("{")
    await press_test(page, "mcp.json", "Failed: mcp.json, line 1")
    await expect(page.locator(".good")).to_have_count(0)


async def test_a_corrected_key_asks_for_a_restart_and_the_page_agrees_with_doctor(served, owner, model, page):
    model.respond = lambda request: Reply(status=401)
    await page.goto(served.link())
    await page.goto(f"{served.url}/connections")
    save_settings(owner.app.settings, {"LLM_API_KEY": "the-right-key-1"})
    await press_test(page, "Main model", "restart to use the new ones")
    await expect(page.locator(".problem")).to_contain_text("Changed since the bot started: LLM_API_KEY")

    model.respond = calls_tools
    await served.restart()
    await owner.app.doctor.examine(examination := Examination(live=False))
    await page.goto(served.link())
    await page.goto(f"{served.url}/connections")
    await expect(page.locator(".problem")).to_have_count(0)
    await expect(row(page, "Main model")).to_contain_text("3 of 3")
    assert await page.locator("article p").all_inner_texts() == [it.finding for it in examination.results]
