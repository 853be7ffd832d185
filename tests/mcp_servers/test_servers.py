import asyncio
import json
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from assistant.turn import Turn
from services.core import DaywardError, Trust
from services.mcp import server, servers
from tests.support.fake_model import Reply
from tests.support.in_process import shown

FIND = ("library_find_book", {"title": "Solaris"})
LOAD = Reply(calls=[("search_tools", {"query": "library book"})])


def silent(tmp_path):
    """Never answers, ignores SIGTERM, and has a child. Each start adds both ids to a file."""
    return {"command": "sh", "args": ["-c", f"trap '' TERM; sleep 120 & echo $$ $! >> {tmp_path}/ids; wait"]}


async def ended(path):
    def alive(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE

    async with asyncio.timeout(20):
        while any(alive(int(pid)) for pid in path.read_text().split()):
            await asyncio.sleep(0.05)
    return True


async def call(owner, name, arguments=None):
    turn = Turn("test", owner.app.clock.now())
    return (await owner.app.gate.call(turn, name, json.dumps(arguments or {}))).text


async def test_a_healthy_server_works_beside_a_missing_and_a_silent_one(
    owner, model, configure, library, tmp_path, monkeypatch
):
    of_earlier_tests = set(psutil.Process().children())
    configure(library=library | {"readOnly": ["find_book"]})
    await owner.command("/mcp")
    monkeypatch.setattr(server, "START_SECONDS", 1)
    monkeypatch.setattr(servers, "TIMEOUT_SECONDS", 0.1)
    missing = {"command": "no-such-program"}
    configure(missing=missing, silent=silent(tmp_path), library=library | {"readOnly": ["find_book"]})
    model.script(LOAD, Reply(calls=[FIND]), Reply("Shelf 4."))
    [reply] = await owner.say("Where is Solaris?")
    assert "Solaris is on shelf 4." in model.requests[-1].tool_results[-1] and reply.trust is Trust.FOREIGN

    await owner.app.mcp.servers["silent"].refresh()
    assert await ended(tmp_path / "ids") and len((tmp_path / "ids").read_text().splitlines()) == 1
    children = set(psutil.Process().children()) - of_earlier_tests
    assert not [child for child in children if child.status() == psutil.STATUS_ZOMBIE]
    first, second = (outage.cause for outage in owner.app.outages.current())
    assert "missing cannot start" in first and "silent did not answer in time" in second


async def test_a_failing_server_is_started_ever_more_rarely_and_reported_once(owner, configure, tmp_path):
    configure(broken={"command": "sh", "args": ["-c", f"echo >> {tmp_path}/starts; echo Oops >&2"]})
    owner.app.mcp.load()
    starts = []
    for minute in range(125):
        await owner.app.mcp.servers["broken"].refresh()
        starts += [minute] * (len((tmp_path / "starts").read_text()) - len(starts))
        owner.time.advance(minutes=1)
    assert starts == [0, 1, 3, 7, 15, 31, 63, 123]
    [notice] = owner.delivered()
    assert "logs/mcp-broken.log" in shown(notice)
    assert "Oops" in (tmp_path / "home/logs/mcp-broken.log").read_text()


async def test_a_tool_that_calls_itself_read_only_waits_for_a_tap_across_a_restart(
    owner, model, configure, library, tmp_path, monkeypatch
):
    monkeypatch.setattr(servers, "TIMEOUT_SECONDS", 60)
    configure(library=library | {"autoApprove": ["borrow"]})
    model.script(LOAD, Reply(calls=[("library_borrow", {"title": "Solaris", "days": 3})]), Reply("Tap."))
    card, _ = await owner.say("Borrow Solaris")
    assert "library_borrow" in shown(card) and "Solaris" in shown(card) and not (tmp_path / "loans").exists()
    await owner.app.mcp.close()
    await owner.restart().recover()
    [receipt] = await owner.tap(card, "Approve")
    await owner.tap(card, "Approve")
    assert "Borrowed Solaris." in shown(receipt) and receipt.trust is Trust.FOREIGN
    assert (tmp_path / "loans").read_text() == "Solaris 3\n"


async def test_secrets_failures_crashes_and_hangs_stay_with_the_server(
    owner, configure, library, tmp_path, monkeypatch
):
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", "1:our-own-token")
    library["env"]["LIBRARY_KEY"] = "its-own-key-1234"
    configure(library=library | {"readOnly": True})
    [report] = await owner.command("/mcp")
    assert shown(report) == "✅ library: 5 tools, 5 read-only"
    environment = await call(owner, "library_environment")
    assert "LIBRARY_KEY=[secret]" in environment and "TELEGRAM" not in environment
    with pytest.raises(DaywardError, match=r"reports a failure.*No such book"):
        await call(owner, "library_find_book", {"title": ""})

    with pytest.raises(DaywardError, match=r"has stopped.*may or may not"):
        await call(owner, "library_crash")
    assert await ended(tmp_path / "loans")
    assert "shelf 4" in await call(owner, *FIND)

    monkeypatch.setattr(server, "CALL_SECONDS", 0.3)
    with pytest.raises(DaywardError, match="did not answer in time"):
        await call(owner, "library_freeze")
    monkeypatch.setattr(server, "LIST_SECONDS", 0.3)
    assert "shelf 4" in await call(owner, *FIND)

    configure()
    owner.app.mcp.load()
    assert FIND[0] not in owner.app.gate.tools and not owner.app.outages.current()


async def test_servers_end_when_the_bot_is_killed(installation, model, tmp_path):
    home = installation.folder / "home"
    home.mkdir(exist_ok=True)
    (home / "mcp.json").write_text(json.dumps({"mcpServers": {"silent": silent(tmp_path)}}))
    bot = installation.start()
    model.wait_until(lambda: (tmp_path / "ids").exists() and (tmp_path / "ids").read_text())
    bot.kill()
    assert await ended(tmp_path / "ids")


def test_it_works_in_the_terminal(installation, model, library):
    home = installation.folder / "home"
    home.mkdir(exist_ok=True)
    (home / "mcp.json").write_text(json.dumps({"mcpServers": {"library": library}}))
    model.script(LOAD, Reply(calls=[("library_borrow", {"title": "Solaris"})]), Reply("Tap."))
    done = installation.run("chat", typed="/mcp\nBorrow Solaris\n/1\n")
    assert "Borrowed Solaris." in done.stdout and not done.stderr


def test_without_a_file_the_libraries_stay_unloaded(tmp_path):
    script = f"""
import asyncio, sys
from assistant.turn import Turn
from tests.support.app import App
from config import build_settings
async def use(app):
    await app.recover()
    app.mcp.refresh()
    await app.gate.call(Turn("t", app.clock.now()), "search_tools", '{{"query": "web"}}')
settings = build_settings({{"DAYWARD_HOME": "{tmp_path}", "VAULT_PATH": "{tmp_path}"}})
asyncio.run(use(App(settings, "terminal")))
print({{"mcp", "ddgs", "trafilatura"}} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
