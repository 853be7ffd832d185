"""Finding a fact or a reminder from a few of its words."""

import re

from services.memory.fact import stems


def key_words(text: str) -> set[str]:
    """Word stems without a plural's or a verb's s, and short capitals such as the D of "vitamin D"."""
    capitals = re.findall(r"\b(?:[A-Z]{2}|(?<=\w )[A-HJ-Z])\b", text)
    return {stem.removesuffix("s") for stem in stems(text)} | {letters.lower() for letters in capitals}


def share_found(words: str, text: str) -> float:
    """How many of the words the text holds, from 0 to 1."""
    wanted = key_words(words)
    held = key_words(text) | set(re.findall(r"\b\w\w?\b", text.lower()))
    return len(wanted & held) / len(wanted) if wanted else 0
