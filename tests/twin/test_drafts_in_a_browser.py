import asyncio
from dataclasses import replace

from playwright.async_api import expect

from assistant.turn import Turn
from services.core import Unavailable
from services.health.history import Origin
from tests.dashboard.test_browser import MARKUP, click_again
from tests.dashboard.test_pages import PAGES, remember
from tests.twin.office import add_draft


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
    await expect(page.locator(".outcome")).to_have_text("Rejected. Nothing was sent.")
    await expect(page.locator("form textarea")).to_have_value("Half an edit")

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


async def test_a_slow_failure_is_shown_on_its_card(served, owner, telegram, page, monkeypatch):
    await served.restart(MATRIX_URL=telegram.url, MATRIX_ACCESS_TOKEN="unused")
    fails = asyncio.Event()

    async def send(*_):
        await fails.wait()
        raise Unavailable("Matrix cannot be reached.")

    monkeypatch.setattr("services.twin.matrix.send", send)
    add_draft(owner.app, "Hello")
    await page.goto(served.link())
    await page.get_by_role("link", name="Waiting").click()
    await page.locator("textarea").fill("My own words")
    await page.get_by_role("button", name="Approve and send").click()
    await expect(page.locator("#cards")).to_contain_text("Sending…")
    assert "Sending…" in await served.text("/waiting")  # also on a page that is opened only now
    fails.set()
    await expect(page.locator("#cards")).to_contain_text("Sending failed")
    await expect(page.locator("textarea")).to_have_value("My own words")


async def test_a_double_click_answers_one_card_which_stays_in_place(
    served, owner, telegram, loans, page, monkeypatch
):
    await served.restart(MATRIX_URL=telegram.url, MATRIX_ACCESS_TOKEN="unused")
    sent = []

    async def send(settings, transaction_id, room, text, *_):
        sent.append(text)

    async def read(*_):
        return sent[-1]

    monkeypatch.setattr("services.twin.matrix.send", send)
    monkeypatch.setattr("services.twin.matrix.read", read)
    await owner.app.mcp.test()
    for title in ("Emma", "Kim", "Ulysses"):
        await owner.app.gate.call(
            Turn(title, owner.app.clock.now()), "library_borrow", f'{{"title": "{title}"}}'
        )
    for text in ("One", "Two"):
        add_draft(owner.app, text)
    await served.open(page, "/waiting")
    cards = page.locator("#cards article")
    places = "cards => cards.map((card) => card.offsetTop)"
    before = await cards.evaluate_all(places)

    await page.get_by_role("button", name="Approve").first.dblclick(delay=100)
    await expect(cards.first).to_contain_text("Approved, and done.")
    await owner.tap(owner.delivered()[1], "Reject")
    await expect(cards.nth(1)).to_contain_text("Rejected. Nothing was done.")
    await click_again(page, page.get_by_role("button", name="Approve and send").first, "Sent.")
    await expect(page.locator("#count")).to_have_text("2")
    assert await cards.evaluate_all(places) == before
    assert (loans.read_text(), sent) == ("Emma 7\n", ["</textarea>One"])
    await expect(page.locator("#notice")).to_be_empty()


async def test_typed_text_is_kept_across_pages_saves_and_live_updates(served, owner, telegram, page):
    await served.restart(MATRIX_URL=telegram.url, MATRIX_ACCESS_TOKEN="unused")
    app = owner.app
    remember(app, "Likes tea")
    remember(app, "Runs daily")
    add_draft(app, "Lunch?")
    await page.goto(served.link())
    boxes = {"chat": "#say textarea", "waiting": "form textarea", "memory": "textarea >> nth=0"}
    for path, box in boxes.items():
        await page.goto(f"{served.url}/{path}")
        if path == "memory":
            await page.get_by_text("Likes tea").first.click()
        await page.locator(box).fill(f"Half a thought on {path}")
    await page.locator("summary").nth(1).click()
    await page.locator("textarea").nth(1).fill("Runs weekly")
    await page.get_by_role("button", name="Correct").nth(1).dblclick()
    await expect(page.locator("summary").nth(1)).to_contain_text("Runs weekly")
    await expect(page.locator("textarea").first).to_have_value("Half a thought on memory")
    for path in ("memory", "chat", "waiting"):
        await page.get_by_role("link", name=path.capitalize()).click()
        await expect(page.locator(boxes[path])).to_have_value(f"Half a thought on {path}")
        await expect(page.locator(boxes[path])).to_be_visible()

    # The colleague edits their message while the owner types.
    await page.locator("form textarea").fill("Yes, at")
    [draft] = app.drafts.waiting()
    app.drafts.withdraw([draft], "the message was changed")
    await expect(page.locator(".outcome")).to_contain_text("the message was changed")
    await page.keyboard.type(" noon")
    await expect(page.get_by_label("What you typed")).to_have_value("Yes, at noon")
    app.drafts.add(replace(draft, message="Dinner?", text="No."), automatic=False)
    await expect(page.locator("form textarea")).to_have_value("Yes, at noon")
    await page.get_by_role("button", name="Discard my changes").click()
    await expect(page.locator("form textarea")).to_have_value("No.")
    await page.get_by_role("button", name="Sign out").click()
    assert await page.evaluate("sessionStorage.length") == 0
