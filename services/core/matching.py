"""Comparing wordings, and finding a fact or a reminder from a few of its words."""

import re
import unicodedata

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TERM = rf"(?=([{_UNSPACED}]{{2}}))|(\d+|[^\W\d_{_UNSPACED}]{{3,}})"  # Slow to compile, so left to its use.
_FILLERS = {"the", "and", "has", "have", "with", "from", "that", "about", "owner", "user", "jest", "się"}


def statement_key(statement: str) -> str:
    return " ".join(unicodedata.normalize("NFC", statement).casefold().split()).rstrip(".。")


def stems(text: str) -> set[str]:
    """The beginnings of its words; in scripts without spaces, its pairs of characters."""
    found = re.findall(_TERM, statement_key(text))
    return {pair or word[:5] for pair, word in found if word not in _FILLERS}


def key_words(text: str) -> set[str]:
    """Word stems without a plural's or a verb's s, and short capitals such as the D of "vitamin D"."""
    capitals = re.findall(r"\b(?:[A-Z]{2}|(?<=\w )[A-HJ-Z])\b", text)
    return {stem.removesuffix("s") for stem in stems(text)} | {letters.lower() for letters in capitals}


def share_found(words: str, text: str) -> float:
    """How many of the words the text holds, from 0 to 1."""
    wanted = key_words(words)
    held = key_words(text) | set(re.findall(r"\b\w\w?\b", text.lower()))
    return len(wanted & held) / len(wanted) if wanted else 0
