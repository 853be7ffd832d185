import asyncio
import threading

from assistant.turn import Turn
from bot.dashboard.chat import Channel
from services.outbox import File, Message
from tests.dashboard.conftest import until
from tests.support.fake_model import Reply
from tests.support.in_process import saves_each_message, shown


async def test_a_message_is_answered_once_and_only_here(served, owner, model):
    model.respond = saves_each_message
    for _ in range(2):  # the browser did not get the first answer
        assert (await served.say("Ran 5 km.")).status_code == 204
    await until(lambda: "Noted: Ran 5 km." in served.said())
    assert owner.note().count("Ran 5 km.") == served.said().count("Ran 5 km.") == 1
    assert not owner.delivered()

    model.script(Reply("Well done."))
    await owner.say("What did I do?")
    assert "Ran 5 km." in str(model.requests[-1].messages)
    assert "Well done." not in await served.text("/chat")


async def test_a_turn_that_was_cut_short_is_finished_with_no_second_note(served, owner, model):
    hold = threading.Event()
    model.script(Reply(calls=[("log_daily_note", {"note_content": "Swam."})]), Reply("Lost", hold=hold))
    await served.say("Swam. Was that wise?")
    await until(lambda: len(model.requests) == 2)
    model.script(Reply("Yes."))
    await served.restart()
    hold.set()
    await until(lambda: "Yes." in served.said())
    assert owner.note().count("Swam.") == 1


async def test_commands_that_hold_or_show_secrets_are_refused_and_not_stored(served, owner, model):
    for text in (
        "/set_env LLM_API_KEY sk-1234567890",
        "/set_evn LLM_API_KEY sk-1234567890",
        "/read_env LLM_API_KEY",
    ):
        assert "Send that command in Telegram" in (await served.say(text)).text
    assert not owner.app.db.all("SELECT * FROM inbox") and not served.said()
    await served.say("/new")
    await until(lambda: "New conversation. Your notes stay as they are." in served.said())
    assert not model.requests


async def test_an_approval_runs_once_whoever_else_taps(served, owner, loans):
    await owner.app.mcp.test()
    for number, title in enumerate(["Emma", "Persuasion"], 1):
        turn = Turn(f"test:{number}", owner.app.clock.now())
        await owner.app.gate.call(turn, "library_borrow", f'{{"title": "{title}"}}')
    emma, persuasion = owner.delivered()
    assert "Emma" in await served.text("/waiting")

    clicks = await asyncio.gather(*(served.http.post("/approvals/1/approve") for _ in range(3)))
    assert sorted(click.status_code for click in clicks) == [200, 400, 400]
    assert "already been answered" in shown((await owner.tap(emma, "Approve"))[-1])

    await owner.tap(persuasion, "Reject")
    assert "already been answered" in (await served.http.post("/approvals/2/approve")).text
    assert loans.read_text() == "Emma 7\n"
    assert "Nothing is waiting" in await served.text("/waiting")


async def test_a_skill_that_is_off_is_off_here_too(owner):
    owner.app.gate.switched_on = lambda skills: set()
    channel = Channel(owner.app)
    assert not channel.gate.available()
    assert channel.index is owner.app.index and channel.mcp is owner.app.mcp


async def test_undo_works_once_and_then_its_button_is_gone(served, owner, model):
    model.respond = saves_each_message
    await served.say("Ran 5 km.")
    await until(lambda: "Noted: Ran 5 km." in served.said())
    assert "/chat/2/buttons/0" in await served.text("/chat")
    await served.http.post("/chat/2/buttons/0")
    await until(lambda: served.said()[-1].startswith("↩️"))
    assert "Ran 5 km." not in owner.note()
    assert (await served.http.post("/chat/2/buttons/0")).status_code == 400


async def test_a_file_is_a_download_and_never_a_page(served, owner):
    Channel(owner.app).outbox.put(Message("Here.", file=File("ü.html", b"<script>")))
    await served.say("/new")
    await until(lambda: "Here." in served.said())
    download = await served.http.get(f"/chat/{served.said().index('Here.') + 1}/file")
    assert (download.content, download.headers["content-type"]) == (b"<script>", "application/octet-stream")
