"""Dayward's transcription against faster-whisper with its defaults, loaded for each note.

DAYWARD_TEST_DATA names a folder with speech/manifest.json, a list of {"file", "lang", "text"}.
"""

import argparse
import asyncio
import json
import os
import re
import sys
import time
from itertools import zip_longest
from pathlib import Path

import jiwer
import psutil

from benchmarks import unquantised
from config import build_settings
from services.core.child import NO_TELEMETRY
from services.core.prepared_models import LocalModel
from services.speech.transcriber import Transcriber

CHECKPOINT = "openai/whisper-small"


def plain_transcription(folder, path):
    from faster_whisper import WhisperModel

    segments, _ = WhisperModel(str(folder)).transcribe(str(path))
    return "".join(segment.text for segment in segments)


def pick_clips(folder, count):
    """Languages take turns, so that a few clips still cover them all."""
    by_language = {}
    for clip in json.loads((folder / "manifest.json").read_text(encoding="utf-8")):
        by_language.setdefault(clip["lang"], []).append(clip)
    return [clip for turn in zip_longest(*by_language.values()) for clip in turn if clip][:count]


def word_error_percent(truths, texts):
    def words(text):
        return " ".join(re.sub(r"[^\w\s]", " ", text.lower()).split())

    return 100 * jiwer.wer([words(truth) for truth in truths], [words(text) for text in texts])


def children_mib():
    return sum(child.memory_info().rss for child in psutil.Process().children()) / 2**20


async def measure(folder, count):
    settings = build_settings({"WHISPER_MODEL": CHECKPOINT})
    transcriber = Transcriber(settings)
    plain = LocalModel(settings.dayward_cache, CHECKPOINT, unquantised.build)
    await transcriber.prepare(print)
    await plain.prepare(print)
    import faster_whisper  # noqa: F401 - the baseline is not charged for its import

    async def ours(path):
        return (await transcriber.transcribe(path)).text

    ways = {"plain": lambda path: asyncio.to_thread(plain_transcription, plain.folder, path), "dayward": ours}
    seconds, texts = {way: [] for way in ways}, {way: [] for way in ways}
    clips = pick_clips(folder, count)
    for clip in clips:
        for way, transcribe in ways.items():
            start = time.perf_counter()
            texts[way].append(await transcribe(folder / clip["file"]))
            seconds[way].append(time.perf_counter() - start)
        print(clip["file"], *(f"{way} {seconds[way][-1]:.2f} s" for way in ways), sep="  ", flush=True)

    errors = {way: word_error_percent([clip["text"] for clip in clips], texts[way]) for way in ways}
    for way in ways:
        print(f"{way}: {sum(seconds[way]) / len(clips):.2f} s a clip, word errors {errors[way]:.1f}%")
    ratio = sum(seconds["plain"]) / sum(seconds["dayward"])
    print(f"{ratio:.2f}x as fast over {len(clips)} clips, Dayward's one start included (target: 3x)")
    print(f"word errors {errors['dayward'] - errors['plain']:+.1f} points (target: within 1)")
    loaded = children_mib()
    transcriber.close()
    await asyncio.sleep(1)
    print(f"memory for speech: {loaded:.0f} MiB loaded, {children_mib():.0f} MiB once released")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, help="how many clips to use; by default all")
    count = parser.parse_args().clips
    if count is not None and count < 1:
        parser.error("--clips must be at least 1")
    if not (data := os.environ.get("DAYWARD_TEST_DATA")):
        sys.exit("Set DAYWARD_TEST_DATA to the folder that holds speech/manifest.json.")
    os.environ.update(NO_TELEMETRY)
    asyncio.run(measure(Path(data) / "speech", count))


if __name__ == "__main__":
    main()
