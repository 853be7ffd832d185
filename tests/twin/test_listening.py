import subprocess
import sys

import pytest

from services.core import DaywardError, Unavailable
from tests.support.bot_process import Installation
from tests.support.in_process import Owner, shown
from tests.twin.office import ANSWER, twin_model
from tests.twin.synapse import Person


def texts(office):
    return [said.text for said in office.app.work_chat.latest(-1, "1")]


def test_the_running_bot_drafts_sends_once_into_the_thread_and_misses_nothing(
    synapse, tmp_path, telegram, model
):
    me, ana, bob = (Person(synapse, name) for name in ("Me", "Ana", "Bob"))
    room, model.respond = me.open_room(ana, bob, name="Platform"), twin_model
    ana.say(room, "An old question?")
    root = me.say(room, "Deploying today.")
    with Installation(tmp_path, telegram, model, **me.settings) as bot:
        bot.home.mkdir()
        (bot.home / "twin.yaml").write_text("settle_seconds: 0.2")
        bot.start()
        app = Owner(tmp_path, lambda: 0, **me.settings).app
        telegram.wait_until(lambda: app.work_chat.get(root), 120)
        question = ana.say(room, "Where is the runbook?", thread=root)
        card = telegram.wait_for("Where is the runbook?", 60)
        assert card.buttons == ["Approve", "Edit", "Reject"]
        telegram.tap(card, "Approve")
        telegram.tap(card, "Approve")
        telegram.wait_for("Sent.")
        telegram.wait_for_notice("already been answered")
        bot.kill()

        missed = [bob.say(room, f"Log line {number}.") for number in range(100)]
        ana.say(room, "Are you back?")
        bot.start()
        telegram.wait_for("Are you back?", 120)
        assert [said.event_id for said in app.work_chat.latest(-1, "sender = ?", bob.id)] == missed
        sorted_lines = "\n".join(request.last_user_text for request in model.requests)
        assert all(f"Log line {number}." in sorted_lines for number in range(100))
        assert "Traceback" not in bot.output.read_text()
    [_, reply] = ana.heard(room, me)
    assert reply["body"] == ANSWER
    assert reply["m.relates_to"] == {
        "rel_type": "m.thread",
        "event_id": root,
        "is_falling_back": True,
        "m.in_reply_to": {"event_id": question},
    }
    assert not [message for message in telegram.sent if "An old question?" in message.text]


async def test_a_room_that_was_joined_while_down_is_read_and_a_replay_doubles_nothing(office):
    await office.listen()
    key = f"matrix:{office.me.id}"
    place, room = office.app.db.get_state(key), office.me.open_room(office.ana)
    lines = [f"Line {number}." for number in range(12)]
    for line in lines:
        office.ana.say(room, line)
    office.rules(settle_seconds=0)
    await office.settle()
    office.app.db.set_state(key, place)
    office.restart()
    await office.settle()
    assert texts(office) == [fields["text"] for *_, fields in office.emitted] == lines


async def test_a_burst_settles_into_one_event_for_workflows(office):
    room = await office.room(office.bob, name="Platform")
    first = office.ana.say(room, "Quick one.")
    office.bob.say(room, "Build passed.", msgtype="m.notice")
    second = office.ana.say(room, "Where is it?")
    await office.listen()
    assert await office.work() == office.emitted == []
    assert len(await office.settle()) == 1
    fields = {"room": room, "room_name": "Platform", "thread": "", "event_id": first, "is_group": True}
    fields |= {"sender": office.ana.id, "sender_name": "Ana", "text": "Quick one.\nWhere is it?"}
    fields |= {"intent": "question", "priority": "normal", "reports_fault": False, "parts": (first, second)}
    assert office.emitted == [("chat.message", first, fields)]


async def test_edits_quotes_files_and_odd_events(office):
    room = await office.room()
    mine, hers = office.me.say(room, "Mine."), office.ana.say(room, "Tpyo.")
    for target in (mine, hers):
        edit = {
            "m.relates_to": {"rel_type": "m.replace", "event_id": target},
            "m.new_content": {"body": "Typo."},
        }
        office.ana.say(room, "* Typo.", **edit)
    office.ana.say(room, f"> <{office.me.id}> Mine.\n\nAgreed.")
    office.ana.say(room, "plan.png", msgtype="m.image")
    office.ana.say(room, "Odd.", formatted_body=7, **{"m.relates_to": "none"})
    await office.settle()
    assert texts(office)[2:] == ["Mine.", "Typo.", "Agreed.", "[image: plan.png]", "Odd."]


async def test_leaving_a_room_withdraws_its_drafts(office):
    room = await office.room()
    office.ana.say(room, "Where is it?")
    await office.settle()
    office.me.call("POST", f"rooms/{room}/leave", {})
    assert await office.settle() == [] and "you have left" in office.card_now()
    assert not office.app.work_chat.rooms()


async def test_an_encrypted_room_is_reported_once_and_gets_no_plain_text(office):
    room = await office.room(name="Secrets")
    office.ana.say(room, "Where is it?")
    await office.settle()
    office.me.call("PUT", f"rooms/{room}/state/m.room.encryption", {"algorithm": "m.megolm.v1.aes-sha2"})
    assert "encrypted work rooms: Secrets" in shown((await office.settle())[-1])
    assert "Withdrawn" in office.card_now() and not office.app.drafts.waiting()
    office.ana.say(room, "Still there?")
    assert await office.settle() == office.replies(room) == []


async def test_a_wrong_token_and_a_stopped_server_each_get_a_line(office, model):
    office.restart(MATRIX_ACCESS_TOKEN="syt_not_a_token_at_all")
    with pytest.raises(DaywardError, match="refuses MATRIX_ACCESS_TOKEN"):
        await office.listen()
    office.restart(MATRIX_URL=model.origin)
    with pytest.raises(Unavailable, match="HTTP 404"):
        await office.listen()
    model.stop()
    with pytest.raises(Unavailable, match="cannot be reached"):
        await office.listen()


def test_without_the_library_the_owner_gets_one_line(tmp_path, telegram, model):
    (tmp_path / "nio.py").write_text("raise ImportError")
    settings = {"MATRIX_URL": model.origin, "MATRIX_ACCESS_TOKEN": "syt_1234", "PYTHONPATH": str(tmp_path)}
    with Installation(tmp_path, telegram, model, **settings).start() as bot:
        assert "dayward[work]" in telegram.wait_for("needs matrix-nio", 120).text
        assert "Traceback" not in bot.output.read_text()


def test_unconfigured_the_twin_is_not_even_imported(tmp_path):
    code = """
import sys, config, bot.app
app = bot.app.App(config.build_settings({"DAYWARD_HOME": sys.argv[1]}), "telegram")
app.jobs(), app.index.corpora
print(list({*app.skills.tools, *app.channel.dispatcher.commands} & {"drafts", "send_work_message"}))
print([name for name in sys.modules if name.startswith(("nio", "services.twin", "scheduled_tasks.twin"))])
"""
    printed = subprocess.run(
        [sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True
    )
    assert printed.stdout.split() == ["[]", "[]"]


async def test_malformed_events_hold_up_nothing(office):
    room = office.ana.open_room(office.me)
    await office.settle()
    kinds = ("m.text", "m.image", "m.file", "m.location", "m.notice", "unheard.of")
    keys = ("format", "url", "file", "info", "m.relates_to", "m.new_content")
    for kind in kinds:
        office.ana.say(room, "Odd.", msgtype=kind, format="org.matrix.custom.html")
        for value in (7, [], {"key": 1, "rel_type": [], "thumbnail_file": 3}):
            office.ana.say(room, "Odd.", msgtype=kind, **dict.fromkeys(keys, value))
    office.ana.say(room, "Last.")
    await office.settle()
    assert (len(texts(office)), texts(office)[-1]) == (25, "Last.")
