"""Cuts long speech into passages, and joins their texts so that no word is lost or doubled."""

from collections.abc import Iterator
from itertools import product, takewhile
from operator import eq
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
    halvings: int = 0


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
    halves = _part(passage, _MIN_REST, len(passage.samples) - _MIN_REST)
    return [half._replace(halvings=passage.halvings + 1) for half in halves]


def splice(before: str, after: str) -> str:
    """The texts of two overlapping passages as one. Each one's half-heard word at the edge is left out."""
    joins = []
    for reach, min_bytes in _MATCHES:
        tail, head = before[-reach:], after[:reach]
        for in_tail, in_head, size in _shared_runs(tail, head):
            if len(head[in_head : in_head + size].encode()) >= min_bytes:
                # A phrase that was really said twice matches too, but would drop all the words between.
                dropped = len(tail) - in_tail - size + in_head
                joined = before.removesuffix(tail[in_tail + size :]) + after[in_head + size :]
                joins.append((size - dropped, joined))
    return max(joins)[1] if joins else f"{before} {after}"


def _shared_runs(tail: str, head: str) -> Iterator[tuple[int, int, int]]:
    """Where each starts in both, and its length, whatever the case."""
    for in_tail, in_head in product(range(len(tail)), range(len(head))):
        same = map(eq, map(str.lower, tail[in_tail:]), map(str.lower, head[in_head:]))
        yield in_tail, in_head, sum(takewhile(bool, same))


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
