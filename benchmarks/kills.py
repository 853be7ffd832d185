"""`python -m benchmarks.kills [KILLS] [SEED]`: what SIGKILL at random points loses or doubles."""

import sys
import tempfile
from pathlib import Path

from tests.support.kills import survive_kills

if __name__ == "__main__":
    kills, seed = map(int, [*sys.argv[1:], *["200", "1"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{kills} kills:", survive_kills(Path(scratch), kills, seed))
