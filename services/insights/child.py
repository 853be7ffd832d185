"""Statistics run in a short-lived process, so that the bot never loads pandas or waits for it."""

import asyncio
import os
import pickle
import pkgutil
import tempfile
from pathlib import Path
from typing import Any

from services.local_models import Worker


async def in_child(function: str, *arguments: object) -> Any:
    """Call `module:function` of this package."""
    worker = Worker()
    # Years of days would fill the pipe, and hold the event loop until the child had started.
    with tempfile.TemporaryDirectory(prefix="dayward-") as folder:
        path = Path(folder, "call")
        await asyncio.to_thread(lambda: path.write_bytes(pickle.dumps(arguments)))
        try:
            await worker.call(f"{__name__}:run", f"{__package__}.{function}", str(path))
        finally:
            worker.stop()
        return pickle.loads(path.read_bytes())


def run(function: str, file: str) -> None:
    use_one_thread()
    path = Path(file)
    path.write_bytes(pickle.dumps(pkgutil.resolve_name(function)(*pickle.loads(path.read_bytes()))))


def use_one_thread() -> None:
    """Call before numpy is imported. On matrices this small, more threads only get in each other's way."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
