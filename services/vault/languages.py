"""The names of months and weekdays in the owner's language, which a vault records only in its file names."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cached_property
from itertools import combinations

from services.core import Database
from services.vault.moment import ENGLISH, NAMED_TOKENS, Names, name_index, names_in
from services.vault.names import folded

type Forms = dict[str, list[list[str]]]
"""For each of Moment's tokens, the ways in which a language may write its names."""

WORD = re.compile(r"[^\W\d_]+")
_CODES = (
    "de fr es it pt nl pl ru uk cs sk sv da nb fi hu ro tr el ca bg hr sl sr lt lv et id ms vi zh zh_Hant ja"
    " ko th he ar fa hi"
)
_ENGLISH: Forms = {token: [list(names)] for token, names in zip(NAMED_TOKENS, ENGLISH, strict=True)}
_VOWELS = set("aeiouyäöüáéíóúàèìòù")


def _load_forms() -> dict[str, Forms]:
    from babel.dates import get_day_names, get_month_names

    sources = {
        "MMMM": (get_month_names, ["wide"]),
        "MMM": (get_month_names, ["abbreviated"]),
        "dddd": (get_day_names, ["wide"]),
        "ddd": (get_day_names, ["abbreviated", "short"]),
        "dd": (get_day_names, ["short"]),
    }
    return {
        code: {
            token: [
                [name for _, name in sorted(get(width, context, code).items())]  # type: ignore[arg-type]
                for width in widths
                for context in ("format", "stand-alone")
            ]
            for token, (get, widths) in sources.items()
        }
        for code in _CODES.split()
    }


def _spellings(name: str) -> Iterator[str]:
    """Obsidian shortens many names otherwise than Babel does: to their beginning, or to some consonants."""
    for word in WORD.findall(folded(name)):
        yield from (word[:end] for end in range(min(2, len(word)), len(word) + 1))
        consonants = [letter for letter in word[1:] if letter not in _VOWELS]
        yield from (word[0] + "".join(rest) for size in (1, 2) for rest in combinations(consonants, size))


class Language:
    def __init__(self, forms: Forms) -> None:
        self._forms = forms
        self._words: dict[tuple[str, int], set[str]] = {}

    def words(self, token: str, day: date) -> set[str]:
        """All that may stand for the day's month, if the token is a month's, or else for its weekday."""
        key = letter, index = token[0], name_index(token, day)
        if key not in self._words:
            lists = (names for name, forms in self._forms.items() if name[0] == letter for names in forms)
            self._words[key] = {word for names in lists for word in _spellings(names[index])}
        return self._words[key]

    def writes(self, token: str, day: date, name: str) -> bool:
        return token == "Do" or set(WORD.findall(folded(name))) <= self.words(token, day)

    def names(self, seen: dict[str, dict[int, str]]) -> Names:
        """Spelt as they were seen. The others follow those in form, capitals and full stops."""
        chosen = []
        for token in NAMED_TOKENS:
            known = seen.get(token, {})
            if token == "Do":
                endings = Counter(name.lstrip("0123456789") for day, name in known.items() if day)
                forms = [
                    [f"{day}{ending}" for day in range(1, 32)] for ending, _ in endings.most_common(1)
                ] or [[f"{day}." for day in range(1, 32)]]
            else:
                forms = [
                    [case(name if end is None else name.rstrip(".") + end) for name in form]
                    for form in self._forms[token]
                    for end in (None, "", ".")
                    for case in (str, str.capitalize, str.lower)
                ]
            best = max(forms, key=lambda form: sum(form[index] == name for index, name in known.items()))
            chosen.append(tuple(known.get(index, name) for index, name in enumerate(best)))
        return tuple(chosen)


class Languages:
    """English comes first, and the others are loaded only for a name that it does not explain."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._english = Language(_ENGLISH)

    def __iter__(self) -> Iterator[Language]:
        yield self._english
        yield from self._others

    @cached_property
    def _others(self) -> list[Language]:
        if not (forms := self._db.get_state("calendar_names")):
            from services.core.child import in_child

            # Babel keeps every language that it has loaded. The caller's thread may have a running loop.
            with ThreadPoolExecutor(1) as thread:
                forms = thread.submit(asyncio.run, in_child(_load_forms)).result()
            self._db.set_state("calendar_names", forms)
        return list(map(Language, forms.values()))

    def learn(self, pattern: str, notes: Sequence[tuple[date, str]]) -> Names | None:
        """From notes' days and names, newest first. None if no name follows the pattern."""
        samples = [(day, found) for day, name in notes if (found := names_in(name, day, pattern))]
        if not samples:
            return None

        def is_english(day: date, found: dict[str, str]) -> bool:
            return all(ENGLISH[NAMED_TOKENS.index(t)][name_index(t, day)] == n for t, n in found.items())

        def fits(language: Language, day: date, found: dict[str, str]) -> bool:
            if language is self._english:
                return is_english(day, found)
            return all(language.writes(token, day, name) for token, name in found.items())

        if all(is_english(*sample) for sample in samples):
            return ENGLISH
        # The newest note counts most, as the owner may have changed Obsidian's language.
        language = max(self, key=lambda it: [fits(it, *sample) for sample in samples[:60]])
        if language is self._english:
            return ENGLISH
        seen: dict[str, dict[int, str]] = {}
        for day, found in samples:
            for token, name in found.items() if fits(language, day, found) else ():
                seen.setdefault(token, {}).setdefault(name_index(token, day), name)
        return language.names(seen)
