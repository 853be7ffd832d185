"""The terms by which text is found, made the same way for every language.

A word counts whole and by its runs of four letters, which survive inflection, prefixes and compounding.
Scripts without spaces count by single letters and pairs.
"""

import unicodedata
from functools import lru_cache

import regex

_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
UNSPACED = regex.compile(rf"[{_SCRIPTS}]+")
_WORD = regex.compile(rf"[[{_SCRIPTS}]--\p{{P}}]+|[[\p{{L}}\p{{M}}\p{{N}}\p{{So}}]--[{_SCRIPTS}]]{{1,60}}", regex.V1)
_OPTIONAL_MARKS = regex.compile(r"[\p{Inherited}\u0591-\u05c7\u0640]")
_PLAIN_LETTERS = str.maketrans("łđøıħ", "ldoih")
_RUN = 4


def words(text: str) -> list[str]:
    found: list[str] = _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("\u00ad", ""))
    return found


def terms(text: str) -> str:
    """Separated by spaces."""
    return " ".join(map(_terms_of, set(words(text))))


def weighted_terms(query: str) -> dict[str, float]:
    """A long word has more terms, but is not worth much more than a short one."""
    weights: dict[str, float] = {}
    for word in words(query):
        found = _terms_of(word).split()
        if UNSPACED.match(word):
            weights |= {term: P["pair"] if len(term) > 1 else P["single"] for term in found}
        else:
            weights |= dict.fromkeys(found[1:], P["gram"] * max(1, len(found) - 1) ** -P["pow"])
            weights[found[0]] = 1
    return weights

P = dict(pair=1, single=.5, gram=1, pow=.7)

@lru_cache(4096)
def _terms_of(word: str) -> str:
    if UNSPACED.match(word):
        return " ".join([*word, *_runs(word, 2)])
    if word.isdigit():
        return f"={word}"
    plain = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word)).translate(_PLAIN_LETTERS)
    return " ".join([f"={word}", *_runs(f"_{plain}_", _RUN)])


def _runs(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]
