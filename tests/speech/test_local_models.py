import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from services.core import DaywardError, Unavailable
from services.core.child import Worker
from services.core.prepared_models import LocalModel
from services.search.conversion import prepare
from services.speech.conversion import build
from services.speech.synthesis import fetch_voice
from tests.speech.builds import two_halves


@pytest.fixture
def model(tmp_path):
    return lambda: LocalModel(tmp_path / "cache", str(tmp_path), two_halves)


def runs(folder):
    return [int(line) for line in (folder / "runs").read_text().split()]


async def test_preparing_twice_at_once_builds_once(model, tmp_path):
    progress = []
    await asyncio.gather(model().prepare(progress.append), model().prepare(progress.append))
    assert model().prepared
    assert (len(runs(tmp_path)), progress) == (1, ["half done"])


async def test_a_kill_halfway_leaves_nothing_broken(model, tmp_path):
    (tmp_path / "hold").touch()
    with pytest.raises(Unavailable, match="stopped"):
        await model().prepare(lambda _: os.kill(runs(tmp_path)[0], signal.SIGKILL))
    assert not model().prepared
    (tmp_path / "hold").unlink()
    await model().prepare()
    assert {file.name for file in model().folder.iterdir()} == {f"first-{runs(tmp_path)[1]}", "second"}


async def test_a_changed_folder_is_prepared_again(model, tmp_path):
    await model().prepare()
    (tmp_path / "model.safetensors").touch()
    assert not model().prepared


@pytest.mark.parametrize(
    ("source", "step", "digest"),
    [
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", prepare, "d30d79f1b770"),
        ("openai/whisper-tiny", build, "4a506741d0d2"),
        ("en_US-ljspeech-medium", fetch_voice, "c0078ff0b79b"),
    ],
)
def test_models_keep_their_folders(source, step, digest):
    """Renaming a build step would have every owner download the model again, and lose the search index."""
    assert LocalModel(Path(), source, step).folder.name.endswith(digest)


async def test_a_cache_that_cannot_be_written_is_named(model, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(DaywardError, match="DAYWARD_CACHE"):
        await model().prepare()


async def test_children_run_without_telemetry(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "0")
    worker = Worker()
    for name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
        assert await worker.call(os.getenv, name) == "1"
    worker.stop()


def test_a_busy_child_ends_when_its_parent_is_killed(tmp_path):
    (tmp_path / "hold").touch()
    script = """
import asyncio, os, pathlib, sys
from services.core.prepared_models import LocalModel
from tests.speech.builds import two_halves
model = LocalModel(pathlib.Path(sys.argv[1]), sys.argv[1], two_halves)
asyncio.run(model.prepare(lambda _: os.kill(os.getpid(), 9)))
"""
    # The child shares standard error, so this returns only once it has ended too.
    command = [sys.executable, "-c", script, tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, timeout=30)
    assert (done.returncode, done.stderr) == (-signal.SIGKILL, b"")
