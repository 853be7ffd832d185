"""Makes the recordings that the tests play, and compares what was heard with what was said."""

import re

import av
import jiwer
import numpy as np
from faster_whisper.vad import get_speech_timestamps

RATE = 16_000


def save(path, samples, codec="libopus", video=False, rate=RATE):
    with av.open(str(path), "w") as file:
        sound = file.add_stream(codec, rate=48_000, layout="mono") if codec else None
        if video:
            picture = file.add_stream("mpeg4", rate=1, width=64, height=64)
            file.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8))))
            file.mux(picture.encode())
        if sound:
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.rate, frame.pts = rate, 0
            file.mux(sound.encode(frame) + sound.encode())
    return path


def noise(kind, seconds=6, seed=0):
    """At unit loudness."""
    random = np.random.default_rng(seed)
    time = np.arange(int(seconds * RATE)) / RATE

    def coloured(slope):
        spectrum = np.fft.rfft(random.normal(size=len(time)))
        sound = np.fft.irfft(spectrum / np.fft.rfftfreq(len(time), 1 / RATE).clip(20) ** slope, len(time))
        return sound / sound.std()

    rubbing = np.interp(time, np.arange(0, seconds, 0.1), random.random(round(seconds * 10)) ** 4)
    knocks = sum(np.exp(-40 * abs(time - at)) for at in random.uniform(0, seconds, 5))
    sound = {
        "white": coloured(0),
        "brown": coloured(1),
        "hum": sum(np.sin(2 * np.pi * 50 * n * time) / n for n in range(1, 8)),
        "pocket": coloured(0.5) * rubbing + coloured(1) * (0.1 + 2 * knocks),
    }[kind]
    return sound / sound.std()


def without_pauses(samples, milliseconds):
    """At a usual loudness, without the silence at both ends, and without any pause of that length."""
    samples = samples / samples.std() * 0.05
    spans = get_speech_timestamps(samples, min_silence_duration_ms=milliseconds, speech_pad_ms=30)
    return np.concatenate([samples[span["start"] : span["end"]] for span in spans])


def compare(said, heard):
    """Takes two texts, or two lists of texts."""
    words = [
        [re.sub(r"\W+", " ", text.lower()).strip() for text in np.atleast_1d(each)] for each in (said, heard)
    ]
    return jiwer.process_words(*words)


def longest_runs(errors):
    """Of missing and of extra words: this is how a lost, doubled or invented phrase shows."""
    chunks = [chunk for alignment in errors.alignments for chunk in alignment]
    return (
        max((each.ref_end_idx - each.ref_start_idx for each in chunks if each.type == "delete"), default=0),
        max((each.hyp_end_idx - each.hyp_start_idx for each in chunks if each.type == "insert"), default=0),
    )
