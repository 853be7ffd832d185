"""Cards that no message of the owner's has asked for, in the real process."""

import copy
import time

from tests.support.driven_time import DrivenTime
from tests.support.fake_model import Reply
from tests.support.fake_work import FakeGitLab, FakeJira
from tests.work.conftest import Worker


def does_as_told(request):
    task = request.last_user_text.splitlines()[-1]
    if request.tool_results:
        return Reply("It waits for you.")
    if task.startswith("File "):
        return Reply(calls=[("create_ticket", {"title": task.removeprefix("File ")})])
    return Reply(calls=[("draft_change", {"kind": "persona", "source": "name: Vega", "reason": "Brighter."})])


async def test_cards_of_jobs_and_workflows_survive_a_kill_and_act_once(installation, telegram, model):
    with FakeGitLab(time.time) as gitlab, FakeJira(time.time) as jira:
        settings = gitlab.settings | jira.settings | {"DEV_TICKS": "on"}
        installation.settings |= settings
        model.respond = does_as_told
        earlier = Worker(installation.folder, DrivenTime(gitlab.ago(minutes=20)), model, **settings)
        for title in ("the wanted one", "the unwanted one"):
            await earlier.use("set_reminder", text=f"File {title}", when="in 1 minute", as_prompt=True)
        await earlier.sync("gitlab")
        for number in (1, 2):
            gitlab.put_pipeline(number, f"TypeError: in run {number}")
        await earlier.sync("gitlab")

        def card(words):
            return telegram.wait_for(lambda it: words in it.text and "Approve" in it.buttons, 90)

        installation.start()
        wanted = [card("the wanted one"), card("in run 1")]
        assert wanted[0].text.endswith("Title: the wanted one")
        unwanted = [card("the unwanted one"), card("in run 2")]
        telegram.tap(telegram.ask("/scheduled_jobs", "Scheduled jobs"), "Dev tick")
        telegram.tap(telegram.wait_for(lambda it: "Run now" in it.buttons), "Run now")
        wanted.append(card("+name: Vega"))
        telegram.say("/status")
        telegram.wait_for("Heartbeat")  # Sent after the cards, so they are stored as sent.
        installation.kill()

        stale = [copy.copy(each) for each in wanted + unwanted]
        telegram.tap(wanted[0], "Approve")  # While the bot is down.
        installation.start()
        for each in stale[:3]:
            telegram.tap(each, "Approve")
            telegram.tap(each, "Approve")
        for each in stale[3:]:
            telegram.tap(each, "Reject")
        for cards, outcome in ((wanted, "✅ Done."), (unwanted, "✖️ You said no. Nothing was done.")):
            for each in cards:
                telegram.wait_until(lambda it=each, text=outcome: it.text.startswith(text), 90)
                assert not each.buttons
        for each in stale:
            telegram.tap(each, "Approve")

        runs = earlier.app.workflows.latest
        telegram.wait_until(lambda: {run["status"] for run in runs(5)} == {"done", "rejected"})
        assert "ticket: approved" in telegram.ask("/workflows 1", "Run 1, pipeline-failure: done").text
        titles = sorted(ticket["summary"] for ticket in jira.created)
        assert titles == ["Pipeline failed in shop/api on main", "the wanted one"]
        assert earlier.app.personas.current().name == "Vega"
        assert sum("The persona is changed" in message.text for message in telegram.sent) == 1
        assert not [message for message in telegram.sent if "Approve" in message.buttons]
        assert "Traceback" not in installation.output.read_text()
