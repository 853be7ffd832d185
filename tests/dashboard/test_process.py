import asyncio
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import httpx

from bot.features.dashboard import listen
from tests.dashboard.conftest import until
from tests.dashboard.test_pages import PAGES
from tests.support.bot_process import Installation
from tests.support.fake_model import Reply


def test_a_busy_port_is_reported_and_taken_once_it_is_free(installation, telegram, model):
    with listen(0) as other_program:
        port = other_program.getsockname()[1]
        installation.settings["DASHBOARD_PORT"] = str(port)
        installation.start()
        telegram.wait_for(f"cannot use port {port}", timeout=90)
        seen = len(telegram.sent)
        telegram.say("/dashboard")
        assert "token" not in telegram.wait_for("DASHBOARD_PORT", after=seen).text
        model.script(Reply("Still here."))
        telegram.say("Hello?")
        telegram.wait_for("Still here.")
    log = installation.home / "logs" / "dayward.log"
    asyncio.run(until(lambda: "Working again: dashboard" in log.read_text()))
    telegram.say("/dashboard")
    message = telegram.wait_for("/login?token=")
    link = message.text.split()[0]
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http:
        assert "Live feed" in http.get(link, follow_redirects=True).text
        telegram.tap(message, "Sign out everywhere")
        telegram.wait_for("signed out")
        assert http.get("/").status_code == 401
        telegram.say("/dashboard")
        http.get(telegram.wait_for(lambda it: "token=" in it.text and link not in it.text).text.split()[0])
        with http.stream("GET", "/live") as stream:
            lines = stream.iter_lines()
            assert "event: waiting" in lines
            installation.process.terminate()
            assert installation.process.wait(30) == 0
    assert not re.search("Traceback|token=", installation.output.read_text() + log.read_text())


def test_unset_it_imports_nothing(installation, telegram):
    installation.settings["PYTHONPROFILEIMPORTTIME"] = "1"
    installation.start()
    telegram.say("/dashboard")
    telegram.wait_for("There is no /dashboard", timeout=90)
    imported = installation.output.read_text()
    assert "bot.features.dashboard" in imported
    assert not re.search(r"\| +(bot\.dashboard\b|fastapi|uvicorn|jinja2)", imported)


def test_the_demo_serves_every_page_from_the_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True, capture_output=True)
    with zipfile.ZipFile(next((tmp_path / "dist").iterdir())) as wheel:
        wheel.extractall(tmp_path / "site")
    paths = f"{tmp_path / 'site'}:{sysconfig.get_path('purelib')}"
    launch = [sys.executable, "-S", "-P", "-c", "import dayward; dayward.main()", "demo", "--dashboard"]
    with Installation(tmp_path, PYTHONPATH=paths) as bare:
        bare.process = demo = subprocess.Popen(
            launch, env=bare.environment, cwd=tmp_path, stdout=subprocess.PIPE, text=True
        )
        link = next(line for line in demo.stdout if line.startswith("http://")).strip()
        with httpx.Client(base_url=link.partition("/login")[0], trust_env=False, timeout=60) as http:
            http.get(link)
            for path in [*PAGES, "/static/htmx.min.js", "/static/htmx.LICENSE.txt", "/static/style.css"]:
                assert http.get(path).status_code == 200, path
            assert "<b>Wine</b> goes with" in http.get("/health").text
        demo.terminate()
        assert demo.wait(30) == 0
