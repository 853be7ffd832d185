"""Finding what a tainted turn adds in the owner's own message.

The model may be obeying someone else, so only the owner's spelling is stored, and never a part of a
sentence that says something else than the whole.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from services.memory.fact import stems

_WORD = re.compile(r"[\u2e80-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d\u2e80-\u9fff]+")
_SENTENCE = re.compile(r".+?(?:[.!?…]+(?=\s|$)|[。！？]|$)\s*", re.MULTILINE)
# What may go from the front of a sentence without changing what it says.
_LEAD = re.compile(
    r"(?:(?:please|also|and|oh|btw|by the way|note|remember|log|save|diary|that|this|down) )*"
    r"(?:i am |i m |i )?"
)
_DENIALS = """
no not never none nor without cannot t dont didnt havent wont forgot forget skipped skip missed stopped
instead nie bez zapomniałem zapomniałam nicht kein keine keinen ohne vergessen nunca sin olvidé ne pas
sans oublié non senza não sem niet geen zonder inte ikke не нет без забыл забыла ні 不 没 沒
"""
DENIALS = frozenset(_DENIALS.split())


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def gist(text: str) -> str:
    """The text without the case, spacing and sentence marks that a model changes as it copies."""
    return re.sub(r"\s|[.,;:!?…](?!\d)", "", text.casefold())


def holds(text: str, part: str) -> bool:
    """Whether the part's words stand in the text, whole and in a row."""
    return bool(words(part)) and f" {' '.join(words(part))} " in f" {' '.join(words(text))} "


def sentences(message: str) -> list[str]:
    return _SENTENCE.findall(message)


class Passage(NamedTuple):
    """The whole sentences of the owner's in which a text stands."""

    before: str
    match: str
    after: str

    @property
    def is_question(self) -> bool:
        return bool(re.search("[?？]", self.after))

    @property
    def is_denied(self) -> bool:
        return not DENIALS.isdisjoint(words(f"{self.before} {self.after}"))

    def spelling(self, asked: str) -> str:
        """The model's, if it changed only the case."""
        return asked if asked.casefold() == self.match.casefold() else self.match

    @property
    def text(self) -> str:
        """Without a lead such as "note:", if the match is all the rest."""
        lead = "".join(f"{word} " for word in words(self.before))
        if lead and not words(self.after) and _LEAD.fullmatch(lead):
            return f"{self.match}{self.after}".strip()
        return "".join(self).strip()


def passages(text: str, messages: Iterable[str]) -> Iterator[Passage]:
    wanted = words(text)
    for message in messages if wanted else ():
        found = list(_WORD.finditer(message))
        said = [word[0].casefold() for word in found]
        ends = [0, *(sentence.end() for sentence in _SENTENCE.finditer(message)), len(message)]
        for first in range(len(said)):
            if said[first : first + len(wanted)] == wanted:
                start, end = found[first].start(), found[first + len(wanted) - 1].end()
                opening, closing = max(at for at in ends if at <= start), min(at for at in ends if at >= end)
                yield Passage(message[opening:start], message[start:end], message[end:closing])


def own_entry(text: str, messages: Sequence[str], saved: Sequence[str]) -> str | None:
    """What the diary gets for this text, given the turn's `saved` entries. None if it is from elsewhere."""
    if whole := [message for message in messages if gist(message) == gist(text)]:
        return text if text in whole else min(whole, key=saved.count)
    passage = next(passages(text, messages), None)
    if not (said := passage.text if passage else _reworded(text, messages)):
        return None
    unsaved = [part for part in sentences(said) if not any(holds(entry, part) for entry in saved)]
    # With nothing new in it, it comes to a call that has been made.
    return "".join(unsaved).strip() or next(entry for entry in saved if holds(entry, sentences(said)[0]))


def _reworded(text: str, messages: Sequence[str]) -> str | None:
    """The message that has at least half of the text's words, and all of its figures."""
    wanted = stems(text)
    message = max(messages, key=lambda message: len(wanted & stems(message)), default="")
    figures = {word for word in words(text) if word[0].isdigit()}
    shared = len(wanted & stems(message))
    return message if shared and 2 * shared >= len(wanted) and figures <= set(words(message)) else None
