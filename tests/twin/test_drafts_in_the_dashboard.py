from tests.dashboard.conftest import Served
from tests.support.in_process import shown
from tests.twin.office import ANSWER


async def test_an_edit_in_the_dashboard_is_sent_once_though_the_card_is_tapped_too(office):
    room = await office.room()
    office.ana.say(room, "Where is the runbook?")
    [card] = await office.settle()
    served = await Served(office).start()
    assert ANSWER in await served.text("/waiting")
    assert "Sent." in (await served.http.post("/drafts/1/edit", data={"text": "In the\r\nwiki."})).text
    assert "already been sent" in shown((await office.tap(card, "Approve"))[0])
    assert [content["body"] for content in office.replies(room)] == ["In the\nwiki."]
    await served.stop()
