"""The real process, against the stand-in for Telegram."""

import subprocess
import sys

import psutil

from config import env_lines
from tests.support.fake_model import Reply

SECRET = "key-4f9a7c1e22b8d6"


def deleted(telegram, message):
    def is_deletion(call):
        return call.method == "deleteMessage" and call.params["message_id"] == message["message_id"]

    return telegram.wait_until(lambda: any(map(is_deletion, telegram.calls)), 30, "a deletion")


def test_secrets_come_and_go_without_a_trace_and_a_restart_happens_once(installation, telegram, model):
    def say(text, expected, **fields):
        seen = len(telegram.sent)
        return telegram.say(text, **fields), telegram.wait_for(expected, 60, after=seen)

    installation.start()
    typed, _ = say(f"/set_env OPENAI_API_KEY {SECRET}", "a secret of 18 characters")
    assert deleted(telegram, typed)

    say("/set_env_file SOME_JSON", "Send a text file")
    telegram.send_media("document", SECRET.encode("utf-16"), file_name="wide.txt")
    telegram.wait_for("not UTF-8")
    upload = telegram.send_media(
        "document", f'\ufeff{{\r\n"a": "{SECRET}"}}\r\n'.encode(), file_name="a.json"
    )
    telegram.wait_for("SOME_JSON is set")
    assert deleted(telegram, upload)
    telegram.send_media("document", SECRET.encode(), file_name="key", caption="/set_env_file GEMINI_API_KEY")
    telegram.wait_for("GEMINI_API_KEY is set")
    assert {name: value for _, name, value in env_lines(installation.home / ".env")} == {
        "OPENAI_API_KEY": SECRET,
        "SOME_JSON": f'{{\n"a": "{SECRET}"}}',
        "GEMINI_API_KEY": SECRET,
    }

    _, card = say("/read_env OPENAI_API_KEY", "••••••")
    assert not any(SECRET in message.text for message in telegram.sent)
    telegram.tap(card, "Reveal")
    revealed = telegram.wait_for(SECRET)
    telegram.tap(say("/read_env_file SOME_JSON", "••••••")[1], "Reveal")
    file = telegram.wait_for(lambda message: message.method == "sendDocument")
    assert file.params["document"] == f'{{\n"a": "{SECRET}"}}'.encode()
    model.script(Reply("It is a key."))
    say("What is this?", "It is a key.", reply_to_message=revealed.to_dict())
    assert deleted(telegram, say(revealed.text, "That held a secret")[0])
    say("/set_env BRIEFING_TIME 06:45", "/restart")

    for path in installation.folder.rglob("*"):
        assert not path.is_file() or path.name == ".env" or SECRET.encode() not in path.read_bytes(), path
    assert SECRET not in repr([request.messages for request in model.requests])

    _, answer = say("/restart", "Restarting")
    back = telegram.wait_for("✅ I am back.", 90)
    say("/start", "06:45")
    assert answer.at < back.at and installation.process.poll() is None
    telegram.wait_until(lambda: revealed.deleted and file.deleted, 30, "the revealed secrets to go")

    installation.kill()
    installation.start()
    say("/start", "06:45")
    assert [message.text for message in telegram.sent].count("✅ I am back.") == 1
    assert (installation.home / "logs" / "dayward.log").read_text().count("Restarting") == 1


REPLACED = """
import asyncio, os, pathlib, subprocess, sys, psutil
from services.core.locks import file_lock
from services.operations.restart import replace_process

with file_lock(pathlib.Path("lock"), if_busy="The lock was kept."):
    if pathlib.Path("child").exists():
        sys.exit(print(len(psutil.Process().children())))
    child = subprocess.Popen(["sh", "-c", "trap '' TERM; sleep 60 & echo $! >child; echo; wait"], stdout=-1)
    child.stdout.readline()
    sys.modules[replace_process.__module__].WIND_DOWN_SECONDS = 0.3
    asyncio.run(replace_process())
"""


def test_a_restart_keeps_no_lock_and_not_even_a_stubborn_grandchild(tmp_path):
    assert subprocess.check_output([sys.executable, "-c", REPLACED], cwd=tmp_path, timeout=50) == b"0\n"
    grandchild = int((tmp_path / "child").read_text())
    assert not psutil.pid_exists(grandchild) or psutil.Process(grandchild).status() == psutil.STATUS_ZOMBIE
