"""`dayward run` on a clock that runs ahead by the seconds in a file, which a test may change at any time."""

import mmap
import struct
import subprocess
import sys
import time
from datetime import UTC, datetime
from functools import partial

from tests.support.bot_process import Installation

OFFSET = struct.Struct("d")


class DrivenBot(Installation):
    def __init__(self, folder, *stand_ins, **settings):
        super().__init__(folder, *stand_ins, **settings)
        self._offset_file = folder / "offset"
        self._offset_file.write_bytes(OFFSET.pack(0))
        self._offset = _mapped(self._offset_file)

    def now(self):
        return datetime.fromtimestamp(_time(self._offset), UTC)

    def go_to(self, moment):
        OFFSET.pack_into(self._offset, 0, moment.timestamp() - time.time())

    def start(self):
        command = [sys.executable, "-m", __name__, self._offset_file]
        with self.output.open("a") as output:
            self.process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=output, stderr=output
            )
        return self


def _mapped(path):
    with open(path, "r+b") as file:  # noqa: PTH123
        return mmap.mmap(file.fileno(), OFFSET.size)


def _time(offset):
    return time.time() + OFFSET.unpack_from(offset)[0]


if __name__ == "__main__":
    from bot.cli import run

    run.open_app = partial(run.open_app, time_source=partial(_time, _mapped(sys.argv[1])))
    run.run()
