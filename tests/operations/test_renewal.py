import asyncio
import threading

import pytest

from assistant.turn import Profile, Turn
from services.core.inbox import InboxState
from services.core.locks import file_lock
from services.core.outbox import Message
from services.operations import renewal
from tests.support.fake_model import Reply


@pytest.fixture
def large(owner, monkeypatch, tmp_path):
    (tmp_path / "code/services").mkdir(parents=True)
    (tmp_path / "code/config.py").touch()
    (tmp_path / "code/packages").mkdir()
    (tmp_path / "code/python").touch()
    monkeypatch.setattr(renewal, "CHECKOUT", tmp_path / "code")
    monkeypatch.setattr(renewal, "_INSTALLED", (tmp_path / "code/python", tmp_path / "code/packages"))
    monkeypatch.setattr(renewal, "_is_large_and_alone", lambda: True)
    monkeypatch.setattr(renewal, "load_settings", lambda: owner.app.settings)
    return owner.restart().renewal


async def test_a_large_bot_restarts_only_after_a_silence_and_says_nothing(owner, large):
    await owner.command("/ping")
    owner.time.advance(minutes=1)
    await owner.command("/ping")
    owner.time.advance(minutes=4)
    assert not large.is_due()
    owner.time.advance(minutes=1)
    assert large.is_due()
    large.note_use()
    assert not large.is_due()

    owner.app.restarter.request_silently()
    await owner.app.restarter.until_due()
    owner.restart().restarter.announce_return()
    assert not owner.delivered() and not owner.app.db.get_state("restart")


def test_a_bot_that_is_large_from_its_start_restarts_once_an_hour_at_most(owner, large):
    owner.time.advance(minutes=59)
    assert not large.is_due()
    owner.time.advance(minutes=1)
    assert large.is_due()


def test_unfinished_work_or_a_saved_setting_keeps_it_running(owner, large, monkeypatch):
    inbox = owner.app.channel.inbox
    number = inbox.store("a", "{}", owner.app.clock.now())
    owner.time.advance(hours=2)
    assert not large.is_due()
    inbox.move(number, InboxState.DONE)
    owner.time.advance(minutes=5)
    assert large.is_due()
    changed = owner.app.settings.model_copy(update={"private_folders": "Diary"})
    monkeypatch.setattr(renewal, "load_settings", lambda: changed)
    assert not large.is_due()


@pytest.mark.parametrize("pulled", ["config.py", "services/new.py", "services/099_new.sql", "packages/new"])
async def test_it_never_restarts_into_code_that_was_pulled_since_its_start(owner, large, tmp_path, pulled):
    owner.time.advance(hours=1)
    assert large.is_due()
    await asyncio.sleep(0.02)  # Time stamps lag a little behind the clock.
    (tmp_path / "code" / pulled).touch()
    assert not large.is_due()


async def test_work_that_no_message_began_keeps_it_running(owner, large, model):
    app, hold = owner.app, threading.Event()
    owner.time.advance(hours=1)
    with file_lock(app.settings.lock_path("doctor")):
        assert not large.is_due()

    model.script(Reply("Done.", hold=hold))
    turn = asyncio.create_task(
        app.channel.runner.ask(Profile("reflection"), Turn("a", app.clock.now()), "Hi")
    )
    await asyncio.sleep(0)
    assert not large.is_due()
    hold.set()
    app.outbox.put(Message(await turn))
    assert not large.is_due()
    assert owner.delivered() and large.is_due()


def test_it_keeps_running_once_its_python_is_gone(owner, large, tmp_path):
    owner.time.advance(hours=1)
    assert large.is_due()
    (tmp_path / "code/python").unlink()
    assert not large.is_due()


def test_an_import_that_no_message_began_is_not_cut_off(owner, large):
    owner.time.advance(hours=1)
    with owner.app.importer._lock():
        assert not large.is_due()
    assert large.is_due()


async def test_a_reminder_goes_out_first(owner, large):
    owner.time.advance(hours=1)
    await owner.command("/remind in 6 minutes: tea")
    owner.time.advance(minutes=5, seconds=59)
    assert not large.is_due()
    owner.time.advance(seconds=1)
    assert await owner.app.reminder_delivery.send_next() and not large.is_due()
    assert owner.delivered() and large.is_due()


async def test_an_open_form_keeps_it_running(owner, large):
    await owner.command("/connect_garmin")
    owner.time.advance(minutes=9)
    assert not large.is_due()
    await owner.command("/cancel")
    owner.time.advance(minutes=5)
    assert large.is_due()
