"""A simulated month with faults, on the real process. Needs influxd and DAYWARD_TEST_DATA."""

import os
import sys
import tempfile
from pathlib import Path

from tests.support.influx import GarminDatabase, running_influxd
from tests.support.month import live

DAYS = int(sys.argv[1]) if sys.argv[1:] else 30

if __name__ == "__main__":
    recording = Path(os.environ["DAYWARD_TEST_DATA"], "speech", "fleurs-en-001.ogg").read_bytes()
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_influxd(Path(scratch)) as url,
        live(Path(scratch), GarminDatabase(url), recording, DAYS, seed=7) as life,
    ):
        print(f"{len(life.written)} entries, {len(life.spoken)} voice notes, faults: {dict(life.faults)}")
        print(life.verdict())
        last = [sample for sample in life.samples if sample[0] == life.samples[-1][0]]
        print(f"The last process, each evening. MiB: {[round(memory) for _, memory, _ in last]}")
        print(f"Open files: {[files for _, _, files in last]}")
        for name in ("logs/dayward.log", "dayward.db"):
            print(f"{name}: {(life.bot.home / name).stat().st_size / 1000:,.0f} kB")
