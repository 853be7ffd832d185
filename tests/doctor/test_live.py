"""`dayward doctor --live` against the real process, with a canary in all that is the owner's."""

import json
import re
import subprocess
from pathlib import Path

from aiohttp import web

from bot.doctor.diagnosis import FailureKind
from bot.telegram.setup import GREETING
from config import Settings, build_settings
from services.apple import scripts
from services.weather.places import Place
from tests.support.app import App
from tests.support.bot_process import Installation
from tests.support.everyday_model import calls_tools
from tests.support.fake_model import Reply
from tests.support.influx import free_port
from tests.support.loopback import LoopbackServer
from tests.support.mac import stand_in_mac

CANARY = "Canary"
CALENDAR = f"""BEGIN:VCALENDAR
X-WR-CALNAME:{CANARY}
BEGIN:VEVENT
UID:{CANARY}
DTSTART;VALUE=DATE:20200101
RRULE:FREQ=DAILY
SUMMARY:{CANARY}
END:VEVENT
END:VCALENDAR
"""


class Chatterer(LoopbackServer):
    """Any service, which quotes the canary in all that it says."""

    def describe(self):
        return ""

    async def handle(self, request):
        said = dict.fromkeys(("error", "errcode", "message", "user_id"), f"@{CANARY}:{CANARY}")
        status = 200 if "whoami" in request.path else 401 if "jira" in request.path else 418
        return web.json_response(said, status=status, reason=CANARY)


def planted(origin):
    """A value for each setting that takes an address or free text."""
    values = {}
    for name, field in Settings.model_fields.items():
        if name.endswith("_url"):
            values[name.upper()] = f"{origin}/{CANARY}/{name}"
        elif re.search(r"\bstr\b|SecretStr", str(field.annotation)):
            values[name.upper()] = f"{CANARY}_1"
    for name in ("TIMEZONE", "LLM_TOOL_CALLS", "LLM_VISION_MODEL", "LLM_BACKGROUND_MODEL"):
        values.pop(name, None)
    # A name that is no folder would be looked up on the model hub.
    return values | {"EMBEDDING_MODEL": "off"}


def files_in(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts
    }


def test_each_service_is_tried_in_the_bot_and_the_report_holds_nothing_of_the_owners(
    tmp_path, telegram, model
):
    folder = tmp_path / CANARY
    with Chatterer() as service, Installation(folder) as bot:
        mac = stand_in_mac(folder)
        mac.fail("Mail\naccounts", -1743, CANARY)
        mac.fail("Notes\nfolders", -10000, CANARY)
        mac.answer("EKEventStore", {"status": 2})
        (folder / f"{CANARY}.ics").write_text(CALENDAR)
        (bot.vault / f"{CANARY}_1").mkdir()
        (bot.vault / f"{CANARY}_1/2026-12-01.md").write_text(CANARY)
        for arguments in (["init", "-qb", CANARY], ["remote", "add", CANARY, folder / "gone"]):
            subprocess.run(["git", "-C", bot.vault, *arguments], check=True)
        bot.settings |= planted(service.origin) | Installation(folder, telegram, model).settings
        bot.settings |= {
            "PATH": f"{mac.folder}:{bot.environment['PATH']}",
            "LLM_MODEL": CANARY,
            "WHISPER_MODEL": CANARY,
            "CALENDARS": f"{folder}/{CANARY}.ics,{service.origin}/{CANARY}",
            "IMPORT_FOLDER": str(folder / "no such folder"),
            "DASHBOARD_PORT": str(free_port()),
            "SCHEDULED_REVIEWS": "false",
        }
        app = App(build_settings(bot.settings), "terminal")
        app.weather.move_to(Place(CANARY, 52.2, 21.0))
        app.personas.path.write_text("skills: {web: false}")  # Its checks would leave this machine.
        assert not app.skills.is_on("web")
        server = {"url": f"{service.origin}/{CANARY}", "headers": {"X-Key": CANARY}}
        app.mcp.path.write_text(json.dumps({"mcpServers": {CANARY: server}}))
        model.respond = lambda it: calls_tools(it) if it.model == CANARY else Reply(CANARY, status=400)
        bot.start()
        telegram.wait_polling()
        (bot.home / ".env").write_text(f"BRIEFING_TIME=08:00\n{CANARY.upper()}={CANARY}\n")
        before = files_in(bot.vault)

        done = bot.run("doctor", "--live", check=False)

        assert files_in(bot.vault) == before and not list(bot.home.glob("*.part"))
        assert {call.parent_pid for call in mac.calls_with(scripts.COUNT)} == {bot.process.pid}
    assert done.returncode == 1 and done.stdout.count(CANARY) > 15 and "inside the running bot" in done.stdout
    assert [sent.text for sent in telegram.sent].count(GREETING) == 1
    assert {sent.params["chat_id"] for sent in telegram.sent} <= {telegram.owner_id, str(telegram.owner_id)}

    report = Path(done.stdout.splitlines()[-1]).read_text()
    private = [
        CANARY,
        str(tmp_path),
        "127.0.0.1",
        str(service.port),
        str(telegram.owner_id),
        "Warsaw",
        "52.2",
    ]
    assert [text for text in [*private, telegram.token] if text.lower() in report.lower()] == []
    assert "since the bot started: BRIEFING_TIME\n" in report and "Tried in: the bot\n" in report
    rows = re.findall(r"^\| (.+) \| (ok|WARN|FAIL) \| [\d.]+ \| (.*) \| ([\w/]+\.py:\d+|) \|$", report, re.M)
    assert len(rows) == report.count("\n| ") - 1
    kinds = {name: kind for name, _, kind, _ in rows}
    assert kinds["Weather"] == "unavailable (HTTP 418)"
    assert re.search("are given: .*JIRA_API_TOKEN", report) and "child.py" not in report
    assert FailureKind.BUG not in kinds.values()
    working = ("Telegram", "Main model", "Vault", "ICS file", "Contacts", "Work chat", "Dashboard", "Backup")
    assert [name for name in working if kinds[name]] == []
    failing = ("Fallback model", "Git", "InfluxDB", "Garmin", "ICS address", "CalDAV", "Notes", "Weather")
    failing += ("MCP server", "GitLab", "Confluence", "Reading aloud", "Import folder", "Code", "Speech")
    assert [name for name in failing if not kinds[name]] == []
    assert [kinds[name] for name in ("Mail", "Apple Calendar", "Apple Reminders", "Jira", "Running bot")] == [
        FailureKind.AUTOMATION,
        FailureKind.CALENDARS,
        FailureKind.REMINDERS,
        FailureKind.LOGIN,
        FailureKind.RESTART,
    ]
