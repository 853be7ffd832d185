"""`python -m benchmarks.two_clones [EDITS] [SEED]`: what syncing loses when two clones edit one note."""

import os
import sys
import tempfile
from pathlib import Path

from tests.support.two_clones import NO_GIT_SETTINGS, interleave_edits

if __name__ == "__main__":
    os.environ.update(NO_GIT_SETTINGS)
    edits, seed = int((sys.argv[1:] or [1000])[0]), int((sys.argv[2:] or [1])[0])
    with tempfile.TemporaryDirectory() as scratch:
        faults = interleave_edits(Path(scratch).resolve(), edits, seed)
    print(f"{edits} interleaved edits (target: 0 lost):", faults)
