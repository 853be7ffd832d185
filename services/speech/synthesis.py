"""Piper itself, and the encoding of voice messages. Runs in a child process."""

from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from services.core import DaywardError, Unavailable
from services.core.child import report

if TYPE_CHECKING:
    from av import AudioFrame
    from piper import PiperVoice

VOICES = "rhasspy/piper-voices"
RATE = 48_000
_PAUSE_SECONDS = 0.2


def fetch_voice(name: str, downloads: Path, target: Path) -> None:
    """By name, as listing the repository would ask about each of its thousands of files."""
    from huggingface_hub import errors, hf_hub_download

    locale, speaker, quality = name.split("-")
    report(f"Downloading the voice {name}. This happens only once.")
    for suffix in (".onnx.json", ".onnx"):
        place = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}{suffix}"
        try:
            file = hf_hub_download(VOICES, place, local_dir=downloads)
        except errors.RemoteEntryNotFoundError:
            raise DaywardError(f"PIPER_VOICE is wrong: {VOICES} has no voice {name}.") from None
        except Exception as error:  # The hub's HTTP and storage clients share no base class.
            raise Unavailable(
                f"The voice {name} could not be downloaded ({type(error).__name__}): check the connection."
            ) from None
        Path(file).rename(target / f"voice{suffix}")


def say(model: str, text: str, target: str) -> None:
    import av
    import numpy as np

    frames = []
    for sentence in _voice(model).synthesize(text):
        samples = np.pad(sentence.audio_int16_array, (0, int(_PAUSE_SECONDS * sentence.sample_rate)))
        frames.append(av.AudioFrame.from_ndarray(samples[np.newaxis], "s16", "mono"))
        frames[-1].sample_rate = sentence.sample_rate
    if not frames:
        raise DaywardError("There is nothing in that which this voice can say.")
    _encode(frames, target)


def transcode(source: str, target: str) -> None:
    import av

    try:
        with av.open(source, options={"format_whitelist": "wav,mp3,ogg,flac,aac"}) as file:
            frames = list(file.decode(audio=0))
    except av.FFmpegError:
        frames = []
    if not frames:
        raise DaywardError("The speech server's answer holds no audio. Check SPEECH_BASE_URL.")
    _encode(frames, target)


@cache
def _voice(model: str) -> "PiperVoice":
    from piper import PiperVoice

    try:
        return PiperVoice.load(model, download_dir=Path(model).parent)
    except Exception:  # ONNX Runtime's errors share no base class.
        raise DaywardError(f"{model} is not a Piper voice with its .onnx.json file beside it.") from None


def _encode(frames: Iterable["AudioFrame"], target: str) -> None:
    """Telegram draws the waveform of a voice message only for Opus in Ogg."""
    import av

    with av.open(target, "w", format="ogg") as file:
        stream = file.add_stream("libopus", RATE, layout="mono", bit_rate=32_000)
        assert isinstance(stream, av.AudioStream)
        for frame in chain(frames, [None]):
            file.mux(stream.encode(frame))
