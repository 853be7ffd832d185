"""Carrying the edit of a message over to an entry that was made of it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from assistant.own_words import WORD, sentences, stated, words

_TOKEN = rf"{WORD.pattern}|\S"  # Slow to compile, so left to its use.
_STOPS = frozenset(".!?…。！？")


def _matcher(first: Sequence[str], second: Sequence[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, first, second, autojunk=False)


def _places(old: str, entry: str) -> dict[int, int]:
    """Where the message's tokens stand in the entry, for those sentences that the entry was made of."""
    said, saved = ([token.casefold() for token in re.findall(_TOKEN, text)] for text in (old, entry))
    blocks = _matcher(said, saved).get_matching_blocks()
    found = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    places: dict[int, int] = {}
    start = 0
    for sentence in sentences(old):
        span = range(start, start := start + len(re.findall(_TOKEN, sentence)))
        kept = {at: found[at] for at in span if at in found}
        if 2 * sum(said[at].isalnum() for at in kept) >= min(len(words(sentence)), len(words(entry))):
            places |= kept
    return places


def _gap(at: int, added: list[str], said: list[str], places: dict[int, int]) -> int | None:
    """Where in the entry the tokens go that were put in before `at`."""
    left, right = places[at - 1] + 1 if at - 1 in places else None, places.get(at)
    if at == 0 or said[at - 1] not in _STOPS:
        return right if left is None else left
    if at < len(said) and added[-1] not in _STOPS:
        return right  # They open the next sentence.
    return left if stated(" ".join(added)) else None


def corrected(entry: str, old: str, new: str) -> str:
    """The entry with the edit applied, wherever the entry still has the words that were changed."""
    if old and old in entry:
        return entry.replace(old, new, 1)
    said, edited, saved = (
        re.findall(_TOKEN, old),
        list(re.finditer(_TOKEN, new)),
        list(re.finditer(_TOKEN, entry)),
    )
    places, text = _places(old, entry), entry
    for kind, start, end, first, last in reversed(_matcher(said, re.findall(_TOKEN, new)).get_opcodes()):
        if kind == "insert":
            gap = _gap(start, [token[0] for token in edited[first:last]], said, places)
            if gap is None:
                continue
            begin, stop = gap, gap
        else:
            found = [places[at] for at in range(start, end) if at in places]
            is_gone = any(at not in places and said[at].isalnum() for at in range(start, end))
            if kind == "equal" or is_gone or not found:
                continue
            begin, stop = found[0], found[-1] + 1
        # The spaces on both sides come from the edit too, except where the message ends.
        head = text[: saved[begin - 1].end()] if begin else ""
        tail = text[saved[stop].start() :] if stop < len(saved) else ""
        opening = edited[first - 1].end() if first else 0
        closing = edited[last].start() if last < len(edited) else len(new)
        space = " " * (last == len(edited) and tail[:1].isalnum())
        text = f"{head}{' ' * (not first)}{new[opening:closing]}{space}{tail}"
    return text.strip() if words(text) else entry
