import json
import os
import plistlib
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from datetime import date
from pathlib import Path

import pytest

from tests.support.bot_process import DAYWARD, Installation
from tests.support.everyday_model import calls_tools
from tests.support.fake_model import Reply
from tests.support.in_process import saves_each_message
from tests.support.search_path import SYSTEM_PATH

ROOT = Path(__file__).parents[2]


@pytest.fixture
def bare(tmp_path):
    return Installation(tmp_path)


@pytest.mark.parametrize("command", ["demo", "start", "init"])
def test_the_demo_needs_nothing_and_touches_nothing(bare, command):
    printed = bare.run(command).stdout
    assert "made up" in printed and re.search(r"HRV \d+ ms", printed)
    assert not list(bare.vault.iterdir()) and not (bare.home / "dayward.db").exists()


def test_note_import_and_context_work_while_the_bot_runs(installation, telegram):
    installation.start()
    telegram.wait_polling()
    installation.run("note", "-5 degrees at dawn", "--at", "2026-11-03T06:10")
    installation.run("note", "Late call", "--at", "2026-11-03T23:30:00+00:00")
    table = installation.folder / "health.csv"
    table.write_text("Date,HRV,Sleep Hours\n2026-11-03,52,7.5\n2026-11-04,,6\n2026-12-30,70,8\n")
    installation.run("import", table)
    [line] = installation.run(
        "context", "--from", "2026-11-03", "--to", "2026-11-04", "--json"
    ).stdout.splitlines()
    context = json.loads(line)
    assert [(day["date"], day["hrv"]) for day in context["health"]["days"]] == [
        ("2026-11-03", 52),
        ("2026-11-04", None),
    ]
    assert [day["text"] for day in context["notes"]["days"]] == [
        "06:10\n-5 degrees at dawn\n",
        "00:30\nLate call\n",
    ]
    assert "morning_briefing" in installation.run("jobs").stdout
    assert "Morning briefing" in installation.run("jobs", "morning_briefing").stdout
    assert telegram.sent == []


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["run"], {}, "TELEGRAM_BOT_TOKEN is not set"),
        (["jobs"], {"TIMEZONE": "Mars/Olympus"}, "TIMEZONE is wrong"),
        (["chat"], {"LLM_MODEL": "anthropic/x"}, "needs ANTHROPIC_API_KEY"),
        (["jobs", "nope"], {}, "morning_briefing"),
        (["note", "x", "--at", "25:00"], {}, "is not a time"),
        (["note", " "], {}, "dayward: "),
        (["context", "--from", "3/11/2026"], {}, "YYYY-MM-DD"),
        (["import", "missing.csv"], {}, "missing.csv"),
        (["transcribe", "missing.ogg"], {}, "missing.ogg"),
    ],
)
def test_a_mistake_gets_one_line(bare, arguments, settings, message):
    bare.settings |= settings
    done = bare.run(*arguments, check=False)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1


def test_the_terminal_chat_is_the_same_assistant_with_buttons(installation, model):
    model.respond = saves_each_message
    printed = installation.run("chat", typed="One.\nTwo.\n/1\n/ping\n").stdout
    assert "Noted: One." in printed and "/1 Undo" in printed and "Pong." in printed
    assert "One." not in installation.notes() and "Two." in installation.notes()


def test_transcribe_prints_json(bare, test_data):
    clip = test_data / "speech" / "fleurs-en-001.ogg"
    heard = json.loads(bare.run("transcribe", clip, "--json").stdout)
    assert (heard["file"], heard["language"]) == (str(clip), "en") and "capital letter" in heard["text"]


def test_init_pairs_by_code_saves_the_answers_and_loses_no_message(tmp_path, telegram, model):
    model.respond = calls_tools
    with Installation(tmp_path, TELEGRAM_API_URL=telegram.url, VAULT_PATH="") as installation:
        process = installation.start("init", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True).process
        process.stdin.write(f"{telegram.token}\n{installation.vault}\nstand-in\n{model.url}\n\n")
        process.stdin.close()
        code = next(found[1] for line in process.stdout if (found := re.search(r"this code: (\w+)", line)))
        telegram.say("/start WRONG", user_id=99)
        telegram.say("Sent before pairing.")
        telegram.say(f"/start {code}")
        assert "All set" in process.stdout.read() and process.wait() == 0
        assert (installation.home / ".env").stat().st_mode & 0o777 == 0o600

        model.respond = saves_each_message
        installation.start("start")
        telegram.wait_for("Noted: Sent before pairing.")
        assert {message.params["chat_id"] for message in telegram.sent} == {telegram.owner_id}
        assert "Sent before pairing." in installation.notes()


def test_doctor_tries_each_part_for_real(installation, telegram, model, influx):
    influx.write_night(date(2026, 12, 1))
    installation.settings |= influx.env
    subprocess.run(["git", "init", "-q", installation.vault], check=True)
    model.respond = calls_tools
    (installation.vault / "Meetings").mkdir()
    (installation.vault / "Meetings/2026-12-01.md").write_text("Agenda")
    report = installation.run("doctor").stdout
    assert "stand-in made the right tool call for 3 of 3" in report
    assert "\nWARN Dated notes: Not counted as your diary: 1 in Meetings." in report
    model.respond = lambda request: Reply("Saved!")

    subprocess.run(
        ["git", "-C", installation.vault, "remote", "add", "origin", installation.folder / "gone"], check=True
    )
    installation.settings |= {"TELEGRAM_BOT_TOKEN": "1:revoked-token", "INFLUXDB_DATABASE": "Nope"}
    done = installation.run("doctor", check=False)
    failed = re.findall(r"^FAIL (.+?):", done.stdout, re.MULTILINE)
    assert (done.returncode, sorted(failed)) == (1, ["Git", "InfluxDB", "Main model", "Telegram"])
    assert "revoked-token" not in done.stdout


def test_the_launch_agent_is_installed_restarted_and_removed(tmp_path):
    checkout, calls = tmp_path / "a & b", tmp_path / "launchctl.txt"
    checkout.mkdir()
    script = shutil.copy(ROOT / "setup-launchagent.sh", checkout)
    for name, body in {
        "launchctl": f'echo "$@" >> "{calls}"',
        "run-bot.sh": f'exec "{DAYWARD}" "$@"',
    }.items():
        (checkout / name).write_text(f"#!/bin/sh\n{body}\n")
        (checkout / name).chmod(0o755)
    mac = Installation(tmp_path)
    mac.settings = {"PATH": f"{checkout}:{SYSTEM_PATH}", "DAYWARD_HOME": str(mac.home)}
    assert "not set up yet" in mac.run(command=script, check=False).stderr

    mac.home.mkdir()
    (mac.home / ".env").write_text("TELEGRAM_BOT_TOKEN=1:secret\nMY_TELEGRAM_USER_ID=2\n")
    mac.settings["PRIVATE_FOLDERS"] = "Diary"
    assert "Put PRIVATE_FOLDERS into" in mac.run(command=script, check=False).stderr
    del mac.settings["PRIVATE_FOLDERS"]
    mac.run(command=script)
    [plist] = (tmp_path / "Library" / "LaunchAgents").iterdir()
    assert plistlib.loads(plist.read_bytes())["ProgramArguments"] == [str(checkout / "run-bot.sh"), "run"]
    assert b"secret" not in plist.read_bytes()
    assert plistlib.loads(plist.read_bytes())["ThrottleInterval"] == 60
    mac.run("restart", command=script)
    mac.run("remove", command=script)
    verbs = [line.split()[0] for line in calls.read_text().splitlines()]
    assert verbs == ["bootout", "bootstrap", "kickstart", "bootout"] and not plist.exists()


def test_the_wheel_holds_one_package_and_works_from_any_folder(bare, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next((tmp_path / "dist").iterdir())) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {path.name.split("-")[0] for path in (tmp_path / "site").iterdir()} == {"dayward"}
    (tmp_path / "site" / "config.py").write_text("raise SystemExit('another package named config')")
    # -S keeps the checkout, which is installed as editable, off the path.
    bare.settings["PYTHONPATH"] = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    launch = "import dayward; dayward.main()"
    assert "HRV" in bare.run("-S", "-P", "-c", launch, "demo", command=sys.executable).stdout
