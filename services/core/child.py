"""Work in a child process, which takes its libraries' memory with it and can be stopped at a time limit.

The bot imports the function that it hands over, so that function imports its heavy libraries when it runs.
multiprocessing will not do: its children run the main script again, outlive a killed parent, and cannot be
given an environment.
"""

import asyncio
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from services.core.errors import DaywardError, Unavailable

type Progress = Callable[[str], None]

NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_QUIET = {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_VERBOSITY": "error", "TRANSFORMERS_VERBOSITY": "error"}
# Our matrices are small, and OpenBLAS's idle threads would spin on the core that the bot needs.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
# In a wheel, `services` is importable only from the folder that holds it.
_BOOT = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r}); "
    "from services.core.child import serve; serve()"
)
_to_parent: IO[bytes] | None = None


def ignore_progress(line: str) -> None:
    """For callers with nobody to tell."""


async def in_child[*A, R](
    function: Callable[[*A], R], *arguments: *A, progress: Progress = ignore_progress
) -> R:
    """Run a module's function in a process of its own."""
    worker = Worker()
    try:
        return await worker.call(function, *arguments, progress=progress)
    finally:
        worker.stop()


class Worker:
    """A child process that runs functions one at a time. It starts on first use and ends with its parent."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._one_at_a_time = asyncio.Lock()
        self._idle_timer: asyncio.TimerHandle | None = None

    @property
    def is_started(self) -> bool:
        """False once it has been stopped, also for being idle."""
        return self._process is not None

    @property
    def has_died(self) -> bool:
        return self._process is not None and self._process.poll() is not None

    @asynccontextmanager
    async def reserved(self, idle_seconds: float) -> AsyncIterator[None]:
        """Exclusive use of the worker. It stops once nobody has reserved it for that long."""
        async with self._one_at_a_time:
            if self._idle_timer:
                self._idle_timer.cancel()
            try:
                yield
            finally:
                self._idle_timer = asyncio.get_running_loop().call_later(idle_seconds, self.stop)

    async def call[*A, R](
        self, function: Callable[[*A], R], *arguments: *A, progress: Progress = ignore_progress
    ) -> R:
        """Run a module's function. Cancelling ends the child, and with it the work.

        Arguments and result are pickled, so a result must hold no object of a library that the bot avoids.
        """
        if self._process is None or self.has_died:
            self.stop()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | NO_TELEMETRY | _QUIET | _ONE_THREAD,
                process_group=0,  # Ctrl-C is for the parent to handle.
            )
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies

        def ask() -> Any:
            # A large request fills the pipe, and then waits until the child has started.
            _write(requests, (function, arguments))
            return pickle.load(replies)

        try:
            kind, value = await asyncio.to_thread(ask)
            while kind == "progress":
                progress(value)
                kind, value = await asyncio.to_thread(pickle.load, replies)
        except BaseException as error:
            self.stop()
            if isinstance(error, BrokenPipeError | EOFError | pickle.UnpicklingError):
                raise Unavailable("The work stopped, perhaps for lack of memory: try again.") from None
            raise
        if kind == "error":
            raise value
        return cast("R", value)

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            # Closing the pipes and reaping wait for the system to free the child's memory.
            threading.Thread(target=_reap, args=(process,)).start()


def _reap(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError):  # A request was still on its way.
        process.__exit__(None, None, None)


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


# All that follows runs in the child.


def serve() -> None:
    global _to_parent
    _to_parent = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for a reply.
    requests: queue.SimpleQueue[tuple[Callable[..., object], tuple[object, ...]]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # The parent is gone.

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments = requests.get()
        try:
            _send("result", function(*arguments))
        except DaywardError as error:
            _send("error", (Unavailable if isinstance(error, Unavailable) else DaywardError)(str(error)))
        except Exception:
            _send("error", RuntimeError(traceback.format_exc()))


def report(line: str) -> None:
    """Hand a line to the caller's `progress`."""
    _send("progress", line)


def _send(kind: str, value: object) -> None:
    if _to_parent:
        _write(_to_parent, (kind, value))
