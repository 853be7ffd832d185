"""Whisper itself. Runs in a child process, which keeps the model loaded between recordings."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import _LANGUAGE_CODES, Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from services.core import DaywardError
from services.speech import audio
from services.speech.audio import RATE, Samples

# Whisper's encoder normally works through 30 s however short the clip. It does as well on the
# clip and some padding, but with less than this it starts to repeat itself.
_PADDING_SECONDS = 5
_MIN_WINDOW_SECONDS = 10
_WHOLE_WINDOW_SECONDS = 30

# Limits on the mean log probability of a token. The second, like _NO_SPEECH, is Whisper's own.
_CONFIDENT = -0.4
_GUESS = -1.0
_NO_SPEECH = 0.6
_CLEAR_LANGUAGE = 0.9
# The score of fewer tokens says little: punctuation lowers it for a real phrase, and it can be high
# for the phrases that Whisper makes of noise ("Thanks for watching!").
_PHRASE_TOKENS = 12


class Recognition(NamedTuple):
    text: str
    language: str
    is_plausible: bool
    is_doubtful: bool
    is_noise: bool


def transcribe(folder: Path, path: Path, language: str | None) -> tuple[str, str | None, bool]:
    """The text, its main language, and whether it was heard only without voice detection."""
    language = language_code(language)
    recording = audio.read(path)
    model = _load(folder)
    if not model.model.is_multilingual:
        if language not in (None, "en"):
            raise DaywardError("WHISPER_MODEL knows only English: change it, or unset WHISPER_LANGUAGE.")
        language = "en"

    readings = _read_speech(model, audio.voiced(recording), language)
    uncertain = not readings
    if uncertain:
        readings = _read_faint(model, audio.audible(recording), language)
    if not readings:
        return "", None, False
    letters = Counter[str]()
    for reading in readings:
        letters[reading.language] += len(reading.text)
    return " ".join(reading.text for reading in readings), letters.most_common(1)[0][0], uncertain


@cache
def _load(folder: Path) -> WhisperModel:
    try:
        return WhisperModel(str(folder), device="cpu", compute_type="int8", local_files_only=True)
    except Exception:
        raise DaywardError(f"The speech model does not load: delete {folder} to prepare it again.") from None


def language_code(language: str | None) -> str | None:
    code = language and language.lower().replace("_", "-").partition("-")[0]
    if code is not None and code not in _LANGUAGE_CODES:
        raise DaywardError("WHISPER_LANGUAGE is wrong: write a code such as en or pl, or unset it to detect.")
    return code


def _read_speech(model: WhisperModel, passages: list[Samples], language: str | None) -> list[Recognition]:
    readings: dict[int, Recognition] = {}
    likely = None
    # Longest first: a word or two does not show its language, and takes that of the main passage.
    for index, passage in sorted(enumerate(passages), key=lambda item: -len(item[1])):
        seconds = max(len(passage) / RATE + _PADDING_SECONDS, _MIN_WINDOW_SECONDS)
        reading = _read(model, passage, min(seconds, _WHOLE_WINDOW_SECONDS), language, likely)
        if reading.is_noise and seconds < _WHOLE_WINDOW_SECONDS:
            # Only the window that Whisper was trained on may overrule voice detection.
            reading = _read(model, passage, _WHOLE_WINDOW_SECONDS, language, likely)
        if reading.is_doubtful and not reading.is_noise:
            # The slow way: the whole window, a beam search, and retries at higher temperatures.
            segments, _ = model.transcribe(passage, language=reading.language)
            reading = reading._replace(text="".join(segment.text for segment in segments).strip())
        if any(map(str.isalnum, reading.text)) and not reading.is_noise:
            readings[index] = reading
            likely = likely or reading.language
    return [readings[index] for index in sorted(readings)]


def _read_faint(model: WhisperModel, passages: list[Samples], language: str | None) -> list[Recognition]:
    """Whisper makes words of any sound, so without voice detection only plausible ones are kept."""
    readings = (_read(model, passage, _WHOLE_WINDOW_SECONDS, language) for passage in passages)
    return [reading for reading in readings if reading.is_plausible and not reading.is_noise]


def _read(
    model: WhisperModel, passage: Samples, window: float, language: str | None, likely: str | None = None
) -> Recognition:
    """One greedy pass over `window` seconds, whose encoding also serves to detect the language."""
    features = model.feature_extractor(passage)
    frames = int(window * model.frames_per_second)
    encoded = model.encode(np.pad(features, ((0, 0), (0, frames - features.shape[1]))))
    if language is None:
        detected, is_clear = _detect_language(model, encoded)
        language = detected if is_clear or not likely else likely

    tokenizer = Tokenizer(model.hf_tokenizer, model.model.is_multilingual, "transcribe", language)
    token_limit = min(32 + 20 * len(passage) // RATE, model.max_length // 2)
    (result,) = model.model.generate(
        encoded,
        [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
        beam_size=1,
        max_length=2 * token_limit,  # CTranslate2 keeps half of it for a prompt.
        suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
        return_scores=True,
        return_no_speech_prob=True,
    )
    tokens, score = result.sequences_ids[0], result.scores[0]
    runs_on = len(tokens) >= token_limit - 1 or _repeats(tokens)
    text = tokenizer.decode(tokens).strip()
    is_plausible = score > _GUESS and not runs_on and any(map(str.isalnum, text))
    is_phrase = len(tokens) < _PHRASE_TOKENS
    is_doubtful = not is_plausible or (score < _CONFIDENT and not is_phrase)
    is_noise = result.no_speech_prob > _NO_SPEECH and (is_doubtful or is_phrase)
    if is_noise and model.model.is_multilingual:
        # Whisper sometimes calls real speech silence, but is then still sure of the language.
        is_noise = not _detect_language(model, encoded)[1]
    return Recognition(text, language, is_plausible, is_doubtful, is_noise)


def _detect_language(model: WhisperModel, encoded: Any) -> tuple[str, bool]:
    token, probability = model.model.detect_language(encoded)[0][0]
    return token.strip("<|>"), probability > _CLEAR_LANGUAGE


def _repeats(tokens: list[int]) -> bool:
    """Whether more than a quarter of the runs of five tokens came before."""
    runs = [tuple(tokens[start : start + 5]) for start in range(len(tokens) - 4)]
    return len(set(runs)) < 0.75 * len(runs)
