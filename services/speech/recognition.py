"""Whisper itself. Runs in a child process, which keeps the model loaded between recordings."""

from collections import Counter
from functools import cache
from pathlib import Path

from faster_whisper import WhisperModel
from faster_whisper.tokenizer import _LANGUAGE_CODES  # Private, so faster-whisper's version is pinned.

from services.core import DaywardError
from services.speech import audio, decoding, seams
from services.speech.audio import Samples
from services.speech.decoding import Recognition
from services.speech.seams import SpokenPassage

type Heard = list[tuple[SpokenPassage, Recognition]]

_MAX_HALVINGS = 2


def transcribe(folder: Path, path: Path, language: str | None) -> tuple[str, str | None, bool]:
    """The text, its main language, and whether it was heard only without voice detection."""
    language = language_code(language)
    recording = audio.read(path)
    model = _load(folder)
    if not model.model.is_multilingual:
        if language not in (None, "en"):
            raise DaywardError("WHISPER_MODEL knows only English: change it, or unset WHISPER_LANGUAGE.")
        language = "en"

    heard = _read_speech(model, audio.voiced(recording), language)
    uncertain = not heard
    if uncertain:
        heard = _read_faint(model, audio.audible(recording), language)
    if not heard:
        return "", None, False
    text = ""
    for passage, reading in heard:
        text = seams.splice(text, reading.text) if passage.overlaps else f"{text} {reading.text}"
    return text.strip(), _main_language(heard), uncertain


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


def _read_speech(model: WhisperModel, stretches: list[Samples], language: str | None) -> Heard:
    def read(passages: list[SpokenPassage], likely: str | None) -> Heard:
        readings = decoding.read_all(model, [passage.samples for passage in passages], language, likely)
        return [each for each in zip(passages, readings, strict=True) if not each[1].is_noise]

    heard = read([passage for speech in stretches for passage in seams.cut(speech)], None)
    while incomplete := [index for index in range(len(heard)) if _may_lack_words(heard, index)]:
        # The likeliest first: once a change of language is found in it, its neighbour is no longer suspect.
        index = max(incomplete, key=lambda each: heard[each][1].stops_early)
        heard[index : index + 1] = read(seams.halve(heard[index][0]), _main_language(heard))

    for index, (passage, reading) in enumerate(heard):
        if reading.is_doubtful or reading.stops_early:
            # The slow way: the whole window, a beam search, and retries at higher temperatures.
            segments, _ = model.transcribe(passage.samples, language=reading.language)
            heard[index] = passage, reading._replace(text="".join(each.text for each in segments).strip())
    return [(passage, reading) for passage, reading in heard if any(map(str.isalnum, reading.text))]


def _may_lack_words(heard: Heard, index: int) -> bool:
    """Where the language changes within a passage, Whisper leaves out one part, or translates it."""
    passage, reading = heard[index]
    languages = {each.language for _, each in heard[max(index - 1, 0) : index + 2]}
    can_halve = len(passage.samples) > decoding.LONG and passage.halvings < _MAX_HALVINGS
    return can_halve and (reading.stops_early or len(languages) > 1)


def _read_faint(model: WhisperModel, stretches: list[Samples], language: str | None) -> Heard:
    """Whisper makes words of any sound, so without voice detection only plausible ones are kept."""
    heard = []
    for samples in stretches:
        (reading,) = decoding.read(model, [samples], decoding.WHOLE_WINDOW_SECONDS, language)
        if reading.is_plausible and not reading.is_noise:
            heard.append((SpokenPassage(samples, overlaps=False), reading))
    return heard


def _main_language(heard: Heard) -> str:
    letters = Counter[str]()
    for _, reading in heard:
        letters[reading.language] += len(reading.text)
    return letters.most_common(1)[0][0]
