"""Runs llama-server on the owner's GGUF file.

The processes of one data folder share a server, as a second copy of a model may not fit in memory. Whoever
holds the lock runs it and writes down its address. It ends with that process, however that ends.
"""

import asyncio
import os
import secrets
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from typing import NamedTuple

from config import SETTING_NAMES, Settings
from services.core import DaywardError, Unavailable, short_hash
from services.core.disk import trim_log
from services.core.http import http_client, reaching
from services.core.locks import Busy, file_lock

HOST = "127.0.0.1"
LOADING_SECONDS = 300
SILENT_SECONDS = 30
LOG_BYTES = 2_000_000
DEFAULT_ARGUMENTS = ("--ctx-size", "16384", "--jinja", "--no-webui", "--no-slots")
RESERVED_ARGUMENTS = ("-m", "--model", "--host", "--port", "--api-key", "--api-key-file", "--api-prefix")
# The watcher reads a pipe that only we hold open, so it wakes as soon as we close it or die.
_GUARD = """
exec 3<&0
(read _ <&3; kill -s KILL -- -$$) >/dev/null 2>&1 &
exec "$@" 3<&- </dev/null
"""


class Address(NamedTuple):
    port: int
    key: str

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/v1"


def own_arguments(settings: Settings) -> list[str]:
    try:
        arguments = shlex.split(settings.llama_server_args or "")
    except ValueError:
        raise DaywardError("LLAMA_SERVER_ARGS is wrong: close its quotes.") from None
    for argument in arguments:
        if (option := argument.partition("=")[0].replace("_", "-")) in RESERVED_ARGUMENTS:
            raise DaywardError(f"Dayward sets {option} itself. Remove it from LLAMA_SERVER_ARGS.")
    return [os.path.expanduser(argument) for argument in arguments]  # noqa: PTH111 - never raises


class LlamaServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        model = repr((settings.llm_gguf, settings.llm_gguf_projector, settings.llama_server_args))
        self._lock_path = settings.lock_path(f"llama-{short_hash(model, 8)}")
        self._address_path = self._lock_path.with_suffix(".address")
        self._log = settings.dayward_home / "logs" / "llama-server.log"
        self._process: subprocess.Popen[bytes] | None = None
        self._held = ExitStack()
        self._one_at_a_time = asyncio.Lock()

    async def ready(self) -> Address:
        """Start the server, or replace one that has died or frozen, and wait until it has loaded."""
        async with self._one_at_a_time:
            began, heard, started = time.monotonic(), time.monotonic(), False
            while True:
                now = time.monotonic()
                ended = self._process and self._process.poll() is not None
                frozen = not started and now - heard > SILENT_SECONDS
                if ended or frozen or now - began > LOADING_SECONDS:
                    is_ours = self._process is not None
                    await asyncio.to_thread(self.stop)
                    if started or not is_ours:
                        fault = "stopped as it started" if ended else "did not answer in time"
                        raise Unavailable(f"llama-server {fault}.{self._complaint()} See {self._log}.")
                if not self._process and self._start_unless_shared():
                    began, started = now, True
                address = self._address()
                status = await _health(address.port) if address else None
                if address and status == 200:
                    trim_log(self._log, LOG_BYTES)
                    return address
                heard = time.monotonic() if status else heard
                await asyncio.sleep(0.1)

    def stop(self) -> None:
        """Only if this process runs it. It keeps no state, so it is simply killed."""
        self._process = None
        self._held.close()

    def _start_unless_shared(self) -> bool:
        with ExitStack() as held:
            try:
                held.enter_context(file_lock(self._lock_path, if_busy="Another process runs the server."))
            except Busy:
                return False
            self._address_path.unlink(missing_ok=True)
            command, address = self._command(), Address(_free_port(), secrets.token_hex(16))
            self._log.parent.mkdir(mode=0o700, exist_ok=True)
            self._log.write_bytes(b"")
            environment = {name: value for name, value in os.environ.items() if name not in SETTING_NAMES}
            with self._log.open("ab") as log:
                process = subprocess.Popen(
                    ["/bin/sh", "-c", _GUARD, "llama", *command, "--host", HOST, "--port", str(address.port)],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    # Without a key, any web page that is open on this machine could use the model.
                    env=environment | {"LLAMA_API_KEY": address.key},
                    start_new_session=True,
                )
            held.enter_context(process)  # Leaving it closes the pipe and waits.
            self._address_path.touch(mode=0o600)
            self._address_path.write_text(f"{address.port} {address.key}")
            self._process, self._held = process, held.pop_all()
            return True

    def _command(self) -> list[str]:
        if not (program := shutil.which("llama-server")):
            raise Unavailable("LLM_GGUF needs llama-server on PATH. On a Mac: brew install llama.cpp.")
        command = [program, *DEFAULT_ARGUMENTS, *own_arguments(self._settings)]
        for setting, option in (("llm_gguf", "--model"), ("llm_gguf_projector", "--mmproj")):
            if path := getattr(self._settings, setting):
                if not path.is_file():
                    raise Unavailable(f"{setting.upper()} names {path}, which is not a file.")
                command += [option, str(path)]
        return command

    def _address(self) -> Address | None:
        with suppress(FileNotFoundError, ValueError):  # It is being written.
            port, key = self._address_path.read_text().split()
            return Address(int(port), key)
        return None

    def _complaint(self) -> str:
        lines = self._log.read_text(errors="replace").splitlines() if self._log.exists() else []
        errors = (line for line in lines if "error" in line.lower() or " E " in line)
        return next((f" It said: {' '.join(line.split())[:200].rstrip('.')}." for line in errors), "")


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


async def _health(port: int) -> int | None:
    """The HTTP status, which is 503 while the model loads; None without an answer."""
    async with http_client(2, trust_env=False) as client:
        with suppress(Unavailable), reaching("llama-server"):
            return (await client.get(f"http://{HOST}:{port}/health")).status_code
    return None
