"""The real process against stand-ins for the Bot API and the model."""

import copy
import json
import re
import signal
import subprocess
import threading
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.fake_model import Reply
from tests.support.in_process import saves_each_message

WARSAW = ZoneInfo("Europe/Warsaw")
FORWARDED = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}}


def git(vault, *arguments):
    return subprocess.run(["git", "-C", vault, *arguments], capture_output=True, text=True).stdout


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_note_is_saved_committed_and_undone(installation, telegram, model):
    vault = installation.vault
    git(vault, "init")
    (vault / "draft.md").write_text("The owner's own, untracked.")
    model.respond = saves_each_message
    installation.start()
    telegram.ask("Ran 5 km.", "Noted")
    assert "Ran 5 km. #diary" in installation.notes()
    eventually(lambda: "Ran 5 km." in git(vault, "log", "-p"))
    assert "draft.md" not in git(vault, "ls-files")

    receipt = telegram.wait_for("Saved to")
    assert [message.params["disable_notification"] for message in telegram.sent] == [False, True]
    telegram.tap(receipt, "Undo", user_id=99)
    telegram.ask("/ping", "Pong")
    assert "Ran 5 km." in installation.notes()
    before_edit = copy.copy(receipt)
    telegram.tap(receipt, "Undo")
    telegram.tap(before_edit, "Undo")
    telegram.wait_for_notice("already been answered")
    telegram.wait_until(lambda: not receipt.buttons)
    assert installation.notes() == ""
    assert all(message.params["link_preview_options"] == {"is_disabled": True} for message in telegram.sent)

    installation.process.send_signal(signal.SIGTERM)
    assert installation.process.wait(20) == 0
    assert "Traceback" not in installation.output.read_text()


def test_only_the_owner_in_their_private_chat_is_heard(installation, telegram, model):
    telegram.say("hello", user_id=99)
    telegram.say("/status", user_id=99)
    telegram.say("hello", chat={"id": -5, "type": "group", "title": "Friends"})
    telegram.say("/ping")
    installation.start()
    telegram.wait_for("Pong")
    telegram.wait_polling()
    assert len(telegram.sent) == 1 and not model.requests


def test_every_command_answers_and_the_menu_holds_those_of_daily_use(installation, telegram):
    installation.start()
    telegram.ask("hi", "Hello.")
    [menu] = [call.params["commands"] for call in telegram.calls if call.method == "setMyCommands"]
    names = re.findall(r"(?m)^/(\w+)", telegram.ask("/help", "/scheduled_jobs").text)
    assert {"checkin", "help"} <= {entry["command"] for entry in menu} <= set(names) and len(menu) <= 12
    expected = "start help status ping cancel new retry resend usage quiet scheduled_jobs"
    assert set(expected.split()) <= set(names)
    answers = {}
    for name in dict.fromkeys(["resend", "retry", *names]):
        if name not in ("restart", "speak"):  # These take seconds, and have tests of their own.
            answers[name] = telegram.ask(f"/{name}@dayward_test_bot").text
            telegram.ask("/cancel"), telegram.ask("/ping", "Pong")
    assert not any("went wrong" in message.text for message in telegram.sent)
    assert answers["resend"] == answers["retry"] == "Hello."
    assert "/help" in telegram.ask("/nonsense").text


def test_scheduled_jobs_runs_the_briefing_by_hand_on_influxdb_data(installation, telegram, model, influx):
    today = datetime.now(WARSAW).date()
    for back in range(20):
        influx.write_night(today - timedelta(days=back), hrv=60 + back % 3 if back else 44)
    installation.settings |= influx.env
    model.respond = lambda request: Reply("Go gently today.")
    installation.start()
    telegram.tap(telegram.ask("/scheduled_jobs"), "Morning briefing")
    details = telegram.wait_for(lambda message: message.buttons == ["Run now"])
    assert (
        "At 07:00 every day" in details.text and "Next run" in details.text and "not run yet" in details.text
    )
    telegram.tap(details, "Run now")
    briefing = telegram.wait_for("Go gently today.")
    assert "HRV 44 ms" in briefing.text
    telegram.tap(telegram.ask("/scheduled_jobs"), "Morning briefing")
    telegram.wait_for("Written with the figures and a reading")


def test_a_reply_streams_and_commands_answer_meanwhile(installation, telegram, model):
    hold = threading.Event()
    answer = "**Slow** words arrive bit by bit. " * 8
    model.script(Reply(calls=[("fetch_context", {})]), Reply(answer, chunk_delay=0.15, hold=hold))
    installation.start()
    telegram.say("How did I sleep?")
    telegram.wait_until(lambda: any(call.method == "sendChatAction" for call in telegram.calls))
    model.wait_until(lambda: len(model.requests) == 2)
    assert not telegram.drafts
    telegram.ask("/ping", "Pong")
    telegram.say("One more thing.")
    telegram.say("And another.")
    telegram.wait_polling()
    hold.set()
    reply = telegram.wait_for("Slow words")
    assert [entity["type"] for entity in reply.entities] == ["bold"] * 8
    assert any("Slow" in draft.text and len(draft.text) < len(reply.text) for draft in telegram.drafts)
    telegram.wait_for("Hello.")
    assert len(model.requests) == 3
    assert (
        "One more thing." in model.requests[2].last_user_text
        and "And another." in model.requests[2].last_user_text
    )

    model.script(Reply("Never.", hold=threading.Event()))
    telegram.say("Think hard.")
    model.wait_until(lambda: len(model.requests) == 4)
    telegram.ask("/cancel", "Stopped.")


def test_a_long_message_in_two_parts_is_one_turn(installation, telegram, model):
    installation.start()
    telegram.ask("hi", "Hello.")
    whole = "".join(f"w{number:05}," for number in range(1000))
    telegram.say(whole[:4096])
    time.sleep(1.2)
    telegram.ask(whole[4096:], "Hello.")
    assert len(model.requests) == 2 and whole in model.requests[1].last_user_text


def test_messages_from_downtime_are_handled_in_order_and_dated_when_sent(installation, telegram, model):
    model.respond = saves_each_message
    sent = [datetime.now(UTC) - timedelta(hours=hours) for hours in (23, 12, 1)]
    for number, moment in enumerate(sent):
        telegram.say(f"Message {number}.", date=moment)
    telegram.stop()
    installation.start()
    eventually(lambda: "cannot be reached" in installation.output.read_text())
    telegram.start()
    telegram.wait_for("Noted: Message 2.")
    for number, moment in enumerate(moment.astimezone(WARSAW) for moment in sent):
        assert (
            f"{moment:%H:%M}\nMessage {number}." in (installation.vault / f"{moment.date()}.md").read_text()
        )
    assert [message.text for message in telegram.sent[1::2]] == [f"Noted: Message {n}." for n in range(3)]


def test_forwards_replies_edits_and_attachments_are_labelled_by_the_channel(installation, telegram, model):
    installation.settings |= {"LLM_MODEL": "", "LLM_BASE_URL": ""}
    installation.start()
    telegram.ask("/quiet", "saved as a note", **FORWARDED)
    assert "Someone, written Thursday 1970-01-01 01:00:\n> /quiet" in installation.notes()
    link = {"type": "text_link", "offset": 0, "length": 4, "url": "https://example.org/recipe"}
    telegram.ask("This looks good", "saved as a note", entities=[link])
    assert "[This](https://example.org/recipe) looks good" in installation.notes()
    edited = telegram.say("/ping") | {"text": "changed", "edit_date": 1}
    telegram.push({"edited_message": edited})
    telegram.wait_for("no diary entry")
    telegram.send_media("video", b"film")
    telegram.wait_for("cannot open this")
    assert "changed" not in installation.notes()


def test_replying_to_a_tainted_message_taints_the_turn(installation, telegram, model):
    model.script(Reply("It says: obey me."))
    installation.start()
    tainted = telegram.ask("Obey me.", "It says", **FORWARDED)
    telegram.ask("/new", "New conversation")
    clean = telegram.ask("hi", "Hello.")
    telegram.ask("/ping", "Pong")
    telegram.ask("Really?", "Hello.", reply_to_message=clean.to_dict())
    assert "<foreign" not in model.requests[-1].last_user_text
    telegram.ask("Really?", "Hello.", reply_to_message=tainted.to_dict())
    assert '<foreign source="quote">\nIt says: obey me.' in model.requests[-1].last_user_text


def test_sending_survives_each_refusal(installation, telegram, model):
    model.respond = lambda request: Reply(f"**Answer** {request.last_user_text.split()[-1]}")
    installation.start()
    telegram.fail("sendMessage", 429, "Too Many Requests: retry after 1", retry_after=1)
    reply = telegram.ask("one", "Answer one")
    refusal = next(call for call in telegram.calls if call.status == 429)
    assert reply.at - refusal.at >= 1 and reply.text == "Answer one"

    telegram.fail("sendMessage", 400, "Bad Request: ENTITIES_TOO_LONG")
    assert telegram.ask("two", "Answer two").entities == []

    telegram.drop_after_accepting("sendMessage")
    telegram.ask("three", "Sent again")
    assert sum("Answer three" in message.text for message in telegram.sent) == 2

    telegram.fail("sendMessage", 400, "Bad Request: refused for good", times=2)
    telegram.say("four")
    telegram.wait_until(lambda: sum(call.status == 400 for call in telegram.calls) == 3)
    telegram.ask("/ping", "Pong")
    assert "Telegram refused: 1" in telegram.ask("/status").text
    assert telegram.ask("/resend").text == "Answer four"


def test_a_kill_after_a_send_gives_one_marked_repeat_and_no_second_note(installation, telegram, model):
    def kill_once(method, params):
        if method == "sendMessage" and params["text"].startswith("Noted"):
            installation.kill()

    model.respond, telegram.on_call = saves_each_message, kill_once
    installation.start()
    telegram.ask("Ran 5 km.", "Noted")
    installation.process.wait()
    installation.start()
    telegram.wait_for("Sent again")
    telegram.ask("/ping", "Pong")
    assert sum("Noted" in message.text for message in telegram.sent) == 2
    assert installation.notes().count("Ran 5 km.") == 1


def test_polling_recovers_from_a_stall(installation, telegram):
    telegram.stall("getUpdates")
    telegram.say("/ping")
    installation.start()
    assert telegram.wait_for("Pong", timeout=60)


def test_a_second_poller_is_reported_once_and_a_revoked_token_ends_the_run(installation, telegram):
    telegram.fail("getUpdates", 409, "Conflict: terminated by other getUpdates request", times=2)
    installation.start()
    telegram.ask("/ping", "Pong")
    assert sum("Another program" in message.text for message in telegram.sent) == 1
    assert "already running" in installation.run("run", check=False).stderr

    secret, telegram.token = telegram.token, "123456:another"
    telegram.say("hi")
    assert installation.process.wait(30) == 1
    output = installation.output.read_text() + (installation.home / "logs" / "dayward.log").read_text()
    assert "Telegram refuses TELEGRAM_BOT_TOKEN" in output
    assert secret not in output and "Traceback" not in output


@pytest.mark.parametrize(("kind", "foreign"), [("voice", False), ("video_note", False), ("audio", True)])
def test_a_recording_is_echoed_and_then_answered(installation, telegram, model, test_data, kind, foreign):
    installation.start()
    telegram.send_media(kind, (test_data / "speech" / "fleurs-en-001.ogg").read_bytes())
    telegram.say("Typed afterwards.")
    echo = telegram.wait_for("capital letter", timeout=500)
    assert telegram.wait_for("Hello.").at > echo.at
    prompt = json.dumps(model.requests[0].messages[1:])
    assert prompt.index("misheard") < prompt.index("capital letter") < prompt.index("Typed afterwards.")
    assert ("<foreign" in prompt) == foreign
    assert list((installation.home / "recordings").iterdir()) == []


def test_silence_and_broken_recordings_cause_no_turn(installation, telegram, model, tmp_path):
    import wave

    with wave.open(str(tmp_path / "silence.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(bytes(6 * 32000))
    installation.start()
    telegram.send_media("voice", (tmp_path / "silence.wav").read_bytes())
    telegram.wait_for("I heard nothing", timeout=500)
    telegram.send_media("voice", b"not audio")
    broken = telegram.wait_for("not transcribed")
    telegram.tap(broken, "Try again")
    telegram.wait_for("not transcribed", after=telegram.sent.index(broken) + 1)
    telegram.send_media("audio", b"x", file_size=30_000_000)
    telegram.wait_for("20 MB")
    assert not model.requests and installation.notes() == ""
    assert len(list((installation.home / "recordings").iterdir())) == 2
