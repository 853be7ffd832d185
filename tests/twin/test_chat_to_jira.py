"""The shipped workflow, from a message on a real homeserver to the answer in its thread."""

from tests.support.fake_work import FakeJira
from tests.support.in_process import shown
from tests.twin.office import Office, twin_model
from tests.work.conftest import Worker


async def test_a_reported_fault_becomes_a_ticket_and_a_reply(synapse, tmp_path, driven_time, model):
    with FakeJira(driven_time) as jira:
        office = Office(synapse, tmp_path, driven_time, model, **jira.settings)
        del office.app.workflows.emit  # The real one, in place of the office's recorder.
        room = await office.room()
        model.respond = lambda request: twin_model(request, {"intent": "request"})
        office.ana.say(room, "Please send me the slides")
        await office.settle()
        assert await Worker.settle(office) == []

        model.respond = lambda request: twin_model(request, {"intent": "question"})
        report = office.ana.say(room, "Checkout is broken, please have a look")
        await office.settle()
        [card] = await Worker.settle(office)
        assert "Ana wrote in" in shown(card)
        await office.tap(card, "Approve")
        [card] = await Worker.settle(office)
        assert office.replies(room) == []
        await office.tap(card, "Approve")
        assert await Worker.settle(office) == []

        [ticket], [reply] = jira.created, office.replies(room)
        assert ticket["summary"] == "Checkout is broken, please have a look"
        assert ticket["issuetype"] == {"name": "Bug"}
        assert reply["body"] == f"Filed as PAY-101: {jira.origin}/browse/PAY-101"
        assert reply["m.relates_to"]["event_id"] == report
        assert (await Worker.trail(office)).startswith("Run 1, chat-to-jira: done")

        news = {"intent": "fyi", "expects_reply": False, "reports_fault": True}
        model.respond = lambda request: twin_model(request, news)
        office.ana.say(room, "Die Anmeldung ist kaputt")
        await office.settle()
        [card] = await Worker.settle(office)
        assert "Type: Bug\nTitle: Die Anmeldung ist kaputt" in shown(card)


async def test_a_deleted_report_takes_its_ticket_card_and_its_text_with_it(
    synapse, tmp_path, driven_time, model
):
    with FakeJira(driven_time) as jira:
        office = Office(synapse, tmp_path, driven_time, model, **jira.settings)
        del office.app.workflows.emit
        room = await office.room()
        office.ana.say(room, "Checkout is broken")
        mistake = office.ana.say(room, "for the customer Walrus")
        await office.settle()
        [card] = await Worker.settle(office)
        assert "Walrus" in shown(card)
        office.ana.delete(room, mistake)
        await office.settle()
        await office.tap(card, "Approve")
        assert await Worker.settle(office) == jira.created == []
        assert "Withdrawn: the message was deleted. Nothing was done." in map(shown, office.revised)
        for table in ("workflow_runs", "workflow_audit", "actions", "events", "outbox"):
            assert "Walrus" not in str([tuple(row) for row in office.app.db.all(f"SELECT * FROM {table}")])
        assert (await Worker.trail(office)).startswith("Run 1, chat-to-jira: cancelled")
