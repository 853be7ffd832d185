import numpy as np
import pytest

from services.core import DaywardError
from services.speech import audio, seams
from services.speech.transcriber import Transcript
from tests.speech.recordings import RATE, compare, longest_runs, noise, save, without_pauses

NOTHING = Transcript("", None, False)


@pytest.mark.parametrize("name", ["en-003", "de-001", "es-002"])
async def test_speech_is_written_down_in_its_own_language(whisper, clips, name):
    progress = []
    heard = await whisper.transcribe(clips[name]["path"], progress.append)
    assert compare(clips[name]["text"], heard.text).wer < 0.35
    assert (heard.language, heard.uncertain, progress) == (name[:2], False, [])


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.m4a", "aac"), ("zażółć: 1.wav", "pcm_s16le"), ("a.mp4", "aac")]
)
async def test_audio_files_and_video_notes_are_read_whatever_their_name(
    whisper, clips, tmp_path, name, codec
):
    path = save(tmp_path / name, clips["en-004"]["samples"], codec, video=name.endswith("mp4"))
    heard = await whisper.transcribe(path.rename(path.with_suffix("")))
    assert compare(clips["en-004"]["text"], heard.text).wer < 0.2


@pytest.mark.parametrize("kind", ["pocket", "white", "brown", "hum"])
async def test_noise_is_nothing(whisper, tmp_path, kind):
    assert await whisper.transcribe(save(tmp_path / "a.ogg", 0.05 * noise(kind))) == NOTHING


@pytest.mark.parametrize("length", [6 * RATE, 200])
async def test_silence_is_nothing(whisper, tmp_path, length):
    assert await whisper.transcribe(save(tmp_path / "a.wav", np.zeros(length), "pcm_s16le")) == NOTHING


async def test_quiet_speech_that_detection_drops_is_heard_but_uncertain(whisper, clips, tmp_path):
    speech = clips["fr-002"]["samples"][RATE : 6 * RATE]
    path = save(tmp_path / "a.wav", speech / speech.std() * 10 ** (-75 / 20), "pcm_s16le")
    assert audio.voiced(audio.read(path)) == []
    heard = await whisper.transcribe(path)
    assert "obligations" in heard.text
    assert (heard.language, heard.uncertain) == ("fr", True)


async def test_a_long_recording_with_pauses_and_a_quiet_passage_loses_no_sentence(whisper, clips, tmp_path):
    names = ["en-000", "en-001", "en-002", "en-003", "en-004", "es-002", "en-003", "de-001"]
    pauses, levels = [0.3, 0.5, 0.3, 1, 40, 4, 4, 0], [0.05] * 6 + [0.0005, 0.05]
    parts = []
    for name, pause, level in zip(names, pauses, levels, strict=True):
        speech = clips[name]["samples"]
        parts += [speech / speech.std() * level, np.zeros(int(pause * RATE))]
    heard = await whisper.transcribe(save(tmp_path / "a.wav", np.concatenate(parts), "pcm_s16le"))
    errors = compare(" ".join(clips[name]["text"] for name in names), heard.text)
    assert errors.wer < 0.25
    assert longest_runs(errors)[0] <= 2
    assert (heard.language, heard.uncertain) == ("en", False)


async def test_speech_without_a_gap_has_no_word_lost_or_doubled(whisper, clips, tmp_path):
    names = ["en-000", "en-001", "en-002", "en-003", "en-004"]
    speech = np.concatenate([without_pauses(clips[name]["samples"], 30) for name in names])
    path = save(tmp_path / "a.wav", speech + 0.01 * noise("brown", 40)[: len(speech)], "pcm_s16le")
    (stretch,) = audio.voiced(audio.read(path))
    assert any(passage.overlaps for passage in seams.cut(stretch))
    errors = compare(" ".join(clips[name]["text"] for name in names), (await whisper.transcribe(path)).text)
    assert errors.wer < 0.3
    assert max(longest_runs(errors)) <= 2


async def test_a_change_of_language_needs_no_long_pause(whisper, clips, tmp_path):
    names = ["en-004", "en-003", "es-002", "es-000"]
    parts = [np.pad(without_pauses(clips[name]["samples"], 2000), 3000) for name in names]
    heard = await whisper.transcribe(save(tmp_path / "a.wav", np.concatenate(parts), "pcm_s16le"))
    errors = compare(" ".join(clips[name]["text"] for name in names), heard.text)
    assert errors.wer < 0.3
    assert max(longest_runs(errors)) <= 2


async def test_a_set_language_is_used(transcriber_with, clips):
    heard = await transcriber_with(whisper_language="DE-at").transcribe(clips["de-001"]["path"])
    assert heard.language == "de"


def test_a_damaged_stretch_does_not_cost_what_follows(tmp_path):
    path = save(tmp_path / "a.mp3", 0.05 * noise("hum", 10), "mp3")
    content = bytearray(path.read_bytes())
    content[9000:11000] = np.random.default_rng(0).bytes(2000)
    path.write_bytes(content)
    assert len(audio.read(path)) > 9 * RATE


def test_files_without_readable_audio_are_refused(tmp_path):
    (tmp_path / "empty.ogg").touch()
    (tmp_path / "text.mp3").write_text("not audio")
    save(tmp_path / "mute.mp4", None, codec=None, video=True)
    save(tmp_path / "a.wav", noise("hum"), "pcm_s16le")
    (tmp_path / "playlist.ogg").write_text("ffconcat version 1.0\nfile a.wav\n")
    for name, message in {
        "empty.ogg": "no audio that I can read",
        "text.mp3": "no audio that I can read",
        "playlist.ogg": "no audio that I can read",
        "mute.mp4": "no audio track",
        "missing.ogg": "No such file",
    }.items():
        with pytest.raises(DaywardError, match=message):
            audio.read(tmp_path / name)
