"""Makes the recordings that the tests play."""

import av
import numpy as np

RATE = 16_000


def save(path, samples, codec="libopus", video=False):
    with av.open(str(path), "w") as file:
        sound = file.add_stream(codec, rate=48_000, layout="mono") if codec else None
        if video:
            picture = file.add_stream("mpeg4", rate=1, width=64, height=64)
            file.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8))))
            file.mux(picture.encode())
        if sound:
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.rate, frame.pts = RATE, 0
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
