"""What the running bot gives away: secrets and connections."""

import re
import shutil
import stat
import subprocess
from datetime import UTC, datetime
from functools import partial

import psutil
import pytest

from tests.support.bot_process import DAYWARD
from tests.support.fake_model import Reply
from tests.support.in_process import says_the_least
from tests.support.influx import PASSWORD

KEY = "sk-made-up-0123456789abcdef"


def test_no_secret_reaches_a_log_an_event_a_prompt_or_an_export(installation, telegram, model, influx):
    influx.write_night(datetime.now(UTC).date())
    secrets = {"LLM_API_KEY": KEY, "INFLUXDB_PASSWORD": PASSWORD, "TELEGRAM_BOT_TOKEN": telegram.token}
    ask = partial(telegram.ask, timeout=120)
    installation.settings |= influx.env | secrets
    model.respond = says_the_least
    installation.start()
    ask(f"/set_env OPENAI_API_KEY {KEY}", "is set")
    telegram.fail("sendMessage", 500, f"Internal Server Error at /bot{telegram.token}/sendMessage")
    model.script(Reply(f"Incorrect API key provided: {KEY}", status=401))
    ask("Good morning", "/retry")
    model.script(Reply(calls=[("export_context", {}), ("fetch_context", {})]))
    ask("Export everything", "Hello.")
    for command in ("/get_logs", "/list_env", "/status", "/garmin_status", "/read_env OPENAI_API_KEY"):
        ask(command)
    printed = [installation.run(*line.split()).stdout for line in ("jobs morning_briefing", "context --json")]
    printed.append(installation.run("doctor", check=False).stdout)
    installation.kill()

    settings = installation.home / ".env"
    files = [path for path in installation.folder.rglob("*") if path.is_file() and path != settings]
    places = {path.name: path.read_bytes().decode(errors="replace") for path in files}
    places["prompts"] = str([request.body for request in model.requests])
    places["chat and exports"], places["terminal"] = (
        str([sent.params for sent in telegram.sent]),
        str(printed),
    )
    assert {"dayward.log", "dayward.db"} <= places.keys() and any(
        "document" in s.params for s in telegram.sent
    )
    assert [name for name, text in places.items() if any(secret in text for secret in secrets.values())] == []
    assert stat.S_IMODE(settings.stat().st_mode) == 0o600


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not on PATH")
def test_with_its_models_prepared_the_bot_connects_only_to_what_is_configured(
    installation, telegram, model, influx, test_data
):
    recording, trace = test_data / "speech" / "fleurs-en-001.ogg", installation.folder / "trace"
    # Enough passages for Chroma to take part.
    (installation.vault / "Log.md").write_text(
        "".join(f"# Day {n}\nPainting number {n}.\n" for n in range(1100))
    )
    influx.write_night(datetime.now(UTC).date())
    ask = partial(telegram.ask, timeout=120)
    installation.settings |= influx.env | {"EMBEDDING_MODEL": None}
    installation.run("index"), installation.run("transcribe", recording)
    model.respond = says_the_least
    calls = ["-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-s", "0"]
    command = ["strace", *calls, "-o", trace, DAYWARD, "run"]
    with subprocess.Popen(command, env=installation.environment, cwd=installation.folder) as tracer:
        try:
            while "Nothing" in ask("/search_obsidian живопись").text:
                pass
            telegram.send_media("voice", recording.read_bytes())
            telegram.wait_for("Hello.", 300)
            for job in ("Morning briefing", "Nightly insights", "Search index", "Backup"):
                telegram.tap(ask("/scheduled_jobs", "jobs"), job)
                details = telegram.wait_for(
                    lambda sent, job=job: job in sent.text and "Run now" in sent.buttons
                )
                after = len(telegram.sent)
                telegram.tap(details, "Run now")
                telegram.wait_for(lambda sent: sent.text.startswith(("☀️", "✅", "🔎")), 120, after)
        finally:
            psutil.Process(tracer.pid).children()[0].terminate()

    reached = set(re.findall(r'htons\((\d+)\).*?"([^"]+)"', trace.read_text()))
    configured = (telegram.port, model.port, influx.url.rpartition(":")[2])
    assert reached == {(str(port), "127.0.0.1") for port in configured}
