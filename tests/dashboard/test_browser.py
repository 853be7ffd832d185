import threading

from playwright.async_api import expect

from assistant.turn import Turn
from bot.channel import Channel
from services.core.outbox import Button, Message
from tests.support.fake_model import Reply

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


async def click_again(page, button, result):
    """A double click whose second half comes only once the page shows the result of the first."""
    await button.scroll_into_view_if_needed()
    box = await button.bounding_box()
    await page.mouse.click(box["x"] + 20, box["y"] + 10)
    await expect(page.locator("main")).to_contain_text(result)
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)


async def test_each_click_answers_one_card(served, owner, model, loans, page):
    await served.open(page, "/chat")
    await a_card_that_has_just_slid_under_the_pointer_takes_no_click(served, owner, page)
    owner.app.db.execute("DELETE FROM dashboard_chat")

    await owner.app.mcp.test()
    hold, messages = threading.Event(), page.locator("#messages")
    model.script(
        Reply(calls=[("search_tools", {"query": "library borrow"})], hold=hold),
        Reply(calls=[("library_borrow", {"title": title}) for title in ("Emma", "Kim")]),
        Reply(f"I have **asked**. {MARKUP}"),
    )
    await page.get_by_label("Message").fill("Borrow both")
    await page.keyboard.press("Enter")
    await expect(page.locator("#reply")).to_be_visible()
    await expect(page.get_by_label("Message")).to_be_empty()
    hold.set()
    await expect(messages).to_contain_text(f"I have asked. {MARKUP}")
    await expect(page.locator("#count")).to_have_text("2")
    assert not loans.exists()
    approve = page.get_by_role("button", name="Approve")
    await click_again(page, approve.first, "Borrowed Emma.")
    await expect(approve).to_have_count(1)

    Channel(owner.app, "dashboard").outbox.put(Message("Before", key="note"))
    await served.say("/new", key="3")
    await expect(messages).to_contain_text("Before")
    owner.app.outbox.revise("note", "After")
    await served.say("/new", key="4")
    await expect(messages).not_to_contain_text("Before")
    await expect(messages).to_contain_text("After")
    assert loans.read_text() == "Emma 7\n"

    await page.get_by_role("link", name="Waiting").click()
    await owner.app.gate.call(Turn("job:1", owner.app.clock.now()), "library_borrow", '{"title": "Lila"}')
    await page.locator(".ask", has_text="Lila").get_by_role("button", name="Approve").click()
    await expect(page.locator(".ask", has_text="Lila").locator(".outcome")).to_have_text(
        "Approved, and done."
    )
    assert loans.read_text() == "Emma 7\nLila 7\n"


async def a_card_that_has_just_slid_under_the_pointer_takes_no_click(served, owner, page):
    outbox = Channel(owner.app, "dashboard").outbox

    async def add_card(number):
        outbox.put(Message(f"Card {number}", ((Button("Approve", "approve", str(number)),),)))
        await served.say("/new", key=str(number))
        await expect(page.locator("#messages article")).to_have_count(3 * number)

    await add_card(1)
    box = await page.get_by_role("button", name="Approve").bounding_box()
    await page.mouse.move(*(spot := [box["x"] + 20, box["y"] + 10]))
    await page.evaluate(
        """([clientX, clientY]) => addEventListener("htmx:afterSettle", () => {
          const button = document.elementFromPoint(clientX, clientY).closest("button");
          if (!button?.closest("article").textContent.includes("Card 2")) return;
          const click = new MouseEvent("click", { clientX, clientY, detail: 1, cancelable: true });
          document.title = button.dispatchEvent(click) ? "taken" : "dropped";
        })""",
        spot,
    )
    await add_card(2)
    await expect(page).to_have_title("dropped")
    assert owner.app.db.value("SELECT count(*) FROM inbox") == 2
