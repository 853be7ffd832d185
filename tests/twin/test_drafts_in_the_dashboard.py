import sqlite3
from contextlib import closing

from assistant.turn import Turn
from tests.dashboard.conftest import Served, until
from tests.support.in_process import saves_each_message, shown
from tests.twin.office import ANSWER, add_draft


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


async def test_a_page_left_open_across_a_restore_acts_on_nothing(
    served, owner, model, telegram, loans, tmp_path
):
    await served.restart(MATRIX_URL=telegram.url, MATRIX_ACCESS_TOKEN="unused")
    model.respond = saves_each_message
    with closing(sqlite3.connect(owner.app.db.path)) as live, closing(sqlite3.connect(":memory:")) as backup:
        live.backup(backup)
        pages = []
        for title in ("Emma", "Kim"):  # The second gets the same row numbers as the first.
            await owner.app.mcp.close()
            backup.backup(live)
            await served.restart()
            await owner.app.mcp.test()
            turn = Turn("test:1", owner.app.clock.now())
            await owner.app.gate.call(turn, "library_borrow", f'{{"title": "{title}"}}')
            add_draft(owner.app, title)
            await served.say(f"Read {title}.")
            await until(lambda title=title: f"Noted: Read {title}." in served.said())
            pages.append(await served.buttons("/waiting") + await served.buttons("/chat"))
    answers = [await served.http.post(button, data={"text": "Yes."}) for button in pages[0]]
    assert [answer.status_code for answer in answers] == [400, 400, 400, 400, 204]
    await until(lambda: "before a restore" in served.said()[-1])
    assert await served.buttons("/waiting") + await served.buttons("/chat") == pages[1]
    assert "Read Kim." in owner.note() and not loans.exists()
