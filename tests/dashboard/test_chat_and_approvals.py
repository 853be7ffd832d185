import asyncio
import json
import sqlite3
import threading
from contextlib import closing

from assistant.turn import Turn
from bot.channel import Channel
from bot.dashboard.chat import Chat
from services.core import Database
from services.core.database import MIGRATIONS
from services.core.outbox import File, Message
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
    assert "holds a secret" in (await served.say("Key: /set_env llm_api_key sk-1234567890")).text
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
    first, second = await served.buttons("/waiting", "approve")

    clicks = await asyncio.gather(*(served.http.post(first) for _ in range(3)))
    assert sorted(click.status_code for click in clicks) == [204, 400, 400]
    assert "already been answered" in shown((await owner.tap(emma, "Approve"))[-1])

    await owner.tap(persuasion, "Reject")
    assert "already been answered" in (await served.http.post(second)).text
    assert loans.read_text() == "Emma 7\n"
    assert "Nothing is waiting" in await served.text("/waiting")


async def test_a_question_is_cancelled_and_not_rejected(served, owner):
    await owner.command("/remind tomorrow 9am CT scan")
    page = await served.text("/waiting")
    assert "When shall I remind you?" in page and "Cancel" in page and "Reject" not in page


async def test_a_skill_that_is_off_is_off_here_too(owner):
    owner.app.skills.are_on = lambda skills: set()
    channel = Channel(owner.app, "dashboard")
    assert not channel.gate.available()
    assert channel.gate.tools is owner.app.gate.tools and channel.gate is not owner.app.gate


async def test_undo_works_once_and_then_its_button_is_gone(served, owner, model):
    model.respond = saves_each_message
    await served.say("Ran 5 km.")
    await until(lambda: "Noted: Ran 5 km." in served.said())
    [undo] = await served.buttons("/chat")
    await served.http.post(undo)
    await until(lambda: any("↩️" in text for text in served.said()))
    assert "Ran 5 km." not in owner.note()
    await until(
        lambda: all(row["buttons"] == "[]" for row in owner.app.db.all("SELECT * FROM dashboard_chat"))
    )


async def test_a_released_chat_keeps_its_buttons(owner):
    with closing(sqlite3.connect(owner.app.db.path.with_name("old.db"))) as old:
        for script in sorted(MIGRATIONS.glob("*.sql")):
            if script.name < "027":
                old.executescript(script.read_text())
        button = ["Undo ✓", "undo", "7"]
        old.execute(
            "INSERT INTO outbox (channel, message, urgency, queued_at, state) VALUES (?, ?, '', 0, 'sent')",
            ("dashboard", json.dumps(["Saved ✓", [[button]], "owner", None, None])),
        )
        old.execute(
            "INSERT INTO dashboard_chat VALUES (1, 0, 0, 'Saved ✓', ?, NULL, NULL)", [json.dumps([button])]
        )
        old.executescript("PRAGMA user_version = 26")
    owner.app.db = Database(owner.app.db.path.with_name("old.db"))
    chat = Chat(owner.app)
    assert await chat._deliver()
    [(label, code)] = json.loads(chat.messages()[0]["buttons"])
    assert [label, *chat.channel.outbox.pressed(code).button[1:3]] == button


async def test_a_file_is_a_download_and_never_a_page(served, owner):
    Channel(owner.app, "dashboard").outbox.put(Message("Here.", file=File("ü.html", b"<script>")))
    await served.say("/new")
    await until(lambda: "Here." in served.said())
    download = await served.http.get(f"/chat/{served.said().index('Here.') + 1}/file")
    assert (download.content, download.headers["content-type"]) == (b"<script>", "application/octet-stream")
