import json
from datetime import date

import pytest

from services.core import DaywardError, Trust
from services.core.outbox import Message
from services.memory.fact import new_fact
from tests.support.fake_model import Reply
from tests.support.in_process import shown

READINESS, DUE = "trigger_readiness", "2027-01-16T08:30"
SATURDAY = date(2027, 1, 16)
OFFER = "Shall I move your run to Sunday?"
SEND = json.dumps({"reason": "You slept 5h.", "send": True, "message": OFFER, "priority": "medium"})
SKIP = json.dumps({"reason": "An ordinary night.", "send": False, "message": "All is well."})


def write(owner, name, text):
    folder = owner.app.trigger_files.folder
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def schedules(owner):
    app = owner.restart()
    return {job.name: job.cron for job in app.jobs() if job.name.startswith("trigger_")}


def test_four_triggers_ship_as_jobs_and_need_a_model(owner):
    assert sorted(schedules(owner).values()) == ["0 13 * * *", "0 19 * * *", "0 21 * * *", "30 8 * * *"]
    owner.restart(LLM_MODEL="", LLM_BASE_URL="")
    assert schedules(owner) == {}


async def test_ok_after_an_alert_reaches_a_model_that_sees_the_offer(owner, live, run_at, model):
    live(SATURDAY)
    model.script(Reply(SEND))
    [alert] = await run_at(DUE, READINESS)
    assert shown(alert) == f"🟠 Readiness check · medium priority\n{OFFER}\n\nWhy: You slept 5h."
    assert OFFER in next(owner.vault.rglob("2027-01-16_ai_log.md")).read_text()
    owner.time.advance(hours=2)
    await owner.say("ok")
    assert any(
        OFFER in said["content"] for said in model.requests[-1].messages if said["role"] == "assistant"
    )


@pytest.mark.parametrize(
    "reply",
    [
        SKIP,
        f"Nothing to say, so: {SKIP} Have a nice day!",
        "I looked and there is nothing to report, so NO_MESSAGE.",
        '{"message": "Hello"}',
        '{"send": "perhaps", "message": "Hello"}',
        '{"send": true, "message": " "}',
        SEND[:-20],
    ],
)
async def test_anything_but_a_clear_decision_to_send_is_a_skip(owner, live, run_at, model, reply):
    live(SATURDAY)
    model.script(Reply(reply))
    assert await run_at(DUE, READINESS) == []
    assert len(model.requests) == 1
    assert not owner.app.scheduler.status(READINESS).last_failed


async def test_a_trigger_sees_what_was_sent_today_and_only_today(owner, live, run_at, model):
    live(hrv=[40] * 3)
    await run_at("2027-01-15T09:35", "health_alerts")
    live(SATURDAY, resting_hr=[70])
    await run_at("2027-01-16T07:05", "health_alerts")
    model.script(Reply(SKIP))
    await run_at(DUE, READINESS)
    assert "Resting heart rate is up" in model.requests[0].last_user_text
    assert "HRV is down" not in model.requests[0].last_user_text


async def test_a_trigger_reads_the_point_of_a_briefing_and_no_receipt(owner, live, run_at, model):
    live(SATURDAY)
    advice = "You seem less recovered than usual, after a late night. " * 5 + "Swap the run for a walk."
    model.script(Reply(advice), Reply(SKIP))
    await run_at("2027-01-16T07:00", "morning_briefing")
    owner.app.outbox.put(Message("✅ Done: stamps", label="receipt"))
    owner.delivered()
    await run_at(DUE, READINESS)
    sent = model.requests[-1].last_user_text.split("# Already sent today\n")[1].split("\n\n#")[0]
    assert "Morning briefing" in sent and sent.endswith(advice) and len(sent) < 550


@pytest.mark.parametrize("is_private", [False, True])
async def test_a_trigger_knows_the_weightiest_facts_unless_they_are_private(
    owner, live, run_at, model, is_private
):
    live(SATURDAY)
    facts = [new_fact(f"Owns stamp number {n}", "hobbies", "normal", SATURDAY, "chat") for n in range(80)]
    facts += [new_fact(f"Knee {n}: {'a long story ' * 35}", "health", "core", SATURDAY, "chat") for n in "ab"]
    facts.append(new_fact("Must not run", "health", "core", SATURDAY, "chat"))
    owner.app.memory.edit(lambda edit: [edit.add(fact) for fact in facts], for_model=False)
    owner.restart(PRIVATE_FOLDERS=owner.app.settings.memory_folder * is_private)
    model.script(Reply(SKIP))
    await run_at(DUE, READINESS)
    prompt = model.requests[0].last_user_text
    assert ("Must not run" in prompt) != is_private and "stamp number 79" not in prompt


async def test_no_model_is_called_without_data_or_with_old_data(owner, live, run_at, model):
    for job in schedules(owner):
        owner.app.scheduler.request(job)
    await owner.tick()
    live(date(2027, 1, 14))
    await run_at(DUE, READINESS)
    assert not model.requests


async def test_no_model_is_called_until_something_is_new(owner, run_at, model):
    model.respond = lambda request: Reply(SKIP)
    (owner.vault / "2027-01-14.md").write_text("A quiet day.")
    (owner.vault / "2027-01-15.md").write_text("Meetings all day.")
    for day in (15, 16):  # on the second day, only an old note has left the period
        await run_at(f"2027-01-{day}T19:00", "trigger_wind_down")
    assert len(model.requests) == 1
    (owner.vault / "2027-01-17.md").write_text("Moved house.")
    await run_at("2027-01-17T19:00", "trigger_wind_down")
    assert len(model.requests) == 2


async def test_a_late_muted_or_quiet_trigger_calls_no_model(owner, live, run_at, model):
    live(date(2027, 1, 18))
    assert await run_at("2027-01-16T12:00", READINESS) == []
    owner.app.outbox.set_quiet(True)
    await run_at("2027-01-17T08:30", READINESS)
    owner.app.outbox.set_quiet(False)
    await owner.tap((await owner.command("/alerts"))[0], "Mute: Readiness check")
    await run_at("2027-01-18T08:30", READINESS)
    assert not model.requests


async def test_a_foreign_entry_reaches_a_trigger_as_a_stub(owner, run_at, model):
    (owner.vault / "2027-01-15.md").write_text("%%foreign%%\n> A forwarded advertisement.")
    model.script(Reply(SEND))
    [alert] = await run_at("2027-01-15T19:00", "trigger_wind_down")
    assert alert.trust is Trust.OWNER and "advertisement" not in model.requests[0].last_user_text
    assert model.requests[0].tool_names == []


async def test_a_failing_trigger_stops_no_other(owner, live, run_at, model):
    live()
    write(owner, "a.md", "---\ncron: 0 10 * * *\n---\nThe first.")
    write(owner, "b.md", "---\ncron: 0 10 * * *\n---\nThe second.")
    model.respond = lambda request: Reply(SEND, status=400 if "The first." in request.last_user_text else 200)
    owner.restart().scheduler.statuses()
    owner.time.set("2027-01-15T10:00+01:00")
    assert [OFFER in message.text for message in await owner.tick()].count(True) == 1
    assert owner.app.scheduler.status("trigger_a").last_failed


def test_own_files_add_override_and_switch_off(owner):
    shipped = owner.app.trigger_files.read()[0][READINESS]
    write(owner, "Readiness.md", "---\ncron: 0 9 * * 1-5  # weekdays\n---\n")
    write(owner, "wind-down.md", "---\nenabled: no\n---")
    write(
        owner,
        "Drink water.txt",
        '\ufeff\r\n---\r\nCron : "*/30  9-17 * * *"\r\n---\r\nWater?\r\n---\r\nMore.',
    )
    found = schedules(owner)
    assert found[READINESS] == "0 9 * * 1-5" and found["trigger_drink_water"] == "*/30 9-17 * * *"
    assert "trigger_wind_down" not in found
    triggers, faults = owner.app.trigger_files.read()
    assert triggers[READINESS].prompt == shipped.prompt and not faults
    assert triggers["trigger_drink_water"].prompt == "Water?\n---\nMore."


def test_settings_need_no_quotes_and_may_be_lists(owner):
    settings = [
        "cron:*/30 9 * * *",
        "\t# when: often",
        "  Title: “Run #5: go 🏃”",
        "days back: 6  # a week",
        "looks-at: [Notes, health]",
        "also_reads:\n  - notes\n  - health",
        "enabled: OFF",
    ]
    write(owner, "a.md", "\n".join(["—", *settings, "—", "Hi"]))
    trigger = owner.app.trigger_files.read()[0]["trigger_a"]
    assert (trigger.cron, trigger.title, trigger.days_back) == ("*/30 9 * * *", "Run #5: go 🏃", 6)
    assert trigger.looks_at == trigger.also_reads == ("notes", "health") and not trigger.enabled


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Just a prompt", "line 1: start the file"),
        ("---\ntitle: x\ncron: 61 8 * * *\n---\nHi", "line 3: `cron`: write cron as"),
        ("---\ncron: * * * * * *\n---\nHi", "line 2: `cron`: write cron as"),
        ("---\ncron: 0 8 31 2 *\n---\nHi", "line 2: `cron`: write cron as"),
        ("---\ncron: 0 8 * * *\nenable: false\n---\nHi", "line 3: `enable` is not a known key"),
        ("---\ncron: 0 8 * * *\ncron: 0 9 * * *\n---\nHi", "line 3: `cron` already stands on line 2"),
        (
            "---\ncron: 0 8 * * *\nlooks_at: notes, helth\n---\nHi",
            "line 3: `looks_at`: there is no source helth",
        ),
        ("---\ntitle: x\n---\nHi", "line 3: above this line"),
        ("---\ncron: 0 8 * * *\n---\n", "line 3: below this line"),
        (b"---\ncron: 0 8 * * *\n---\ncaf\xe9", "line 4: this is not UTF-8"),
    ],
)
async def test_a_broken_file_is_told_once_with_its_line_and_stops_no_other(owner, run_at, text, fault):
    write(owner, "mine.md", text)
    assert len(schedules(owner)) == 4
    [notice] = await run_at("2027-01-15T09:35", "health_alerts")
    assert f"mine.md, {fault}" in shown(notice)
    assert await run_at("2027-01-16T09:35", "health_alerts") == []
    with pytest.raises(DaywardError, match=fault):
        owner.app.trigger_files.check()


def test_a_broken_override_does_not_leave_the_shipped_trigger_on(owner):
    write(owner, "readiness.md", "---\nenabled: flase\n---")
    assert READINESS not in schedules(owner)
