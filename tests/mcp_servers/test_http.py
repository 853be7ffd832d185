"""A real server over streamable HTTP, which asks for a key and is restarted."""

import json
import os
import socket
import subprocess

import pytest

from assistant.turn import Turn
from services.core import DaywardError, Trust
from tests.support.fake_model import Reply
from tests.support.in_process import shown


class HttpLibrary:
    def __init__(self, entry):
        self.entry, self.port = entry, 0

    def start(self):
        with socket.create_server(("127.0.0.1", self.port)) as listener:
            self.port = listener.getsockname()[1]
            command = [self.entry["command"], *self.entry["args"], str(listener.fileno())]
            self.process = subprocess.Popen(
                command, pass_fds=[listener.fileno()], env=os.environ | self.entry["env"]
            )

    def stop(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def http_library(library):
    server = HttpLibrary(library)
    server.start()
    yield server
    server.stop()


async def test_a_server_with_a_key_works_through_the_gate_and_across_its_restarts(
    owner, model, configure, http_library, tmp_path
):
    async def call(tool="library_find_book", **arguments):
        turn = Turn(os.urandom(4).hex(), owner.app.clock.now())
        return (await owner.app.gate.call(turn, tool, json.dumps(arguments))).text

    url = f"http://127.0.0.1:{http_library.port}/mcp"
    entry = {"url": url, "headers": {"Authorization": "Bearer open-sesame"}, "readOnly": ["find_book"]}
    configure(library=entry, keyless={"url": url}, astray=entry | {"url": f"{url}/elsewhere"})
    [report] = await owner.command("/mcp")
    assert "✅ library: 5 tools, 1 read-only" in shown(report) and "keyless refuses us (401)" in shown(report)
    assert "astray does not speak MCP at that address (HTTP 404)" in shown(report)
    configure(library=entry | {"url": f"{url}/"})  # The server redirects that.
    await owner.command("/mcp")
    assert "Solaris is on shelf 4." in await call(title="Solaris")

    model.script(
        Reply(calls=[("search_tools", {"query": "library borrow"})]),
        Reply(calls=[("library_borrow", {"title": "Solaris"})]),
        Reply("Tap."),
    )
    card, _ = await owner.say("Borrow Solaris")
    assert not (tmp_path / "loans").exists()
    http_library.stop()
    http_library.start()
    [receipt] = await owner.tap(card, "Approve")
    assert "Borrowed Solaris." in shown(receipt) and receipt.trust is Trust.FOREIGN
    assert (tmp_path / "loans").read_text() == "Solaris 7\n"

    http_library.stop()
    with pytest.raises(DaywardError, match=r"cannot be reached.*Nothing was done"):
        await call(title="Emma")
    assert owner.app.outages.current()
    http_library.start()
    assert "Emma is on shelf 4." in await call(title="Emma")
    assert not owner.app.outages.current()
