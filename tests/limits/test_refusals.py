"""Input past a stated limit, given to the real command under a cap on its memory and its CPU time."""

import resource
import struct
import subprocess
import sys
import zipfile

import pytest

from tests.calendars.support import event, ics
from tests.support.bot_process import DAYWARD, Installation

MAX_MEMORY_BYTES, MAX_SECONDS = 2**30, 20
TABLE = b"date,hrv\n2026-11-03,52\n"


def sparse(path, head, size):
    with path.open("wb") as file:
        file.write(head)
        file.truncate(size)


def large_table(path):
    sparse(path, TABLE, 3 * 10**9)


def table_that_unpacks_large(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.csv", "w") as file:
        for _ in range(60):
            file.write(TABLE * 50_000)


def many_files(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(100_001):
            archive.writestr(f"{number}.json", "")


def endless_conversation(path):
    path.write_bytes(b'[{"create_time": 1, "mapping": {"a": "' + b"word " * 21_000_000)


def long_recording(path):
    size = 4 * 3600 * 16_000
    layout = struct.pack(
        "<4sI8sIHHIIHH4sI", b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 1, 8000, 16_000, 2, 16, b"data", size
    )
    sparse(path, layout, size + 44)


def large_calendar(path):
    sparse(path, b"BEGIN:VCALENDAR\r\n", 3 * 10**9)


def event_each_second(path):
    path.write_text(ics(event("Tick", "DTSTART:20000101T000000Z", "RRULE:FREQ=SECONDLY")))


def persona_of_aliases(path):
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    path.write_text("\n".join(["l0: &l0 [a]", *levels]))


def large_note(path):
    sparse(path, b"# Scan\n", 3 * 10**9)


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize(
    ("write", "name", "command", "answer"),
    [
        (large_table, "a.csv", "import a.csv", "over 5 MB"),
        (table_that_unpacks_large, "a.zip", "import a.zip", "over 5 MB"),
        (many_files, "a.zip", "import a.zip", "over 100,000 files"),
        (endless_conversation, "a.json", "import a.json", "over 100 MB"),
        (long_recording, "a.wav", "transcribe a.wav", "3 hours"),
        (large_calendar, "a.ics", "agenda", "50 MB"),
        (event_each_second, "a.ics", "agenda", "10,000 occurrences"),
        (persona_of_aliases, "home/persona.yaml", "doctor", "values"),
        (large_note, "vault/Scan.md", "search scan", "Scan.md"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_it_is_answered_within_the_caps(tmp_path, write, name, command, answer):
    installation = Installation(tmp_path, CALENDARS=str(tmp_path / name) * name.endswith(".ics"))
    installation.home.mkdir()
    # Numerical libraries reserve memory for each core.
    environment = installation.environment | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    write(tmp_path / name)
    done = subprocess.run(
        [DAYWARD, *command.split()],
        env=environment,
        cwd=tmp_path,
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    (tmp_path / name).unlink()
    assert answer in done.stdout + done.stderr and "Traceback" not in done.stderr
