"""Build steps for LocalModel that take no time, and note each run beside their source."""

import os
import time
from pathlib import Path

from services.core.child import report


def two_halves(source, downloads, target):
    with Path(source, "runs").open("a") as runs:
        print(os.getpid(), file=runs)
    (target / f"first-{os.getpid()}").touch()
    report("half done")
    while Path(source, "hold").exists():
        time.sleep(0.01)
    (target / "second").touch()
