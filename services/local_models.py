"""Local models: prepared once in the cache folder, by child processes that take their memory with them."""

import asyncio
import hashlib
import json
import os
import pkgutil
import queue
import re
import shutil
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from services.errors import DaywardError, Unavailable
from services.locks import file_lock

type Progress = Callable[[str], None]

NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_QUIET = {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_VERBOSITY": "error", "TRANSFORMERS_VERBOSITY": "error"}
# In a wheel, `services` is importable only from the folder that holds it.
_BOOT = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r}); "
    "from services.local_models import serve; serve()"
)
_to_parent: TextIO = sys.stdout


def ignore_progress(line: str) -> None:
    """For callers with nobody to tell."""


class Worker:
    """A child process that runs functions one at a time. It starts on first use and ends with its parent."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    async def call(self, function: str, *arguments: object, progress: Progress = ignore_progress) -> Any:
        """Run `module:function` on JSON values. Cancelling ends the child, and with it the work."""
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | NO_TELEMETRY | _QUIET,
                process_group=0,  # Ctrl-C is for the parent to handle.
            )
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            with suppress(BrokenPipeError):  # A dead child shows below, as no reply.
                os.write(requests.fileno(), json.dumps([function, arguments]).encode() + b"\n")
            while True:
                line = await asyncio.to_thread(replies.readline)
                if not line.endswith(b"\n"):
                    raise Unavailable("The local model stopped, perhaps for lack of memory: try again.")
                kind, value = json.loads(line)
                if kind != "progress":
                    break
                progress(value)
        except BaseException:
            self.stop()
            raise
        if kind == "result":
            return value
        raise {"unavailable": Unavailable, "refused": DaywardError, "bug": RuntimeError}[kind](value)

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            # Closing the pipes and reaping wait for the system to free the child's memory.
            threading.Thread(target=process.__exit__, args=(None, None, None)).start()


class LocalModel:
    """A folder in the cache that `build`, a `module:function`, fills once from `source`.

    `build(source, downloads, target)` runs in a child process. The folder is either absent or complete.
    """

    def __init__(self, cache: Path, source: str, build: str) -> None:
        self._source, self._build = source, build
        # A model in a folder of the owner's is prepared again when its files change.
        files = sorted(Path(source).glob("*")) if Path(source).is_absolute() else []
        stamps = [(file.name, file.stat().st_mtime_ns) for file in files if _is_model_file(file)]
        digest = hashlib.sha256(repr((source, build, stamps)).encode()).hexdigest()[:12]
        name = re.sub(r"\W+", "-", Path(source).name)[:60]
        self.folder = cache / "models" / f"{name}-{digest}"

    @property
    def prepared(self) -> bool:
        return self.folder.is_dir()

    async def prepare(self, progress: Progress = ignore_progress) -> None:
        if self.prepared:
            return
        worker = Worker()
        try:
            arguments = self._build, self._source, str(self.folder)
            await worker.call(f"{__name__}:_build_once", *arguments, progress=progress)
        finally:
            worker.stop()


def _is_model_file(path: Path) -> bool:
    return path.suffix in (".json", ".bin", ".safetensors") and os.path.isfile(path)  # noqa: PTH113 - never raises


# All that follows runs in the child.


def serve() -> None:
    global _to_parent
    _to_parent = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints must not pass for a reply.
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # The parent is gone.

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments = json.loads(requests.get())
        try:
            _send("result", pkgutil.resolve_name(function)(*arguments))
        except DaywardError as error:
            _send("unavailable" if isinstance(error, Unavailable) else "refused", str(error))
        except Exception:
            _send("bug", traceback.format_exc())


def report(line: str) -> None:
    """Hand a line to the caller's `progress`."""
    _send("progress", line)


def _send(kind: str, value: object) -> None:
    print(json.dumps([kind, value]), file=_to_parent, flush=True)


def _build_once(build: str, source: str, destination: str) -> None:
    folder = Path(destination)
    downloads, partial = folder.with_suffix(".download"), folder.with_suffix(".partial")
    try:
        with file_lock(folder.with_suffix(".lock")):
            if folder.is_dir():
                return
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            pkgutil.resolve_name(build)(source, downloads, partial)
            for file in filter(Path.is_file, partial.rglob("*")):
                with file.open("rb") as written:
                    os.fsync(written)
            partial.rename(folder)
            shutil.rmtree(downloads, ignore_errors=True)
    except OSError as error:
        reason = error.strerror or error
        raise DaywardError(
            f"The model cannot be saved in {folder.parent} ({reason}): make room, or change DAYWARD_CACHE."
        ) from None


def download(repository: str, folder: Path, choose: Callable[[list[str]], Sequence[str]]) -> None:
    """Fetch from the model hub the files that `choose` picks from the repository's, reporting progress."""
    from huggingface_hub import errors, snapshot_download

    try:
        sizes = {file.filename: file.file_size or 0 for file in snapshot_download(repository, dry_run=True)}
        chosen = list(choose(list(sizes)))
        total = max(1, sum(sizes[name] for name in chosen))
        report(f"Downloading {repository} ({total / 1e6:.0f} MB). This happens only once.")
        for leftover in folder.rglob("*.incomplete"):
            leftover.unlink()
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(snapshot_download, repository, local_dir=folder, allow_patterns=chosen)
            shown = 0
            while not wait([job], timeout=1).done:
                if shown < (percent := 4 * _bytes_in(folder) // total * 25) < 100:
                    shown = percent
                    report(f"Downloading {repository}: {percent}%")
            job.result()
    except DaywardError:
        raise
    except Exception as error:  # The hub's HTTP and storage clients share no base class.
        cause = error.__cause__ if isinstance(error, errors.DryRunError) and error.__cause__ else error
        if isinstance(cause, errors.RepositoryNotFoundError | errors.HFValidationError):
            raise DaywardError(f"The model hub has no public model {repository}: check the name.") from None
        raise Unavailable(
            f"{repository} could not be downloaded ({type(cause).__name__}): "
            "check the connection and the free disk space, then try again."
        ) from None


def _bytes_in(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.rglob("*"))
    except FileNotFoundError:  # A finished file was moved meanwhile.
        return 0
