"""In Chromium: pages that follow the bot, by touch and by keyboard, and across a dropped connection."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from assistant.turn import Turn
from bot.channel import Channel
from services.core import DaywardError
from services.core.outbox import Message
from services.health.history import Origin

pytestmark = pytest.mark.usefixtures("quick_beat")


async def test_today_follows_the_bot_and_catches_up_after_a_restart(served, owner, page):
    app, main, state = owner.app, page.locator("main"), page.locator("#link-state")
    await page.clock.install()
    await page.goto(served.link())
    await expect(state).to_have_text("Live")
    app.health.save(Origin.TABLE, {app.clock.today(): {"hrv": 48}})
    app.outages.report("watch", "The watch is gone.", None)
    await expect(main).to_contain_text(re.compile("The watch is gone.*48", re.S))
    await page.get_by_role("slider").press("ArrowLeft")
    await expect(main).to_contain_text("Not recorded")  # A chart that came later answers too.

    await served.stop()
    await expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    await expect(state).to_have_text("Offline")
    app.outages.clear("watch")
    owner.time.advance(days=1)
    await served.start(served.port)
    await page.clock.fast_forward(2_000)
    await expect(page.locator("h1")).to_have_text("Saturday, 16 January")
    await expect(main).not_to_contain_text("The watch is gone")
    await expect(state).to_have_text("Live")
    await expect(page.get_by_role("slider")).to_be_focused()

    hide = "hidden => { Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });"
    hide += " dispatchEvent(new Event('visibilitychange')); return stream.readyState === stream.CLOSED }"
    assert await page.evaluate(hide, True)
    await page.clock.fast_forward(60_000)
    assert await page.evaluate("stream.readyState === stream.CLOSED")
    async with page.expect_response(lambda it: it.status == 304 and "/feed" in it.url):
        assert not await page.evaluate(hide, False)

    await page.route("**/live", lambda _: None)  # A link that dies with no error.
    await page.evaluate("dispatchEvent(new Event('online'))")
    await page.clock.fast_forward(13_000)
    await expect(state).to_have_text("Offline")


async def test_a_phone_reaches_every_page_and_loses_no_message_offline(served, owner, phone):
    outbox = Channel(owner.app, "dashboard").outbox
    outbox.put(Message("A long answer.\n\n" * 40))
    await phone.goto(served.link())
    await phone.get_by_role("button", name="More").tap()
    for label in await phone.locator("nav span").all():
        await expect(label).to_be_in_viewport(ratio=1)
        assert (await label.bounding_box())["height"] < 25  # on one line
    await phone.get_by_role("link", name="Chat").tap()
    await expect(phone.locator("#messages")).to_contain_text("A long answer.")

    box, send = phone.get_by_label("Message"), phone.get_by_role("button", name="Send")
    await phone.locator("#scroll").evaluate("it => it.scrollTo(0, -900)")
    await phone.context.set_offline(True)
    await expect(phone.get_by_role("alert")).to_be_in_viewport()
    await box.fill("/new")
    await send.tap()
    await expect(phone.locator("#notice .failed")).to_contain_text("That failed")
    await expect(box).to_have_value("/new")
    await phone.context.set_offline(False)
    await expect(phone.get_by_role("alert")).to_be_hidden()
    await send.tap()
    await expect(phone.locator(".own")).to_be_in_viewport()
    await expect(phone.locator("#notice")).to_be_empty()
    await expect(phone.locator(".bubble[data-place]")).to_have_count(3)

    await phone.locator("#scroll").evaluate("it => it.scrollTo(0, -900)")
    outbox.put(Message("⚠️ Later"))
    await phone.get_by_role("button", name="New messages").tap()
    await expect(phone.locator(".bubble.bad")).to_be_in_viewport()
    assert served.said().count("/new") == 1


async def test_a_button_works_from_the_moment_that_it_shows(served, owner, loans, page):
    app = owner.app
    await app.mcp.test()
    await served.open(page, "/waiting")
    await expect(page.locator("#link-state")).to_have_text("Live")
    await page.evaluate("() => { window.setTimeout = () => 0 }")  # A busy page's timers run late.
    await app.gate.call(Turn("Kim", app.clock.now()), "library_borrow", '{"title": "Kim"}')
    await page.get_by_role("button", name="Reject").press("Enter")
    await expect(page.locator(".ask")).to_contain_text("Nothing was done.")


async def test_by_keyboard_a_job_and_an_action_show_as_running_and_then_failed(
    served, owner, loans, page, monkeypatch
):
    app, ends = owner.app, asyncio.Event()

    async def fail(*_, **__):
        await ends.wait()
        ends.clear()
        raise DaywardError("It broke.")

    async def tab_to(button):
        await page.keyboard.press("Tab")
        await page.keyboard.press("Enter")  # Skip to the page
        while not await button.evaluate("it => it === document.activeElement"):
            await page.keyboard.press("Tab")

    await app.mcp.test()
    for title in ("Emma", "Kim"):
        await app.gate.call(Turn(title, app.clock.now()), "library_borrow", f'{{"title": "{title}"}}')
    monkeypatch.setattr(app.gate, "_invoke", fail)
    await served.open(page, "/waiting")
    card = page.locator(".ask").first
    await tab_to(card.get_by_role("button", name="Approve"))
    await page.keyboard.press("Enter")
    await expect(card.locator(".busy")).to_contain_text("running")
    await expect(card).to_be_focused()
    await page.keyboard.press("Enter")
    assert "It is running" in await served.text("/waiting")  # also on a page that is opened only now
    ends.set()
    await expect(card.locator(".bad")).to_have_text("Failed: It broke.")
    await expect(page.locator("#count")).to_have_text("1")
    app.gate.actions.move(2, "waiting", "counting", "")
    await page.get_by_role("button", name="Cancel").press("Enter")
    await expect(page.locator(".ask").last).to_contain_text("Nothing was done.")

    monkeypatch.setitem(vars(app.scheduler.job("backup")), "run", fail)
    await page.goto(f"{served.url}/jobs")
    row = page.locator("[data-place=backup]")
    await tab_to(row.get_by_role("button"))
    await page.keyboard.press("Space")
    await expect(row.locator(".tag")).to_have_text("Starting")
    running = asyncio.create_task(app.scheduler.run_wanted())
    await expect(row.locator(".tag")).to_have_text("Running")
    ends.set()
    await running
    await expect(row.locator(".tag.bad")).to_have_text("Failed")
    await expect(row).to_be_focused()
    await page.keyboard.press("Escape")
    await expect(page.locator("#notice")).to_be_empty()
