"""The owner's search of the facts, in Telegram and on the dashboard."""

import re
from collections.abc import Sequence
from functools import lru_cache

from services.memory.fact import Fact
from services.search.terms import split_words

_FILLERS = {"a", "an", "and", "at", "for", "i", "in", "is", "me", "my", "of", "on", "s", "the", "to", "with"}
_ENDINGS = [("ies", "y"), ("ves", "f"), ("ves", "fe"), ("(?<=[sxzho])es", ""), ("(?<!s)s", "")]
_ENDINGS += [("(ing|ed)", ""), ("(ing|ed)", "e"), (r"(?<=(.))\1(ing|ed)", "")]
MIN_PREFIX_LETTERS, STEM_LETTERS = 3, 5


def search_facts(facts: Sequence[Fact], text: str) -> list[Fact]:
    """Those that hold any of the words, whatever their case, accents and endings. The best come first."""
    words = set(split_words(text))
    wanted = words - _FILLERS or words
    phrase = " ".join(text.casefold().split())

    def score(fact: Fact) -> float:
        held = _words_in(fact.statement)
        found = sum(max((_likeness(word, other) for other in held), default=0) for word in wanted)
        # The text as it was typed tells "C++" from "C", and finds a sign such as "€".
        return found + (0.5 if (found or not wanted) and phrase in fact.key else 0)

    scored = [(score(fact), fact) for fact in facts]
    return [fact for points, fact in sorted(scored, key=lambda each: -each[0]) if points]


@lru_cache(4096)
def _words_in(statement: str) -> tuple[str, ...]:
    return tuple(split_words(statement))


def _likeness(word: str, other: str) -> float:
    if word[:2] != other[:2]:
        return 0
    if word == other or _forms(word) & _forms(other):
        return 1
    # Other languages have other endings, and a word may be half typed.
    is_begun = len(word) >= MIN_PREFIX_LETTERS and word.isalpha() and other.startswith(word[:STEM_LETTERS])
    return 0.4 if is_begun else 0


@lru_cache(4096)
def _forms(word: str) -> set[str]:
    """The word, and what it may be without an English ending."""
    bare = (re.sub(f"{ending}$", instead, word) for ending, instead in _ENDINGS)
    return {word, *(form for form in bare if len(form) >= MIN_PREFIX_LETTERS)}
