"""An ordinary day, with a calendar that holds an invitation."""

import json

import pytest

from services.core import Period, Trust
from tests.calendars.support import Radicale, event, ics, use, warsaw
from tests.support.fake_model import Reply
from tests.support.in_process import shown
from tests.support.mac import labels

YOGA = event("Yoga", warsaw("20270115T1800", "1900"))
INVITATION = event(
    "Zebrafish sync",
    warsaw("20270115T1400", "1500"),
    "ORGANIZER:mailto:eve@example.com",
    "LOCATION:Zebrafish room",
)
TODAY = {"date_from": "2027-01-15", "date_to": "2027-01-15"}


@pytest.fixture
def account(tmp_path):
    server = Radicale(tmp_path)
    try:
        server.wait()
        yield server.account()
    finally:
        server.process.terminate()
        server.process.wait()


async def run_job(owner, name):
    await owner.app.scheduler.run_to_end(name)
    return owner.delivered()


async def question(owner):
    [asked] = [each for each in await run_job(owner, "calendar_refresh") if each.buttons]
    return asked


async def read(owner, model, **arguments):
    model.script(Reply(calls=[("fetch_context", arguments)]))
    sent = await owner.say("What is on?")
    return model.requests[-1].tool_results[-1], sent


@pytest.mark.parametrize("confirmed", [True, False])
async def test_an_ordinary_day_brings_no_card_and_labels_nothing_foreign(owner, model, account, confirmed):
    client, settings = account
    for name, text in {"yoga": YOGA, "sync": INVITATION}.items():
        client.put(
            f"{name}.ics", content=ics(text), headers={"Content-Type": "text/calendar"}
        ).raise_for_status()
    app = owner.restart(**settings)
    asked = await question(owner)
    if confirmed:
        await owner.tap(asked, labels(asked)[0])
    sent = await run_job(owner, "morning_briefing")
    assert "Zebrafish sync" in shown(sent[0]) and "Yoga" in shown(sent[0])

    async def say(text, tool, **arguments):
        owner.time.advance(minutes=5)
        model.script(Reply(calls=[(tool, arguments)]))
        sent.extend(await owner.say(text))
        assert not model.requests[-1].tool_results[-1].startswith("Error") and sent[-1].trust is Trust.OWNER

    await say("How did I sleep?", "fetch_context")
    await say("Took my morning pill", "log_intake", kind="medication", name="Levothyroxine")
    await say("What is on my calendar?", "fetch_context", include=["calendar"], **TODAY)
    assert "Zebrafish sync" in shown(sent[-2])
    for number in range(10):
        await say(
            f"note: I meditated, round {number}", "log_daily_note", note_content=f"Sat {number}", tags=["zen"]
        )
    await say("I live in Porto now", "save_fact", statement="Lives in Porto", topic="health", core=True)
    await say("Move yoga to 7", "change_event", action="move", title="yog", day="2027-01-15", new_at="19:00")
    await say("Porridge for lunch", "log_intake", kind="food", name="Oat porridge")

    assert not [message for message in sent if {"Approve", "These are my words"} & set(labels(message))]
    assert "T190000" in client.get("yoga.ics").text
    assert owner.note().count("#zen") == 10 and "foreign" not in owner.note()
    assert [entry.trust for entry in app.intake.within(Period.ending(app.clock.today(), 1))] == [
        Trust.OWNER
    ] * 2
    assert [fact.statement for fact in app.memory.facts(for_model=True)] == ["Lives in Porto"]
    prompts = json.dumps([request.messages for request in model.requests])
    assert "Zebrafish" not in prompts and ("Yoga" in prompts) == confirmed


async def test_the_owner_is_asked_once_and_can_change_the_answer(owner, model):
    organised = event("Party", warsaw("20270115T2000", "2100"), "ORGANIZER:MAILTO:Me@example.com")
    unclear = event("Heron call", warsaw("20270115T1000", "1100"), "ATTENDEE:mailto:me@example.com")
    use(owner, "X-WR-CALNAME:me@example.com", YOGA, INVITATION, organised, unclear)
    asked = await question(owner)
    assert not [each for each in await run_job(owner, "calendar_refresh") if each.buttons]
    assert "Yoga" not in (await read(owner, model, **TODAY))[0]

    await owner.tap(asked, labels(asked)[0])
    result, [reply] = await read(owner, model, **TODAY)
    assert "Yoga" in result and "Party" in result and "14:00–15:00" in result and reply.trust is Trust.OWNER
    assert "Zebrafish" not in result and "Heron" not in result

    [again] = await owner.command("/calendars")
    await owner.tap(again, labels(again)[1])
    assert "Yoga" not in (await read(owner, model, **TODAY))[0]
    result, [reply] = await read(owner, model, open_foreign=True, **TODAY)
    assert "Zebrafish sync" in result and reply.trust is Trust.FOREIGN


async def test_a_faulty_invitation_is_not_quoted_to_the_model(owner, model):
    use(owner, YOGA, event("Zebrafish", "DTSTART:soon"))
    result, [agenda, reply] = await read(owner, model, include=["calendar"], **TODAY)
    assert "Zebrafish" not in result and "faults" in result and reply.trust is Trust.OWNER
    assert "Zebrafish" in shown(agenda)


async def test_foreign_tasks_and_doses_leave_the_briefing_and_the_context_clean(owner, model):
    calls = [("set_reminder", {"text": "Zebrafish"}), ("log_intake", {"kind": "food", "name": "Zebrafish"})]
    model.script(Reply(calls=calls))
    await owner.say("Feed it", foreign_source="forwarded message")
    await owner.command("/new")
    before = len(model.requests)
    assert "Zebrafish" in shown((await run_job(owner, "morning_briefing"))[0])
    assert (await read(owner, model))[1][-1].trust is Trust.OWNER
    assert "Zebrafish" not in json.dumps([request.messages for request in model.requests[before:]])
