"""Dayward's transcription against faster-whisper with its defaults, loaded for each note.

DAYWARD_TEST_DATA names a folder with speech/manifest.json, a list of {"file", "lang", "text"}.
With --long it must also hold locomo/ and diary/, which a Piper voice reads aloud.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
import time
from itertools import compress, zip_longest
from pathlib import Path

import psutil
from faster_whisper import WhisperModel

from benchmarks import unquantised
from config import build_settings
from services.core.child import NO_TELEMETRY
from services.core.prepared_models import LocalModel
from services.speech.synthesis import fetch_voice
from services.speech.transcriber import Transcriber
from tests.speech.recordings import compare, longest_runs

CHECKPOINT = "openai/whisper-small"
VOICE = "en_US-ljspeech-medium"


def plain_transcription(folder, path):
    segments, _ = WhisperModel(str(folder)).transcribe(str(path))
    return "".join(segment.text for segment in segments)


def pick_clips(folder, count):
    """Languages take turns, so that a few clips still cover them all."""
    by_language = {}
    for clip in json.loads((folder / "manifest.json").read_text(encoding="utf-8")):
        by_language.setdefault(clip["lang"], []).append(clip)
    return [clip for turn in zip_longest(*by_language.values()) for clip in turn if clip][:count]


async def long_notes(data, settings, folder, seed):
    from benchmarks import voice_notes

    voice = LocalModel(settings.dayward_cache, VOICE, fetch_voice)
    await voice.prepare(print)
    return voice_notes.make(data, voice.folder / "voice.onnx", folder, seed)


def describe(errors):
    missing, extra = longest_runs(errors)
    return f"word errors {errors.wer:.1%}, longest run missing {missing} and extra {extra}"


def children_mib():
    return sum(child.memory_info().rss for child in psutil.Process().children()) / 2**20


async def measure(data, options, scratch):
    settings = build_settings({"WHISPER_MODEL": CHECKPOINT})
    transcriber = Transcriber(settings)
    plain = LocalModel(settings.dayward_cache, CHECKPOINT, unquantised.build)
    await transcriber.prepare(print)
    await plain.prepare(print)

    async def ours(path):
        return (await transcriber.transcribe(path)).text

    ways = {"plain": lambda path: asyncio.to_thread(plain_transcription, plain.folder, path), "dayward": ours}
    seconds, texts = {way: [] for way in ways}, {way: [] for way in ways}
    if options.long:
        folder, clips = scratch, (await long_notes(data, settings, scratch, options.seed))[: options.clips]
    else:
        folder, clips = data / "speech", pick_clips(data / "speech", options.clips)
    for clip in clips:
        print(clip["file"])
        for way, transcribe in ways.items():
            start = time.perf_counter()
            texts[way].append(await transcribe(folder / clip["file"]))
            seconds[way].append(time.perf_counter() - start)
            errors = compare(clip["text"], texts[way][-1])
            print(f"  {way}: {seconds[way][-1]:.2f} s, {describe(errors)}", flush=True)

    # The baseline cannot follow a change of language, so its errors there would flatter Dayward.
    fair = [not clip.get("mixed") for clip in clips]
    truths = [clip["text"] for clip in compress(clips, fair)]
    errors = {way: compare(truths, list(compress(texts[way], fair))) for way in ways}
    for way in ways:
        print(f"{way}: {sum(seconds[way]) / len(clips):.2f} s a clip, {describe(errors[way])}")
    ratio = sum(seconds["plain"]) / sum(seconds["dayward"])
    print(f"{ratio:.2f}x as fast over {len(clips)} clips, Dayward's one start included (target: 3x)")
    print(f"word errors {100 * (errors['dayward'].wer - errors['plain'].wer):+.1f} points (target: within 1)")
    loaded = children_mib()
    transcriber.close()
    await asyncio.sleep(1)
    print(f"memory for speech: {loaded:.0f} MiB loaded, {children_mib():.0f} MiB once released")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, help="how many clips to use; by default all")
    parser.add_argument("--long", action="store_true", help="make and use notes of up to three minutes")
    parser.add_argument("--seed", type=int, default=0, help="another seed makes other long notes")
    options = parser.parse_args()
    if options.clips is not None and options.clips < 1:
        parser.error("--clips must be at least 1")
    if not (data := os.environ.get("DAYWARD_TEST_DATA")):
        sys.exit("Set DAYWARD_TEST_DATA to the folder that holds speech/manifest.json.")
    os.environ.update(NO_TELEMETRY)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(data), options, Path(scratch)))


if __name__ == "__main__":
    main()
