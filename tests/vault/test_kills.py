import itertools
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from services.core import disk
from services.vault.git import VaultGit
from tests.vault.killed_child import AT, OPERATIONS, open_notes

TEA = b"09:30\ntea\n"


@pytest.fixture(scope="module")
def killed():
    command = [sys.executable, "-m", "tests.vault.killed_child"]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:

        def killed(operation, step, folder):
            print(operation, step, folder, file=child.stdin, flush=True)
            status = int(child.stdout.readline())
            assert status in (0, -signal.SIGKILL)
            return status != 0

        yield killed


@pytest.mark.parametrize(
    ("operation", "earlier", "edit", "expected"),
    [
        ("append", "", b"", TEA),
        ("append", "j", b"", TEA + b"\n" + TEA),
        ("append", "j", b"mine\n\n", TEA + b"\n" + TEA),
        ("remove", "k", b"", None),
        ("remove", "jk", b"mine\n\n", TEA),
        ("replace", "kl", b"mine\n\n", TEA + b"and cake\n\n" + TEA),
    ],
)
def test_a_kill_at_any_step_and_a_retry_have_the_effect_once(
    killed, tmp_path, operation, earlier, edit, expected
):
    start = tmp_path / "start"
    notes = open_notes(start)
    for key in earlier:
        notes.append(key, "tea", AT)
    VaultGit(notes._vault, notes._db).commit()

    for step in itertools.count(1):
        folder = shutil.copytree(start, tmp_path / str(step))
        note = folder / "vault/2027-01-15.md"
        if not killed(operation, step, folder):
            break
        if not earlier:
            assert not note.exists() or note.read_bytes() == expected
        if edit:
            note.write_bytes(edit + note.read_bytes())
        restarted = open_notes(folder)
        OPERATIONS[operation](restarted)
        files = {path: path.read_bytes() for path in note.parent.iterdir()}
        assert files == ({note: edit + expected} if expected else {}), step
        assert not restarted.has_waiting()
        assert VaultGit(restarted._vault, restarted._db).has_uncommitted()
    assert step > 15


@pytest.mark.parametrize("landed", [1, 5, 11])
def test_an_append_that_stopped_half_way_is_completed(notes, now, today, monkeypatch, landed):
    def stop_half_way(path, data):
        path.write_bytes(path.read_bytes() + data[:landed])
        raise KeyboardInterrupt

    today.write_bytes(b"x")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(disk, "append", stop_half_way)
        notes.append("k", "tea", now)
    assert notes.read_days([now.date()])[0].text == "x\n\n09:30\ntea\n"
    assert notes.flush() == []
    assert today.read_bytes() == b"x\n\n" + TEA


def test_processes_take_turns(tmp_path):
    script = (
        "import sys, pathlib; from tests.vault.killed_child import *\n"
        "notes = open_notes(pathlib.Path(sys.argv[1]))\n"
        "for n in range(30): notes.append(str(n), f'n{n}', AT)"
    )
    command = [sys.executable, "-c", script, str(tmp_path)]
    children = [subprocess.Popen(command, cwd=Path(__file__).parents[2]) for _ in range(2)]
    assert [child.wait() for child in children] == [0, 0]
    assert (tmp_path / "vault/2027-01-15.md").read_text() == "\n".join(f"09:30\nn{n}\n" for n in range(30))
