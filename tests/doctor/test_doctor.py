"""Where the checks run, and what is said of a failure."""

import asyncio
import errno
import os
import platform

import pytest

from bot.checks import Check
from bot.cli import doctor as command
from bot.doctor import core_checks, diagnosis, doctor, relay
from bot.doctor.diagnosis import FailureKind
from bot.doctor.results import Examination
from bot.features import web
from config import build_settings
from services.apple.osascript import PYTHON
from services.core import Unavailable
from services.core.locks import file_lock
from services.operations.env_file import save_settings
from services.weather.places import Place
from tests.support.app import App
from tests.support.fake_web import FakeWeb
from tests.support.influx import free_port
from tests.weather.fake_open_meteo import FakeOpenMeteo


async def result_of(owner, name, live=False):
    [check] = [check for check in owner.app.doctor.checks(live=live) if check.name == name]
    return await owner.app.doctor.run(check, live=live)


def only(app, **attempts):
    checks = [Check(name, attempt) for name, attempt in attempts.items()]
    app.doctor = doctor.Doctor(lambda: checks, app.settings, app.clock)
    return app


def says(text):
    return lambda: asyncio.sleep(0, text)


@pytest.fixture
def terminal(owner, monkeypatch):
    """Runs the command's examination, where the only check says that it ran in the terminal."""
    app = only(App(build_settings(owner.values), "terminal"), Place=says("terminal"))
    monkeypatch.setattr(command, "open_app", lambda settings: app)
    monkeypatch.setattr(relay, "LOOK_SECONDS", 0.01)
    monkeypatch.setattr(relay, "BEAT_SECONDS", 0.01)

    async def examine(live=False):
        with file_lock(app.settings.lock_path("doctor")):
            results = (await command.examine(app.settings, live)).results
        return [(it.mark, it.kind or it.finding) for it in results]

    return examine


@pytest.fixture
async def start_bot(owner):
    tasks = []

    def start(**attempts):
        app = only(owner.app, **attempts)
        tasks.append(asyncio.create_task(relay.answering_doctor(app.doctor, app.db, app.settings).run()))
        return tasks[-1]

    with file_lock(owner.app.settings.lock_path("bot")):
        yield start
    for task in tasks:
        task.cancel()


@pytest.fixture
def on_a_mac(monkeypatch):
    for module in (diagnosis, core_checks):
        monkeypatch.setattr(module, "on_macos", lambda: True)


async def test_the_report_gets_a_model_servers_status_and_an_unknown_name():
    assert diagnosis.http_status("it does not know that model or address (Error code: 404)") == 404
    kind, _ = await diagnosis.diagnose(Unavailable("The site was not found. Check the address."), None)
    assert kind is FailureKind.UNKNOWN_HOST


async def test_without_a_bot_the_terminal_tries_and_only_live_counts_that_as_a_failure(terminal):
    assert await terminal() == [("ok", "terminal")]
    assert await terminal(live=True) == [("FAIL", FailureKind.NO_BOT), ("ok", "terminal")]


async def test_the_bot_tries_and_after_a_change_of_settings_a_restart_is_asked_for(
    owner, terminal, start_bot, capsys
):
    start_bot(Place=says("bot"))
    assert await terminal() == await terminal(live=True) == [("ok", "bot")]
    save_settings(owner.app.settings, {"JIRA_API_TOKEN": "a-new-token", "NOT_OURS": "1"})
    assert await terminal() == [("WARN", FailureKind.RESTART), ("ok", "terminal")]
    assert await terminal(live=True) == [("ok", "bot"), ("FAIL", FailureKind.RESTART)]
    assert "since the bot started: JIRA_API_TOKEN. " in capsys.readouterr().out
    save_settings(owner.app.settings, {"JIRA_API_TOKEN": None})
    assert await terminal() == [("ok", "bot")]


async def test_the_running_bot_finds_a_saved_setting_that_would_stop_its_next_start(owner):
    save_settings(owner.app.settings, {"LLM_API_KEI": "misspelt"})
    assert "did you mean LLM_API_KEY" in (await result_of(owner, "Settings")).finding


async def test_a_bot_that_is_stuck_or_dies_midway_is_a_failure(terminal, start_bot, monkeypatch):
    async def die():
        await asyncio.sleep(0.1)
        bot.cancel()
        await asyncio.Future()

    monkeypatch.setattr(relay, "SILENCE_SECONDS", 0.5)
    stuck = ("FAIL", FailureKind.STUCK)
    assert await terminal() == [stuck, ("ok", "terminal")]
    bot = start_bot(First=says("bot"), Second=die)
    assert await terminal() == [("ok", "bot"), stuck, stuck]


async def test_the_bot_stops_when_doctor_has_gone_and_takes_up_no_stale_request(owner, terminal, start_bot):
    began, ended = asyncio.Event(), asyncio.Event()

    async def slow():
        began.set()
        try:
            await asyncio.Future()
        finally:
            ended.set()

    owner.app.db.set_state(relay.KEY, [1, Examination(live=True).model_dump()])
    start_bot(Slow=slow)
    await asyncio.sleep(0.05)
    assert not began.is_set()
    asking = asyncio.create_task(terminal())
    await began.wait()
    asking.cancel()
    await ended.wait()


async def test_live_checks_run_side_by_side_and_each_has_a_deadline(owner, monkeypatch):
    both, examination = asyncio.Barrier(2), Examination(live=True)

    async def meet():
        await both.wait()
        return "met"

    monkeypatch.setattr(doctor, "LIVE_SECONDS", 0.1)
    await only(owner.app, Hangs=asyncio.Future, One=meet, Two=meet).doctor.examine(examination)
    assert [it.kind or it.finding for it in examination.results] == ["met", "met", FailureKind.TIMEOUT]


async def test_no_route_to_a_server_names_the_local_network_permission(owner, on_a_mac, monkeypatch):
    async def blocked(*_):
        raise OSError(errno.EHOSTUNREACH, "Connect call failed")

    owner.restart(INFLUXDB_URL=f"http://127.0.0.1:{free_port()}")
    assert (await result_of(owner, "InfluxDB")).kind is FailureKind.NO_CONNECTION
    monkeypatch.setattr(asyncio, "open_connection", blocked)
    result = await result_of(owner, "InfluxDB")
    assert result.kind is FailureKind.LOCAL_NETWORK and result.finding.endswith("> Local Network.")
    assert str(PYTHON) in result.finding
    monkeypatch.setattr(diagnosis, "on_macos", lambda: False)
    assert (await result_of(owner, "InfluxDB")).kind is FailureKind.NO_ROUTE


async def test_a_denied_vault_names_the_program_and_both_permissions(owner, on_a_mac, monkeypatch):
    def denied(*_, **__):
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr("services.vault.files.disk.swap", denied)
    finding = (await result_of(owner, "Vault")).finding
    assert all(words in finding for words in (str(PYTHON), "Files and Folders", "Full Disk Access"))


@pytest.mark.parametrize(("release", "mark"), [("13.7.1", "FAIL"), ("14.0", "ok"), ("26.1", "ok")])
async def test_macos_14_is_the_minimum(owner, on_a_mac, monkeypatch, release, mark):
    monkeypatch.setattr(platform, "mac_ver", lambda: (release, ("", "", ""), "arm64"))
    assert (await result_of(owner, "macOS")).mark == mark


async def test_the_web_and_the_weather_are_tried_and_nothing_is_stored(owner, monkeypatch):
    with FakeWeb() as site, FakeOpenMeteo(owner.app.clock.today) as meteo:
        site.attach(owner.restart(**meteo.settings))
        monkeypatch.setattr(web, "TEST_PAGE", site.url("/"))
        assert [(await result_of(owner, it, live=True)).mark for it in ("Web search", "Web page")] == [
            "FAIL"
        ] * 2
        site.hits = [{"title": "Sleep", "href": site.url("/"), "body": "At night."}]
        site.routes["/"] = "<html><body><p>This page is for use in examples.</p></body></html>"
        owner.app.weather.move_to(Place("Kraków", 50.1, 19.9))
        for name in ("Web search", "Web page", "Weather"):
            assert (await result_of(owner, name, live=True)).mark == "ok"
    assert [path for path, _ in meteo.requests] == ["/v1/forecast", "/v1/archive"]
    assert not owner.app.weather.marks()
    assert "Web search" not in [check.name for check in owner.app.doctor.checks()]


async def test_live_downloads_no_model(owner, tmp_path):
    owner.restart(DAYWARD_CACHE=str(tmp_path / "cache"), EMBEDDING_MODEL="all-MiniLM-L6-v2")
    for name in ("Speech", "Reading aloud", "Search model"):
        result = await result_of(owner, name, live=True)
        assert (result.mark, result.kind) == ("WARN", FailureKind.NOT_DOWNLOADED)


async def test_the_speech_model_hears_the_recording(owner):
    await owner.restart(WHISPER_MODEL="tiny").transcriber.prepare()
    assert "good morning" in (await result_of(owner, "Speech", live=True)).finding.lower()
    owner.app.transcriber.close()
