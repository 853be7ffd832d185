from tests.dashboard.conftest import Served
from tests.support.in_process import shown
from tests.twin.office import ANSWER


async def test_an_edit_in_the_dashboard_is_sent_once_though_the_card_is_tapped_too(office):
    room = await office.room()
    office.ana.say(room, "Where is the runbook?")
    [card] = await office.settle()
    served = await Served(office).start()
    assert ANSWER in await served.text("/waiting")
    await served.http.post(*await served.buttons("/waiting", "send"), data={"text": "In the\r\nwiki."})
    assert office.card_now().endswith("In the\nwiki.\n\nSent.")
    assert "already been sent" in shown((await office.tap(card, "Approve"))[0])
    assert [content["body"] for content in office.replies(room)] == ["In the\nwiki."]
    await served.stop()


async def test_the_page_says_what_went_after_a_send_that_failed_half_way(office, fail_once):
    room = await office.room()
    office.ana.say(room, "Where is the runbook?")
    await office.settle()
    served = await Served(office).start()
    [send], [draft] = await served.buttons("/waiting", "send"), office.app.drafts.waiting()
    fail_once(arrived=True)
    for text in ("First text", "Second text"):
        await served.http.post(send, data={"text": text})
    page = await served.text(f"/waiting?shown=draft-{draft.ref}")
    assert "First text" in page and "Second text" not in page and "the changed text was not sent" in page
    assert [content["body"] for content in office.replies(room)] == ["First text"]
    await served.stop()
