"""Cuts long speech into passages, and joins their texts so that no word is lost or doubled."""

from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from services.speech.audio import RATE, Samples

# Whisper's work grows faster than a passage's length, but a short one gives it little context.
_MIN_SECONDS, MAX_SECONDS = 10, 18
_MIN_REST = 2 * RATE
_OVERLAP = RATE  # On each side of a cut that may fall in a word.
_STEP = RATE // 100
_GAP_STEPS = 21  # Longer than the silence inside a word, before a "p" or a "t".
_LULL_STEPS = 81
_GAP_LEVEL = 0.15  # Of the loudest sound nearby.
# How many characters from the seam to look, and how many bytes both texts must share there: a phrase
# anywhere in what a fast talker says in the overlap, or else a word close by. Bytes suit every script.
_MATCHES = ((50, 12), (25, 6))


class SpokenPassage(NamedTuple):
    samples: Samples
    overlaps: bool
    """Whether it starts with the end of the passage before."""


def cut(speech: Samples) -> list[SpokenPassage]:
    """Passages that each end at the best pause within reach."""
    passages = [SpokenPassage(speech, overlaps=False)]
    while (length := len(passages[-1].samples)) > MAX_SECONDS * RATE:
        passages[-1:] = _part(
            passages[-1], _MIN_SECONDS * RATE, min(MAX_SECONDS * RATE, length - 2 * _MIN_REST)
        )
    return passages


def halve(passage: SpokenPassage) -> list[SpokenPassage]:
    """Two passages, parted at the best pause that is not near an end."""
    return _part(passage, _MIN_REST, len(passage.samples) - _MIN_REST)


def splice(before: str, after: str) -> str:
    """The texts of two overlapping passages as one. Each one's half-heard word at the edge is left out."""
    for reach, min_bytes in _MATCHES:
        tail, head = before[-reach:], after[:reach]
        matcher = SequenceMatcher(None, list(map(str.lower, tail)), list(map(str.lower, head)))
        in_tail, in_head, size = matcher.find_longest_match()
        if len(head[in_head : in_head + size].encode()) >= min_bytes:
            return before.removesuffix(tail[in_tail + size :]) + after[in_head + size :]
    return f"{before} {after}"


def _part(passage: SpokenPassage, first: int, last: int) -> list[SpokenPassage]:
    speech = passage.samples
    end = first + _quietest(speech[first:last])
    overlap = 0 if _is_gap(speech, end) else _OVERLAP
    return [
        SpokenPassage(speech[: end + overlap], passage.overlaps),
        SpokenPassage(speech[end - overlap :], overlap > 0),
    ]


def _levels(speech: Samples) -> Samples:
    levels: Samples = speech[: len(speech) // _STEP * _STEP].reshape(-1, _STEP).std(axis=1)
    return levels


def _quietest(speech: Samples) -> int:
    """The middle of the deepest gap. A long one is preferred, as it is likelier to end a sentence."""
    around = sliding_window_view(np.log(_levels(speech) + 1e-5), _LULL_STEPS)
    margin = (_LULL_STEPS - _GAP_STEPS) // 2
    loudness = around[:, margin:-margin].max(axis=1) + around.mean(axis=1)
    return (int(loudness.argmin()) + _LULL_STEPS // 2) * _STEP


def _is_gap(speech: Samples, position: int) -> bool:
    def loudest(reach: int) -> float:
        return float(_levels(speech[position - reach : position + reach]).max())

    return loudest(_GAP_STEPS // 2 * _STEP) < _GAP_LEVEL * loudest(2 * RATE)
