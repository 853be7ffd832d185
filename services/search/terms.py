"""The terms by which text is found, made the same way for every language.

A word counts whole, and by its runs of four letters, which survive inflection, prefixes and compounding.
Short words also count in pairs, as some languages write each syllable apart. Scripts without spaces
count by short runs alone.
"""

import re
import unicodedata
from functools import cached_property, lru_cache
from itertools import pairwise

import regex  # type: ignore[import-untyped]

_SYLLABLES = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
_SCRIPTS = rf"{_SYLLABLES}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}\p{{Tibetan}}"
SYLLABIC = regex.compile(rf"[{_SYLLABLES}]+")
_UNSPACED = regex.compile(rf"[{_SCRIPTS}]")
_WORD = regex.compile(
    rf"[[{_SCRIPTS}]--\p{{P}}]{{1,200}}|\p{{So}}|[[\p{{L}}\p{{M}}\p{{N}}]--[{_SCRIPTS}]]{{1,60}}", regex.V1
)
_OPTIONAL_MARKS = regex.compile(r"[\p{Inherited}\u0591-\u05c7\u0640]")
_PLAIN_LETTERS = str.maketrans("łđøıħ", "ldoih")
_SHORT_WORD = 6
MIN_PREFIX_CHARACTERS = 4
# Digits, a to z, and all beyond ASCII. Written as that range, a pattern takes milliseconds to compile.
_LETTER = r"[^\x00-/:-`{-\x7f]"
_ASCII_TOKEN = re.compile(f"{_LETTER}+")


def terms(text: str) -> str:
    """Separated by spaces."""
    words = _words(text)
    return " ".join([*map(_terms_of, set(words)), *_pairs(words)])


def whole_words(text: str) -> str:
    """A cheaper spelling for bulk text, which `split_words` and SQLite's ascii tokenizer cut alike."""
    if text.isascii():
        return text
    return " ".join(
        [piece if piece.isascii() else " ".join(map(_whole, _words(piece))) for piece in text.split()]
    )


def split_words(text: str) -> list[str]:
    return _ASCII_TOKEN.findall(whole_words(text).lower())


def count_words(text: str) -> float:
    """In scripts without spaces, about three characters make a word."""
    return sum(len(word) / 3 if _UNSPACED.match(word) else 1 for word in _words(text))


def weighted_terms(query: str) -> dict[str, float]:
    words = _words(query)
    weights = dict.fromkeys(_pairs(words), 0.3)
    for word in words:
        first, *rest = _terms_of(word).split()
        if _UNSPACED.match(word):
            weights |= {term: len(term) / 2 for term in (first, *rest)}
        else:
            # A long word has more runs, but is not worth much more than a short one.
            weights |= {term: 1.5 / len(rest) ** 0.7 for term in rest} | {first: 1}
    return weights


class AllWords:
    """Tells the lines that hold every word of a query, whatever the case and accents.

    A word of four letters or more may go on, as "plum" does in "plums".
    """

    def __init__(self, query: str) -> None:
        self._words = list(dict.fromkeys(_words(query)))

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        """Seldom needed for a question, all of whose words no passage holds."""
        return [_pattern(_plain(word)) for word in self._words]

    def terms(self) -> list[str]:
        """Those that such a line has in the index."""
        found = []
        for word in self._words:
            own = _terms_of(word).split()
            is_whole = word.isdigit() or _UNSPACED.match(word)
            found += own if is_whole else own[1 : -1 if may_go_on(_plain(word)) else None] or own
        return found

    def lines_of(self, text: str) -> list[str]:
        return [line.strip() for line in text.splitlines() if self._words and self._holds(line)]

    def _holds(self, line: str) -> bool:
        held = line.lower() if line.isascii() else " ".join(map(_plain, _words(line)))
        return all(pattern.search(held) for pattern in self._patterns)


def _pattern(word: str) -> re.Pattern[str]:
    if _UNSPACED.match(word):
        return re.compile(re.escape(word))
    return re.compile(f"(?<!{_LETTER}){re.escape(word)}" + ("" if may_go_on(word) else f"(?!{_LETTER})"))


def may_go_on(word: str) -> bool:
    return len(word) >= MIN_PREFIX_CHARACTERS and not word.isdigit()


def _words(text: str) -> list[str]:
    found: list[str] = _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("\u00ad", ""))
    return found


def _pairs(words: list[str]) -> list[str]:
    return [f"{one}={two}" for one, two in pairwise(words) if len(one) <= _SHORT_WORD >= len(two)]


@lru_cache(4096)
def _terms_of(word: str) -> str:
    if _UNSPACED.match(word):
        shortest = 1 if SYLLABIC.match(word) or len(word) == 1 else 2
        return " ".join([*_runs(word, shortest), *_runs(word, shortest + 1)])
    if word.isdigit():
        return f"={word}"
    return " ".join([f"={word}", *_runs(f"_{_plain(word)}_", 4)])


@lru_cache(4096)
def _whole(word: str) -> str:
    return _terms_of(word) if _UNSPACED.match(word) else _plain(word)


@lru_cache(4096)
def _plain(word: str) -> str:
    return str(_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word))).translate(_PLAIN_LETTERS)


def _runs(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]
