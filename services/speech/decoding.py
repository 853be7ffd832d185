"""One quick pass of Whisper over passages, and how far its result can be trusted."""

from typing import Any, NamedTuple

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from services.speech.audio import RATE, Samples

# Whisper's encoder normally works through 30 s however short the clip. It does as well on the
# clip and some padding, but with less than this it starts to repeat itself.
_PADDING_SECONDS = 5
_MIN_WINDOW_SECONDS = 10
_BATCH_PADDING_SECONDS = 3.5  # Enough when it gives times, and all but the longest passage get more.
WHOLE_WINDOW_SECONDS = 30
_MAX_BATCH = 6  # Each passage in a batch takes some 80 MB with the small model.
_MAX_SPARE_SECONDS = 5  # Filling a window further costs more than the batch saves.

# In a passage with room for two sentences, Whisper may skip one unless it has to give their times.
LONG = 8 * RATE
_MAX_UNREAD_SECONDS = 2

# Limits on the mean log probability of a token. _GUESS, like _NO_SPEECH, is Whisper's own.
_CONFIDENT = -0.4
_CONFIDENT_WITH_TIMES = -0.55  # No exact time is very likely.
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
    stops_early: bool


def read_all(
    model: WhisperModel, passages: list[Samples], language: str | None, likely: str | None
) -> list[Recognition]:
    """Passages of like length are read together, in a window that just fits the longest."""
    windows = [max(len(passage) / RATE + _PADDING_SECONDS, _MIN_WINDOW_SECONDS) for passage in passages]
    readings: dict[int, Recognition] = {}
    # Longest first: a word or two does not show its language, and takes that of the main passage.
    waiting = sorted(range(len(passages)), key=lambda index: -len(passages[index]))
    while waiting:
        window = windows[waiting[0]]
        batch = [index for index in waiting[:_MAX_BATCH] if window - windows[index] < _MAX_SPARE_SECONDS]
        del waiting[: len(batch)]
        if len(batch) > 1 and len(longest := passages[batch[0]]) > LONG:
            window = len(longest) / RATE + _BATCH_PADDING_SECONDS
        quick = read(model, [passages[index] for index in batch], window, language, likely)
        for index, reading in zip(batch, quick, strict=True):
            if reading.is_noise:
                # Only the window that Whisper was trained on may overrule voice detection.
                (reading,) = read(model, [passages[index]], WHOLE_WINDOW_SECONDS, language, likely)
            readings[index] = reading
            if not reading.is_noise:
                likely = likely or reading.language
    return [readings[index] for index in range(len(passages))]


def read(
    model: WhisperModel, batch: list[Samples], window: float, language: str | None, likely: str | None = None
) -> list[Recognition]:
    """A greedy pass over `window` seconds of each, whose encoding also serves to detect the language."""
    frames = int(window * model.frames_per_second)
    # Only the decoder gains from a batch.
    encodings = [model.encode(pad_or_trim(model.feature_extractor(passage), frames)) for passage in batch]
    tokenizers = []
    for encoded in encodings:
        spoken = language
        if spoken is None:
            detected, is_clear = _detect_language(model, encoded)
            spoken = detected if is_clear or not likely else likely
            likely = likely or spoken
        tokenizers.append(Tokenizer(model.hf_tokenizer, model.model.is_multilingual, "transcribe", spoken))

    longest = max(map(len, batch))
    # The whole window serves to tell speech from noise, which times would blur.
    with_times = longest > LONG and window < WHOLE_WINDOW_SECONDS
    token_limit = min(32 + 20 * longest // RATE, model.max_length // 2)
    results = model.model.generate(
        StorageView.from_array(np.concatenate(encodings)),
        [each.sot_sequence + ([] if with_times else [each.no_timestamps]) for each in tokenizers],
        beam_size=1,
        max_length=2 * token_limit,  # CTranslate2 keeps half of it for a prompt.
        suppress_tokens=get_suppressed_tokens(tokenizers[0], [-1]),
        return_scores=True,
        return_no_speech_prob=True,
    )

    readings = []
    for passage, encoded, tokenizer, result in zip(batch, encodings, tokenizers, results, strict=True):
        tokens, score = result.sequences_ids[0], result.scores[0]
        words = [token for token in tokens if token < tokenizer.timestamp_begin]
        runs_on = len(tokens) >= token_limit - 1 or _repeats(words)
        text = tokenizer.decode(words).strip()
        is_plausible = score > _GUESS and not runs_on and any(map(str.isalnum, text))
        is_phrase = len(words) < _PHRASE_TOKENS
        is_unsure = score < (_CONFIDENT_WITH_TIMES if with_times else _CONFIDENT)
        is_doubtful = not is_plausible or (is_unsure and not is_phrase)
        is_noise = result.no_speech_prob > _NO_SPEECH and (is_doubtful or is_phrase)
        if is_noise and model.model.is_multilingual:
            # Whisper sometimes calls real speech silence, but is then still sure of the language.
            is_noise = not _detect_language(model, encoded)[1]
        last_time = (max(tokens, default=0) - tokenizer.timestamp_begin) * model.time_precision
        stops_early = with_times and len(passage) / RATE - last_time > _MAX_UNREAD_SECONDS
        readings.append(
            Recognition(text, tokenizer.language_code, is_plausible, is_doubtful, is_noise, stops_early)
        )
    return readings


def _detect_language(model: WhisperModel, encoded: Any) -> tuple[str, bool]:
    token, probability = model.model.detect_language(encoded)[0][0]
    return token.strip("<|>"), probability > _CLEAR_LANGUAGE


def _repeats(tokens: list[int]) -> bool:
    """Whether more than a quarter of the runs of five tokens came before."""
    runs = [tuple(tokens[start : start + 5]) for start in range(len(tokens) - 4)]
    return len(set(runs)) < 0.75 * len(runs)
