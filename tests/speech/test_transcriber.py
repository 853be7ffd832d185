import asyncio
import shutil
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import psutil
import pytest

from services.core import DaywardError, Unavailable
from tests.speech.recordings import save


def children():
    return set(psutil.Process().children())


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


async def test_the_model_stays_loaded_while_in_use_and_is_released_when_idle(transcriber_with, clips):
    transcriber, before = transcriber_with(KEEP_LOADED_MINUTES="0.005"), children()
    first = await transcriber.transcribe(clips["en-004"]["path"])
    (worker,) = children() - before
    both = await asyncio.gather(*(transcriber.transcribe(clips[n]["path"]) for n in ("es-002", "en-004")))
    assert (both[0].language, both[1]) == ("es", first)
    assert children() - before == {worker}
    await until(lambda: not worker.is_running())


async def test_cancelling_stops_the_work_and_the_next_note_is_heard(transcriber_with, clips, tmp_path):
    long = save(tmp_path / "a.wav", np.tile(clips["en-000"]["samples"], 30), "pcm_s16le")
    transcriber, before = transcriber_with(), children()
    task = asyncio.create_task(transcriber.transcribe(long))
    await until(lambda: children() - before)
    (worker,) = children() - before
    await until(lambda: worker.cpu_times().user > 1)
    assert task.cancel()
    await until(lambda: not worker.is_running())
    assert "changes color" in (await transcriber.transcribe(clips["en-003"]["path"])).text


async def test_overlong_audio_is_refused_before_any_download(transcriber_with, tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 1, 100, 0, "NONE", ""))
        file.writeframes(bytes(100 * 4 * 3600))
    with pytest.raises(DaywardError, match="longer than 3 hours"):
        await transcriber_with(dayward_cache=tmp_path / "cache").transcribe(tmp_path / "a.wav")
    assert not (tmp_path / "cache").exists()


async def test_a_wrong_language_is_named(transcriber_with, tmp_path):
    with pytest.raises(DaywardError, match="WHISPER_LANGUAGE is wrong"):
        await transcriber_with(whisper_language="Polish").transcribe(tmp_path / "a.ogg")


@pytest.mark.parametrize("name", ["smal", "/no/such/folder", "../a/b", "~nobody-here/model"])
async def test_a_wrong_model_name_is_named(transcriber_with, name):
    transcriber = transcriber_with(whisper_model=name)
    assert not transcriber.prepared
    with pytest.raises(DaywardError, match="WHISPER_MODEL is wrong"):
        await transcriber.prepare()


@pytest.mark.parametrize("file", ["notes.txt", "model.bin"])
async def test_a_folder_without_a_model_is_refused(transcriber_with, tmp_path, file):
    (tmp_path / file).write_bytes(b"\1\0\0\0")
    transcriber = transcriber_with(whisper_model=str(tmp_path), dayward_cache=tmp_path / "cache")
    with pytest.raises(DaywardError, match="not a usable Whisper model"):
        await transcriber.prepare()
    assert not transcriber.prepared


async def test_a_converted_folder_needs_no_hub(whisper, transcriber_with, clips, tmp_path, hub):
    shutil.copytree(whisper._model.folder, tmp_path / "my model")
    transcriber = transcriber_with(whisper_model=str(tmp_path / "my model"), dayward_cache=tmp_path / "cache")
    progress = []
    assert "changes color" in (await transcriber.transcribe(clips["en-003"]["path"], progress.append)).text
    assert progress == ["Preparing the speech model for this machine."]
    assert transcriber.prepared
    assert hub.requests == []


@pytest.mark.parametrize(("status", "kind"), [(404, DaywardError), (400, Unavailable)])
async def test_an_unknown_checkpoint_differs_from_a_failed_download(
    transcriber_with, tmp_path, hub, status, kind
):
    hub.status = status
    transcriber = transcriber_with(whisper_model="someone/whisper", dayward_cache=tmp_path)
    with pytest.raises(DaywardError, match="someone/whisper") as raised:
        await transcriber.prepare()
    assert raised.type is kind
    assert not transcriber.prepared


def test_installed_apart_the_caller_transcribes_without_heavy_imports(whisper, clips, tmp_path):
    """As in a wheel: the packages are on the caller's sys.path alone."""
    root = Path(__file__).parents[2]
    shutil.copytree(root / "services", tmp_path / "app" / "services")
    shutil.copy(root / "config.py", tmp_path / "app")
    script = """
import asyncio, pathlib, sys
sys.path.insert(0, sys.argv[1])
from config import build_settings
from services.speech.transcriber import Transcriber
async def main():
    transcriber = Transcriber(build_settings({"WHISPER_MODEL": "tiny"}))
    print((await transcriber.transcribe(pathlib.Path(sys.argv[2]))).language)
    print(await transcriber._worker.call(eval, "sys.path[0]"))
    print(await transcriber._worker.call(eval, "'torch' in sys.modules"))
asyncio.run(main())
print({"numpy", "av", "faster_whisper", "huggingface_hub", "torch"} & sys.modules.keys())
"""
    command = [sys.executable, "-c", script, tmp_path / "app", clips["en-004"]["path"]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.splitlines(), done.stderr) == (["en", str(tmp_path / "app"), "False", "set()"], "")
