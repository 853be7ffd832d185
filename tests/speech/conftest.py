import asyncio
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from config import build_settings
from services.core.child import NO_TELEMETRY
from services.speech.audio import read
from services.speech.transcriber import Transcriber

os.environ.update(NO_TELEMETRY)  # Some tests run voice detection in this process.


@pytest.fixture(scope="session")
def clips(test_data):

    folder = test_data / "speech"
    listed = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    return {
        clip["file"][7:-4]: clip | {"path": folder / clip["file"], "samples": read(folder / clip["file"])}
        for clip in listed
    }


@pytest.fixture(scope="session")
def whisper():
    """The smallest real model, in the user's cache so that it is prepared only once."""
    transcriber = Transcriber(build_settings({"WHISPER_MODEL": "tiny"}))
    asyncio.run(transcriber.prepare())
    yield transcriber
    transcriber.close()


@pytest.fixture
def transcriber_with(whisper):
    made = []

    def make(**values):
        settings = build_settings({"whisper_model": "tiny"} | values)
        made.append(Transcriber(settings))
        return made[-1]

    yield make
    for transcriber in made:
        transcriber.close()


@pytest.fixture
def hub(whisper, monkeypatch):
    """A model hub on loopback that refuses everything, and records what it was asked."""

    class Refuse(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            self.send_response(server.status)
            if server.status == 404:
                self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        server.requests, server.status = [], 400
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
