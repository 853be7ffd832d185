import asyncio
import re
from pathlib import Path

import pytest

from assistant.tool import Declaration, Effect, Outcome, Tool
from services.workflows.loading import SHIPPED
from tests.support.fake_work import answer
from tests.support.in_process import shown

LOG = """section_start:1:script\r\x1b[0K$ pytest --token=abcdefgh12345678
\x1b[31mE   ZeroDivisionError in split_refund *really*\x1b[0m
ERROR: Job failed: exit code 1
"""
FILING = """trigger:
  event: jira.created
  when: {mine: no, title: {contains: [crash, out of memory]}}
states:
  - name: ticket
    tool: create_ticket
    arguments: {title: "Look into {{ title }}"}
    rejected: dropped
  - name: filed
    say: "Done. {{ ticket }}"
    next: end
  - name: dropped
    say: "Dropped {{ title }}"
"""


@pytest.fixture
def filing(worker, jira):
    worker.write_workflow(FILING)

    async def happen(key="OPS-1", title="A crash", **fields):
        worker.app.workflows.emit("jira.created", key, {"title": title, "mine": False} | fields)
        return await worker.settle()

    return happen


async def test_a_failed_pipeline_becomes_a_ticket_across_restarts(worker, jira, gitlab, repository):
    repository.commit({"refunds.py": "def split_refund(total, parts): return total / parts"})
    gitlab.put_pipeline(1, LOG, gitlab.ago(minutes=1))
    await worker.sync("gitlab")
    assert await worker.settle() == []
    gitlab.put_pipeline(2, "noise\n" * 50_000 + LOG)
    gitlab.put_pipeline(3, LOG, user=gitlab.OTHER)
    gitlab.put_pipeline(4, "", status="success")
    await worker.sync("gitlab")
    worker.restart()
    notice, card = await worker.settle()
    assert "Failed jobs: unit tests\nE   ZeroDivisionError in split_refund *really*\n" in shown(notice)
    assert "api/refunds.py" in shown(card)
    assert "abcdefgh1" not in await worker.use("read_work_item", key="shop/api/pipelines/2")

    worker.restart()
    await worker.app.recover()
    await worker.sync("gitlab")
    assert (await worker.settle(), jira.created) == ([], [])
    await worker.tap(card, "Approve")
    worker.restart()
    assert await worker.settle() == []
    assert [ticket["summary"] for ticket in jira.created] == ["Pipeline failed in shop/api on main"]
    [overview] = await worker.command("/workflows")
    assert "Run 1, pipeline-failure: done" in shown(overview)
    [trail] = await worker.tap(overview, "Run 1")
    steps = [line.split(", ")[1].split(".")[0] for line in shown(trail).splitlines() if "today" in line]
    assert steps == [
        "started",
        "tell: done",
        "code: done",
        "ticket: waiting",
        "ticket: approved",
        "ticket: done",
    ]


async def test_the_manuals_example_runs(worker, jira):
    manual = (Path(__file__).parents[2] / "docs" / "workflows.md").read_text()
    worker.write_workflow(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    await worker.sync("jira")
    jira.put("PAY-1", "Data loss in refunds", mine=True, priority={"name": "High"})
    await worker.sync("jira")
    notice, card = await worker.settle()
    assert shown(notice).startswith("PAY-1 is yours")
    assert "Post-mortem for PAY-1" in shown(card)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.stem)
async def test_a_copy_of_a_shipped_file_passes_the_check(worker, jira, repository, path):
    worker.restart(MATRIX_URL=jira.origin, MATRIX_ACCESS_TOKEN="never-used-here")
    worker.write_workflow(path.read_text(), path.name)
    assert path.stem in await worker.app.workflow_engine.check()


async def test_with_gitlab_alone_the_owner_is_still_told(worker, gitlab):
    await worker.sync("gitlab")
    gitlab.put_pipeline(2, LOG)
    await worker.sync("gitlab")
    assert len(await worker.settle()) == 1
    assert "ticket: skipped. create_ticket is not available" in await worker.trail()
    worker.write_workflow("enabled: no", "pipeline-failure.yaml")
    assert shown((await worker.command("/workflows"))[0]).startswith("No workflow is on.\n\nLatest")


async def test_only_matching_events_start_it_and_each_once(worker, filing):
    assert await filing("OPS-2", "Crashing bores") == await filing("OPS-3", mine=True) == []
    assert len(await filing(title="OUT OF MEMORY!")) == 1
    worker.restart()
    assert await filing() == []


async def test_a_rejection_takes_its_way_and_foreign_text_stays_text(worker, jira, filing):
    [card] = await filing(title="crash {{ ticket }} [x](http://example.org)")
    worker.write_workflow("broken: [")
    await worker.tap(card, "Reject")
    [message] = await worker.settle()
    assert shown(message) == "Dropped crash {{ ticket }} [x](http://example.org)"
    assert (message.trust, jira.created) == ("foreign", [])


async def test_an_expired_or_failed_step_can_be_tried_again(worker, jira, filing):
    [old_card] = await filing()
    worker.time.advance(hours=2)
    [notice] = await worker.settle()
    await worker.tap(notice, "Try again")
    [card] = await worker.settle()
    assert "expired" in shown((await worker.tap(old_card, "Approve"))[0])
    jira.interfere = lambda request: answer({"errorMessages": ["Read-only"]}, 403)
    await worker.tap(card, "Approve")
    [notice] = await worker.settle()
    jira.interfere = lambda request: None
    await worker.tap(notice, "Try again")
    await worker.tap((await worker.settle())[0], "Approve")
    assert "Done. Filed as PAY-101" in shown((await worker.settle())[0])
    assert "nothing to try again" in shown((await worker.tap(notice, "Try again"))[0])
    assert len(jira.created) == 1


async def test_a_burst_asks_three_at_a_time_and_loses_none(worker, filing):
    cards = [card for number in range(10) for card in await filing(f"OPS-{number}")]
    assert len(cards) == 3
    for card in cards:
        await worker.tap(card, "Reject")
        cards += [message for message in await worker.settle() if message.buttons]
    assert len(cards) == 10


async def test_switching_it_off_cancels_the_runs_that_have_not_begun(worker, filing):
    cards = [card for number in range(10) for card in await filing(f"OPS-{number}")]
    worker.write_workflow(f"enabled: no\n{FILING}")
    await worker.tap(cards[0], "Reject")
    assert [shown(message) for message in await worker.settle()] == ["Dropped A crash"]
    assert shown((await worker.command("/workflows"))[0]).count("cancelled") == 7


async def test_no_card_is_sent_at_night(worker, filing):
    worker.restart(QUIET_HOURS="09:00-12:00")
    assert await filing() == []
    worker.time.advance(hours=3)
    assert len(await worker.settle()) == 1


async def test_a_loop_ends_and_a_servers_tool_gets_numbers(worker, jira):
    calls = []

    async def run(arguments: dict) -> Outcome:
        calls.append(arguments)
        return Outcome("again")

    schema = {"properties": {"count": {"type": "integer"}, "code": {"type": "string"}}}
    declaration = Declaration("count", "Counts.", schema)
    worker.app.gate.tools["count"] = Tool(run=run, effect=Effect.READ, activity="", declaration=declaration)
    worker.write_workflow(
        "trigger: {event: jira.created}\n"
        "states: [{name: a, tool: count, arguments: {count: 7, code: 007}, next: a}]"
    )
    worker.app.workflows.emit("jira.created", "PAY-1", {})
    [notice] = await worker.settle()
    assert "limit of 20 steps" in shown(notice)
    assert calls == [{"count": 7, "code": "007"}] * 20


async def test_a_step_whose_effect_outlived_a_kill_is_not_repeated(worker, jira, monkeypatch):
    worker.write_workflow(
        "trigger: {event: jira.created}\n"
        "states: [{name: a, tool: log_daily_note, arguments: {note_content: 'Saw {{ title }}'}}]"
    )
    worker.app.workflows.emit("jira.created", "PAY-1", {"title": "a pelican"})
    call = worker.app.gate.call

    async def call_and_die(*arguments):
        await call(*arguments)
        raise asyncio.CancelledError

    monkeypatch.setattr(worker.app.gate, "call", call_and_die)
    with pytest.raises(asyncio.CancelledError):
        await worker.settle()
    worker.restart()
    await worker.settle()
    assert worker.note().count("Saw a pelican") == 1
    assert (await worker.trail()).startswith("Run 1, mine: done")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("jira.created", "jira.creatd", "line 2: .*nearest is jira.created"),
        ("mine: no", "sender: no", "line 3: .*sender is not a field"),
        ("contains", "has", "line 3: `has` is not a known key"),
        ("create_ticket", "create_tickett", "line 6: .*nearest is create_ticket"),
        ("{title: ", "{summary: ", "line 7: .*summary is not an argument of create_ticket"),
        ("{title: ", "{description: ", "line 6: .*needs the argument `title`"),
        ("rejected: dropped", "rejected: gone", "line 8: .*gone is not a state"),
        ("{{ ticket }}", "{{ tikcet }}", "line 10: .*nearest is ticket"),
        ("name: dropped", "name: filed", "line 8: .*dropped is not a state"),
        ("name: filed", "name: title", "line 9: .*title is taken"),
        ('"Dropped {{ title }}"', "{{ title }}", "line 13: .*in quotes"),
        ("    next: end", "    tool: search_work", "line 9: .*either"),
    ],
)
async def test_a_wrong_file_is_reported_with_its_line_and_stops_no_other(worker, filing, old, new, fault):
    worker.write_workflow(FILING.replace(old, new), "wrong.yml")
    notice, card = await filing()
    assert "Look into A crash" in shown(card)
    [overview] = await worker.command("/workflows")
    for message in (notice, overview):
        assert re.search(rf"wrong\.yml, {fault}", shown(message))


@pytest.mark.parametrize("optional", ["yes", "no"])
async def test_a_file_that_names_a_merged_tool_is_told_the_new_one(worker, optional):
    worker.write_workflow(FILING.replace("create_ticket", f"add_task\n    optional: {optional}"))
    [fault] = (await worker.app.workflow_engine.load()).faults
    assert "add_task is now part of set_reminder, whose arguments are text, when" in fault


@pytest.mark.parametrize(
    ("script", "error"),
    [("TypeError: total is None", "TypeError: total is None"), ("Waiting", "ERROR: Job failed: timeout")],
)
async def test_a_pipelines_error_is_the_scripts_and_not_the_clean_ups(worker, gitlab, script, error):
    lines = [
        f"01E {script}",
        "00O section_end:9:step_script\r\x1b[0K",
        "00O+section_start:9:upload_artifacts_on_failure\r\x1b[0K",
        "00O+\x1b[0K\x1b[36;1mUploading artifacts for failed job\x1b[0;m",
        *["01E ERROR: No files to upload"] * 50,
        "00O \x1b[31;1mERROR: Job failed: timeout",
    ]
    await worker.sync("gitlab")
    gitlab.put_pipeline(2, "".join(f"2027-01-15T08:30:00.000000Z {line}\n" for line in lines))
    await worker.sync("gitlab")
    [notice] = await worker.settle()
    assert f"unit tests\n{error}\n" in shown(notice)
