"""Reads a recording, and finds the passages in it that hold a voice."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from faster_whisper.vad import get_speech_timestamps
from numpy.typing import NDArray

from services.core import DaywardError

type Samples = NDArray[np.float32]

RATE = 16_000
MAX_HOURS = 3
_FAINT_SECONDS = 28  # Whisper hears 30 at a time.
# No playlists: FFmpeg would open the files and addresses that they name.
_FORMATS = "ogg,mp3,mov,wav,w64,flac,aac,matroska,amr,aiff,caf,asf"
_AUDIBLE = 10 ** (-80 / 20)  # About three steps of 16-bit audio.


def read(path: Path) -> Samples:
    """The first audio track, as mono at Whisper's rate."""
    too_long = DaywardError(f"The recording is longer than {MAX_HOURS} hours: send it in parts.")
    unreadable = DaywardError("The file holds no audio that I can read: send Ogg, MP3, M4A, WAV or MP4.")
    pcm = bytearray()
    try:
        with av.open(str(path), options={"format_whitelist": _FORMATS}, metadata_errors="ignore") as file:
            if not file.streams.audio:
                raise DaywardError("The file has no audio track: send a recording with sound.")
            if (file.duration or 0) > MAX_HOURS * 3600 * av.time_base:
                raise too_long
            for frame in _resampled(_frames(file)):
                pcm += frame.to_ndarray().tobytes()
                if len(pcm) > MAX_HOURS * 3600 * RATE * 2:  # A header may not tell the length.
                    raise too_long
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise DaywardError(f"{path} cannot be read: {error.strerror}.") from None
    except av.FFmpegError:
        raise unreadable from None
    if not pcm:
        raise unreadable
    return np.divide(np.frombuffer(pcm, np.int16), 32768, dtype=np.float32)


def _frames(file: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    for packet in file.demux(file.streams.audio[0]):
        with suppress(av.InvalidDataError):  # One damaged packet must not cost all that follows it.
            yield from packet.decode()


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    # Joined recordings change their format midway, and a resampler takes only one.
    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
        resampler = av.AudioResampler("s16", "mono", RATE)
        for frame in chain(alike, [None]):
            yield from resampler.resample(frame)


def voiced(audio: Samples) -> list[Samples]:
    """The stretches in which voice detection finds speech. A pause of two seconds ends one."""
    spans = _spans(audio)
    if not spans:
        return []
    # Beside a loud voice, detection misses a quiet one: look at each long pause again, turned up.
    passages = []
    position = 0
    for start, end in [*spans, (len(audio), len(audio))]:
        pause = audio[position:start]
        if len(pause) > RATE and _loudness(pause) > _AUDIBLE:
            pause = _turned_up(pause)
            passages += [pause[first:last] for first, last in _spans(pause)]
        if end > start:
            passages.append(audio[start:end])
        position = end
    return passages


def audible(audio: Samples) -> list[Samples]:
    """The passages that are loud enough to hold speech, whatever voice detection says, turned up."""
    passages = np.array_split(audio, len(audio) // (_FAINT_SECONDS * RATE) + 1)
    return [_turned_up(passage) for passage in passages if _loudness(passage) > _AUDIBLE]


def _spans(audio: Samples) -> list[tuple[int, int]]:
    return [(span["start"], span["end"]) for span in get_speech_timestamps(audio)]


def _loudness(audio: Samples) -> float:
    """The level of the loudest half second."""
    return max(float(part.std()) for part in np.array_split(audio, 2 * len(audio) // RATE + 1))


def _turned_up(audio: Samples) -> Samples:
    return audio * np.float32(max(1, 0.1 / _loudness(audio)))
