"""A real Synapse on loopback, with no federation, key servers or statistics, and people who use it."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.influx import free_port

UNLIMITED = {"per_second": 10_000, "burst_count": 10_000}
_numbers = count()
_opener = build_opener(ProxyHandler({}))


def _config(folder, port):
    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http", "tls": False}
    return {
        "server_name": "work.test",
        "listeners": [listener | {"resources": [{"names": ["client"]}]}],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "signing_key": "ed25519 test YSB0ZXN0IGtleSBvZiB0aGlydHktdHdvIGJ5dGVzISE",
        "macaroon_secret_key": "for tests only",
        "media_store_path": str(folder / "media"),
        "pid_file": str(folder / "pid"),
        "report_stats": False,
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "send_federation": False,
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "presence": {"enabled": False},
        "push": {"enabled": False},
        "caches": {"sync_response_cache_duration": 0},
        **dict.fromkeys(
            ["rc_message", "rc_registration", "rc_room_creation", "rc_joins_per_room"], UNLIMITED
        ),
        "rc_joins": {"local": UNLIMITED},
        "rc_invites": dict.fromkeys(["per_room", "per_user", "per_issuer"], UNLIMITED),
    }


def _call(url, method, path, body=None, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    data = None if body is None else json.dumps(body).encode()
    with _opener.open(
        Request(f"{url}/_matrix/client/{path}", data, headers, method=method), timeout=120
    ) as reply:
        return json.load(reply)


@contextmanager
def running_synapse(folder):
    """Yields the server's address."""
    program = shutil.which("synapse_homeserver") or pytest.skip("synapse_homeserver is not on PATH")
    port = free_port()
    config, log = folder / "homeserver.yaml", folder / "synapse.log"
    config.write_text(json.dumps(_config(folder, port)))
    with log.open("w") as output:
        process = subprocess.Popen([program, "-c", config], cwd=folder, env={}, stdout=output, stderr=output)
    url = f"http://127.0.0.1:{port}"
    try:
        deadline = time.monotonic() + 240
        while True:
            with suppress(OSError):
                _call(url, "GET", "versions")
                break
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


class Person:
    """A new account."""

    def __init__(self, url, name):
        form = {
            "username": f"{name.lower()}{next(_numbers)}",
            "password": "x",
            "auth": {"type": "m.login.dummy"},
        }
        account = _call(url, "POST", "v3/register", form)
        self.url, self.id, self.token = url, account["user_id"], account["access_token"]
        self.call("PUT", f"profile/{quote(self.id)}/displayname", {"displayname": name})

    @property
    def settings(self):
        return {"MATRIX_URL": self.url, "MATRIX_ACCESS_TOKEN": self.token}

    def call(self, method, path, body=None):
        return _call(self.url, method, f"v3/{path}", body, self.token)

    def open_room(self, *others, **details):
        room = self.call("POST", "createRoom", {"preset": "public_chat", **details})["room_id"]
        for other in others:
            other.call("POST", f"rooms/{room}/join", {})
        return room

    def say(self, room, text, thread=None, **content):
        relation = {"m.relates_to": {"rel_type": "m.thread", "event_id": thread}} if thread else {}
        content = {"msgtype": "m.text", "body": text} | relation | content
        return self.call("PUT", f"rooms/{room}/send/m.room.message/{next(_numbers)}", content)["event_id"]

    def delete(self, room, event_id):
        self.call("PUT", f"rooms/{room}/redact/{quote(event_id)}/{next(_numbers)}", {})

    def heard(self, room, sender):
        """The content of that person's messages, oldest first."""
        events = self.call("GET", f"rooms/{room}/messages?dir=f&limit=1000")["chunk"]
        return [e["content"] for e in events if e["type"] == "m.room.message" and e["sender"] == sender.id]
