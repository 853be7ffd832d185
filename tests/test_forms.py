from datetime import timedelta

import pytest

from bot.command import Command
from tests.support.in_process import shown


@pytest.fixture
def finished():
    return []


@pytest.fixture
def install(owner, finished):
    async def sign_up(call):
        answers = [
            await call.ask("Name?"),
            await call.ask("Size?", ("Small", "Large")),
            await call.ask("Password?", secret=True),
        ]
        finished.append((call.key, answers))
        return "Signed up."

    def install():
        owner.app.dispatcher.commands["sign_up"] = Command(
            name="sign_up", description="", run=sign_up, asks=True
        )

    install()
    return install


async def test_a_form_takes_text_buttons_and_a_secret_that_is_stored_nowhere(owner, install, finished):
    await owner.command("/sign_up")
    [size] = await owner.reply("Ada")
    await owner.tap(size, "Large")
    assert "closed" in shown((await owner.tap(size, "Small"))[0])
    assert owner.app.dispatcher.command(0, "/hunter2secret") is None
    assert [message.text for message in await owner.reply("/hunter2secret")] == ["Signed up."]
    assert finished == [("update:1", ["Ada", "Large", "/hunter2secret"])]
    assert not any(b"hunter2" in file.read_bytes() for file in owner.app.db.path.parent.glob("dayward.db*"))


async def test_a_form_goes_on_after_a_restart_without_asking_again(owner, install, finished):
    await owner.command("/sign_up")
    [size] = await owner.reply("Ada")
    await owner.restart().recover()
    install()
    owner.app.dispatcher.command(1, "/sign_up")
    assert await owner.answers() == []
    await owner.tap(size, "Small")
    await owner.reply("pw")
    assert finished == [("update:1", ["Ada", "Small", "pw"])]


async def test_cancel_and_a_late_answer_close_the_form(owner, install, finished):
    await owner.command("/sign_up")
    assert [message.text for message in await owner.command("/cancel")] == ["Cancelled."]
    await owner.command("/sign_up")
    late = owner.app.inbox.store(None, "A note.", owner.app.clock.now() + timedelta(minutes=11))
    assert not owner.app.forms.take(owner.app.inbox.get(late), "A note.")
    assert "no answer in time" in (await owner.answers())[0].text and not finished
