import asyncio
import threading

from playwright.async_api import expect

from assistant.turn import Turn
from services.errors import Unavailable
from services.health.history import Origin
from services.twin.drafts import Draft
from tests.dashboard.test_pages import PAGES, remember
from tests.support.fake_model import Reply

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


def add_draft(app, text):
    parts = {"room": text, "sender": "Ana", "message": text, "text": f"</textarea>{text}", "reason": text}
    draft = Draft(
        room_id="!r", evidence=(text,), confidence=0.5, thread="", events=(text,), quotes=False, **parts
    )
    app.drafts.add(draft, automatic=False)


async def test_chat_approval_and_connections(served, owner, model, loans, page):
    await page.goto(served.link())
    await page.get_by_role("link", name="Connections").click()
    for name, finding in [("library", "5 tools"), ("Data folder", "is sound")]:
        row = page.locator("article", has=page.get_by_role("heading", name=name))
        await row.get_by_role("button", name="Test").click()
        await expect(row).to_contain_text(finding)

    assert not await page.locator("article", has_text="MCP servers").count()  # doctor's check closes them

    hold = threading.Event()
    model.script(
        Reply(calls=[("search_tools", {"query": "library borrow"})], hold=hold),
        Reply(calls=[("library_borrow", {"title": "Emma"})]),
        Reply(f"I have **asked**. {MARKUP}"),
    )
    await page.get_by_role("link", name="Chat").click()
    await page.get_by_label("Message").fill("Borrow Emma")
    await page.keyboard.press("Enter")
    await expect(page.locator("#reply")).to_be_visible()
    await expect(page.get_by_label("Message")).to_be_empty()
    hold.set()
    await expect(page.locator("#messages")).to_contain_text(f"I have asked. {MARKUP}")
    await expect(page.locator("#count")).to_have_text("1")
    assert not loans.exists()
    await page.get_by_role("button", name="Approve").click()
    await expect(page.locator("#messages")).to_contain_text("Borrowed Emma.")
    assert loans.read_text() == "Emma 7\n"

    await page.get_by_role("link", name="Waiting").click()
    await owner.app.gate.call(Turn("job:1", owner.app.clock.now()), "library_borrow", '{"title": "Kim"}')
    await page.get_by_role("button", name="Approve").click()
    await expect(page.locator("#notice")).to_have_text("Approved, and done.")
    await expect(page.locator("#cards")).to_contain_text("Nothing is waiting")
    assert loans.read_text() == "Emma 7\nKim 7\n"


async def test_live_pages_show_text_as_text_and_fit_a_phone(served, owner, telegram, page):
    await served.restart(MATRIX_URL=telegram.url, MATRIX_ACCESS_TOKEN="unused")
    app = owner.app
    app.health.save(Origin.TABLE, {app.clock.today(): {"hrv": 48}})
    remember(app, "Likes tea")
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(served.link())
    app.events.record("work_chat", text=MARKUP + "w" * 100)
    await expect(page.locator("#feed")).to_contain_text(MARKUP)

    add_draft(app, MARKUP)
    await page.goto(f"{served.url}/waiting")
    await expect(page.locator("textarea")).to_have_value(f"</textarea>{MARKUP}")
    await page.locator("textarea").fill("Half an edit")
    add_draft(app, "Another")
    await page.get_by_role("button", name="Reject").nth(1).click()
    await expect(page.locator("#notice")).to_have_text("Rejected. Nothing was sent.")
    await expect(page.locator("textarea")).to_have_count(1)
    await expect(page.locator("textarea")).to_have_value("Half an edit")

    await page.goto(f"{served.url}/memory")
    await page.locator("summary").click()
    await page.get_by_label("The fact", exact=True).fill("Likes <green> tea")
    await page.get_by_role("button", name="Correct").click()
    await expect(page.locator("summary")).to_contain_text("Likes <green> tea")

    for path in PAGES:
        assert (await page.goto(served.url + path)).ok
        assert await page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert not await page.locator("main img, main script").count()

    await page.goto(f"{served.url}/chat")
    await page.get_by_label("Message").fill("/read_env LLM_API_KEY")
    await page.keyboard.press("Enter")
    await expect(page.locator("#notice")).to_contain_text("Send that command in Telegram")
    await expect(page.get_by_label("Message")).to_have_value("/read_env LLM_API_KEY")
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.locator("main")).to_contain_text("not signed in")


async def test_a_slow_failure_is_shown_though_its_card_has_gone(served, owner, telegram, page, monkeypatch):
    await served.restart(MATRIX_URL=telegram.url, MATRIX_ACCESS_TOKEN="unused")
    card_gone = asyncio.Event()

    async def send(*_):
        await card_gone.wait()
        raise Unavailable("Matrix cannot be reached.")

    monkeypatch.setattr("services.twin.matrix.send", send)
    add_draft(owner.app, "Hello")
    await page.goto(served.link())
    await page.get_by_role("link", name="Waiting").click()
    await page.locator("textarea").fill("My own words")
    await page.get_by_role("button", name="Approve and send").click()
    await expect(page.locator("#cards")).to_contain_text("Nothing is waiting")
    card_gone.set()
    await expect(page.locator("#notice")).to_contain_text("Sending failed")
    await expect(page.locator("textarea")).to_have_value("My own words")
