import pytest

from services.core.inbox import InboxState
from services.operations import renewal


@pytest.fixture
def large(owner, monkeypatch):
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
