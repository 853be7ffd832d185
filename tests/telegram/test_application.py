"""The library's application, as the stored inbox feeds it."""

import subprocess
import sys

import pytest

from services.core.inbox import InboxState
from tests.media.samples import Phone


@pytest.fixture
def owner(tmp_path, driven_time, telegram, monkeypatch):
    monkeypatch.setattr("bot.telegram.sender.BURST", 1000)
    return Phone(tmp_path, driven_time, telegram, None)


async def test_a_message_waits_while_the_application_cannot_start(owner, telegram):
    telegram.fail("getMe", 502, "Bad Gateway")
    assert not await owner.write("Ran 5 km.")
    assert len(owner.app.inbox.waiting(InboxState.NEW)) == 1
    assert await owner.settle() and "Ran 5 km." in owner.note()


@pytest.mark.parametrize("typed", ["/PING", "/ping@another_bot", " /ping"])
async def test_a_command_is_one_however_it_is_typed(owner, typed):
    assert [message.text for message in await owner.write(typed)] == ["Pong."]


async def test_a_form_lets_commands_and_forwards_pass_and_goes_on_after_a_restart(owner, telegram):
    await owner.write("/log_drug")
    assert [message.text for message in await owner.write("/ping")] == ["Pong."]
    await owner.restart().recover()
    telegram.say("Not mine", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "Anna"})
    await owner.settle()
    assert "How many" in (await owner.write("Aspirin"))[0].text
    assert "Aspirin" in (await owner.write("2"))[0].text
    await owner.write("After the form")
    assert "Not mine" in owner.note() and "After the form" in owner.note()


@pytest.mark.parametrize("ending", ["cancelled", "late"])
async def test_what_follows_a_closed_form_is_a_message(owner, ending):
    await owner.write("/log_drug")
    if ending == "late":
        owner.time.advance(minutes=11)
    else:
        assert [message.text for message in await owner.write("/cancel")] == ["Cancelled."]
    await owner.write("Ran 5 km.")
    assert "Ran 5 km." in owner.note()


async def test_a_message_whose_screening_fails_goes_no_further(owner, monkeypatch):
    monkeypatch.setattr(owner.app.inbox, "name", lambda *_: 1 / 0)
    [reply] = await owner.write("Ran 5 km.")
    assert reply.text.startswith("⚠️") and not owner.note()


def test_building_the_app_does_not_import_the_library(tmp_path):
    code = f"""
import sys
from bot.app import App
from config import build_settings
App(build_settings({{"DAYWARD_HOME": {str(tmp_path)!r}}}), "terminal").channel.dispatcher
unneeded = "telegram", "services.health.imports", "services.diaries.storing", "services.reminders.readings"
sys.exit(any(name in sys.modules for name in unneeded))"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
