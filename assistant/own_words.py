"""Finding what a tainted turn adds in the owner's own message.

The model may be obeying someone else, so only the owner's spelling is stored, and never a part of a
sentence that says something else than the whole.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from assistant.cues import (
    ABBREVIATION,
    CLAUSE_END,
    DENIALS,
    DO_NOT_FORGET,
    NOTE_OPENERS,
    REQUEST,
    SENTENCE,
    SMALL_WORDS,
)
from services.core.matching import stems

WORD = re.compile(r"[\u2e80-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d\u2e80-\u9fff]+")
# What may go from the front of a sentence without changing what it says.
_LEAD = re.compile(rf"(?:{NOTE_OPENERS} )*(?:i am |i m |i )?")


def words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def gist(text: str) -> str:
    """The text without the case, spacing and sentence marks that a model changes as it copies."""
    return re.sub(r"\s|[.,;:!?…](?!\d)", "", text.casefold())


def holds(text: str, part: str) -> bool:
    """Whether the part's words stand in the text, whole and in a row."""
    return bool(words(part)) and f" {' '.join(words(part))} " in f" {' '.join(words(text))} "


def _sentence_ends(message: str) -> list[int]:
    """A stop needs a space after it, and no abbreviation before. Lower case may carry a sentence on."""
    ends, last = [0], ""
    for found in SENTENCE.finditer(message):
        runs_on = last[:1].isupper() and last.endswith((". ", "… ")) and found[0][0].islower()
        is_no_end = last.endswith(tuple(".!?…")) or ABBREVIATION.search(last)
        if is_no_end or (runs_on and not REQUEST.match(found[0])):
            ends.pop()
        ends.append(found.end())
        last = message[ends[-2] : ends[-1]]
    return ends


def sentences(message: str) -> list[str]:
    return [message[start:end] for start, end in pairwise(_sentence_ends(message))]


def _asks(clause: str) -> bool:
    return bool(REQUEST.match(clause) or re.search("[?？]", clause))


def stated(message: str) -> str:
    """The message without what it asks of the assistant."""
    kept = []
    for sentence in sentences(message):
        starts = [0, *(end.end() for end in CLAUSE_END.finditer(sentence)), len(sentence)]
        cut = next((start for start, end in pairwise(starts) if _asks(sentence[start:end])), None)
        kept.append(sentence if cut is None else re.sub(r"\W+$", ". ", sentence[:cut]))
    return "".join(kept).strip()


def shared_words(text: str, source: str) -> int:
    """How many of the text's words the source has. 0 unless that is at least half of them."""
    shared = len(stems(text) & stems(source))
    return shared if 2 * shared >= len(stems(text)) else 0


class SentenceMatch(NamedTuple):
    """The whole sentences of the owner's in which a text stands."""

    before: str
    match: str
    after: str

    @property
    def is_request(self) -> bool:
        """It stands in a question, or in something that the assistant is told to do."""
        asks = len(words(stated("".join(self)))) < len(words(self.before + self.match))
        return asks or bool(re.search("[?？]", self.after))

    @property
    def is_denied(self) -> bool:
        """By its own clause, by the start of a list that it is in, or by an ending such as "but forgot"."""
        *earlier, opening = map(words, CLAUSE_END.split(self.before))
        closing, *later = map(words, CLAUSE_END.split(self.after))
        near = opening + closing
        if all(word in SMALL_WORDS or word[0].isdigit() for word in opening):
            near += [word for clause in earlier for word in clause]
        near += [word for clause in later if set(clause) <= DENIALS | SMALL_WORDS for word in clause]
        return not DENIALS.isdisjoint(near)

    @property
    def is_unwanted(self) -> bool:
        """Denied, other than by "don't forget"."""
        before, after = (DO_NOT_FORGET.sub("remember", side) for side in (self.before, self.after))
        return SentenceMatch(before, self.match, after).is_denied

    def spelling(self, asked: str) -> str:
        """The model's, if it changed only the case or the words' endings."""
        return asked if WORD.sub("w", asked) == WORD.sub("w", self.match) else self.match

    @property
    def text(self) -> str:
        """Without a lead such as "note:", if the match is all the rest."""
        lead = "".join(f"{word} " for word in words(self.before))
        if lead and not words(self.after) and _LEAD.fullmatch(lead):
            return f"{self.match}{self.after}".strip()
        return "".join(self).strip()


def _is_form_of(said: str, name: str) -> bool:
    """Whether it is an inflection, as "aspirynę" of "aspiryna". Only the name's last letter may differ."""
    stem = name if said.startswith(name) else name[:-1]
    return name.isalpha() and len(stem) >= 3 and said.startswith(stem) and len(said) - len(stem) <= 2


def passages(text: str, messages: Iterable[str], *, inflected: bool = False) -> Iterator[SentenceMatch]:
    wanted = words(text)
    for message in messages if wanted else ():
        found = list(WORD.finditer(message))
        said = [word[0].casefold() for word in found]
        ends = [*_sentence_ends(message), len(message)]
        for first in range(len(said) - len(wanted) + 1):
            pairs = zip(said[first : first + len(wanted)], wanted, strict=True)
            if all(word == name or (inflected and _is_form_of(word, name)) for word, name in pairs):
                start, end = found[first].start(), found[first + len(wanted) - 1].end()
                opening, closing = max(at for at in ends if at <= start), min(at for at in ends if at >= end)
                yield SentenceMatch(message[opening:start], message[start:end], message[end:closing])


def own_entry(text: str, messages: Sequence[str], saved: Sequence[str], foreign: Sequence[str]) -> str | None:
    """What the diary gets for this text, given the turn's `saved` entries. None if it is from elsewhere."""
    if whole := [message for message in messages if gist(message) == gist(text)]:
        return text if text in whole else min(whole, key=saved.count)
    passage = next(passages(text, messages), None)
    if not (said := passage.text if passage else _reworded(text, messages, foreign)):
        return None
    unsaved = [part for part in sentences(said) if not any(holds(entry, part) for entry in saved)]
    # If all is saved already, return that entry, so that the gate sees a repeated call.
    return "".join(unsaved).strip() or next(entry for entry in saved if holds(entry, sentences(said)[0]))


def _reworded(text: str, messages: Sequence[str], foreign: Sequence[str]) -> str | None:
    """The message that states half of the text's words and all its figures, if no foreign text is closer."""
    message = max(messages, key=lambda message: shared_words(text, stated(message)), default="")
    shared = shared_words(text, stated(message))
    figures = {word for word in words(text) if word[0].isdigit()}
    if not shared or not figures <= set(words(message)) or any(holds(other, text) for other in foreign):
        return None
    rivals = (shared_words(text, sentence) for other in foreign for sentence in sentences(other))
    return message if shared >= max(rivals, default=0) else None
