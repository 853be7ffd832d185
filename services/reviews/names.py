"""The people and places in a diary: what it links to, and what it writes with a capital."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from services.core.day_words import MONTHS, WEEKDAYS
from services.vault.links import links_in
from services.vault.names import nfc

MAX_CAPITALISED_SHARE = 0.25
"""Above this, the language gives every noun a capital, as German does, and only links count."""
MIN_WORDS_TO_TELL = 200
_NOT_PROSE = re.compile(
    r"(?m)```(?s:.*?)```|`.*?`|https?://\S+|(?<!\S)#\S+|^#{1,6} .*|!\[\[.*?\]\]"
    r"|\[(?:.|!\w+)\][+-]? "  # a box or a callout's kind
)
_WORD = re.compile(r"\[\[.*?\]\]|(?:Mrs?|Ms|Dr|St|Prof|[A-HJ-Z])\.|[^\W\d_]+(?:['’-](?!s\b)[^\W\d_]+)*")
_NO_NAME = re.compile(rf"(?i)I(?:['’]\w+)?|OK|TV|[AP]M|.|{'|'.join([*MONTHS, *WEEKDAYS])}")
_TITLE = re.compile(r"Lord|Lady|Sir|Dame|Madam|Miss|Captain|Doctor|Professor|(?:Mrs?|Ms|Dr|St|Prof)\.?")
"""Without a name after it, it may be anyone."""
_NO_PAGE = re.compile(r"\d{4}|\.\w{2,6}$")
"""In a link to a day or to an attachment."""


def most_named(texts: Mapping[date, str], limit: int) -> list[tuple[str, int]]:
    """Each with the number of days that name it."""
    prose = {day: _NOT_PROSE.sub(".", nfc(text)) for day, text in texts.items()}
    days: defaultdict[str, set[date]] = defaultdict(set)
    for day, text in prose.items():
        for link in links_in(text):
            if link.kind == "wiki" and not _NO_PAGE.search(name := posixpath.basename(link.target)):
                days[name].add(day)
    linked = set(days)
    words = Counter(word for text in prose.values() for word in _WORD.findall(text))
    runs = [(day, *run) for day, text in prose.items() for run in _capitalised_runs(text)]
    inside = Counter(" ".join(run) for _, run, opens_sentence in runs if not opens_sentence)
    # "Met Anna" opens a sentence with a word that is no part of the name.
    inside += Counter(" ".join(run[1:]) for _, run, _ in runs if run[1:] and " ".join(run) not in inside)
    has_capital_nouns = inside.total() > MAX_CAPITALISED_SHARE * max(words.total(), MIN_WORDS_TO_TELL)
    names = {name for name, n in inside.items() if n > words[name.lower()] and not _TITLE.fullmatch(name)}
    known = linked if has_capital_nouns else linked | names
    for day, run, opens_sentence in runs:
        readings = [" ".join(run), " ".join(run[1:] * opens_sentence)]
        if found := next((name for name in readings if name in known), None):
            days[found].add(day)
    counts = [(name, len(named)) for name, named in days.items() if len(named) > 1 or name in linked]
    return sorted(counts, key=lambda it: (-it[1], it[0]))[:limit]


def _capitalised_runs(text: str) -> Iterator[tuple[list[str], bool]]:
    """Capitalised words that stand together, and whether they open a sentence."""
    run: list[str] = []
    opens_sentence, end = True, 0
    for word in _WORD.finditer(text):
        gap, is_name = text[end : word.start()], word[0][0].isupper() and not _NO_NAME.fullmatch(word[0])
        if run and (gap != " " or not is_name):
            yield run, opens_sentence
            run = []
        if is_name and not run:
            opens_sentence = not end or bool(re.search(r'[.!?:…\n"“„]', gap))
        run += [word[0]] * is_name
        end = word.end()
    if run:
        yield run, opens_sentence
