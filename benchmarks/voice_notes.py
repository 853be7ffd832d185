"""Long voice notes with known words: FLEURS clips joined, and a Piper voice reading chats and a diary."""

import json
import re

import numpy as np
from piper import PiperVoice, SynthesisConfig

from benchmarks.search_data import locomo
from services.speech.audio import RATE, read
from tests.speech.recordings import noise, save, without_pauses

# Seconds between one piece of speech and the next, drawn evenly.
NONE, SHORT, LONG = [0], [0.2, 0.4, 0.7, 1], [2.5, 4, 12]
THINKING = [0.2, 0.4, 0.7, 1, 1.5, 2.5, 4]


def join(pieces, pauses, random, seconds=180, quiet=(), noise_db=None):
    """The samples and the words of as many pieces as fit. Those numbered in `quiet` are 20 dB down."""
    parts, words = [], []
    for number, (samples, text) in enumerate(pieces):
        speech = without_pauses(samples, 30 if pauses is NONE else 2000)
        if sum(map(len, parts)) + len(speech) > seconds * RATE:
            break
        parts += [speech * (0.1 if number in quiet else 1), np.zeros(int(random.choice(pauses) * RATE))]
        words.append(text)
    sound = np.concatenate(parts)
    if noise_db:
        sound += 0.05 * 10 ** (noise_db / 20) * noise("pocket", len(sound) // RATE + 1)[: len(sound)]
    return sound, " ".join(words)


def make(data, voice_file, folder, seed):
    """Writes Ogg/Opus notes to the folder, and returns each as {"file", "text", "mixed"}."""
    random, voice = np.random.default_rng(seed), PiperVoice.load(voice_file)
    clips = json.loads((data / "speech" / "manifest.json").read_bytes())

    def people(*languages):
        for language in languages:
            for clip in random.permutation([clip for clip in clips if clip["lang"] == language]):
                yield read(data / "speech" / clip["file"]), clip["text"]

    def piper(text, breaks=r"(?<=[.!?])\s+"):
        steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)  # The same sound in every run.
        for piece in re.split(breaks, text):
            if re.search("[a-z]", piece) and not re.search(r"[\d\[]", piece):  # Figures have two spellings.
                sound = np.concatenate([part.audio_float_array for part in voice.synthesize(piece, steady)])
                file = save(folder / "piece.wav", sound, "pcm_s16le", rate=voice.config.sample_rate)
                yield read(file), piece

    def chat():
        days = [day for notes, _ in locomo(data) for day in notes.values()]
        days = days[random.integers(len(days) - 1) :]
        return re.sub(r"^\w+: ", "", "".join(days), flags=re.MULTILINE)

    def diary():
        days = (data / "diary" / "pepys-1661.jsonl").read_text(encoding="utf-8").splitlines()
        return " ".join(json.loads(day)["text"].partition("\n")[2] for day in days[random.integers(300) :])

    notes = {
        "german, short pauses": join(people("de"), SHORT, random),
        "spanish, no pauses, noise": join(people("es"), NONE, random, noise_db=-20),
        "french, long pauses, quiet parts": join(people("fr"), LONG, random, quiet=(1, 3), noise_db=-40),
        "english then german, short pauses": join(people("en", "de"), SHORT, random),
        "piper chat, short pauses": join(piper(chat()), SHORT, random),
        "piper chat, thinking, noise": join(
            piper(chat(), r"(?<=[,.!?])\s+"), THINKING, random, 120, range(10, 15), -30
        ),
        "piper diary, no pauses": join(piper(diary()), NONE, random, 90),
    }
    return [
        {"file": save(folder / f"{name}.ogg", sound).name, "text": text, "mixed": " then " in name}
        for name, (sound, text) in notes.items()
    ]
