"""Finding imported messages by their words. The scores can stand beside those of the index."""

import math
import sqlite3
from collections.abc import Collection, Iterator
from datetime import date
from functools import partial
from itertools import batched

from services.archive.store import MAX_SUMMARIES, Archive, speaker, within
from services.core import Period, Trust
from services.core.corpus import Corpus, Document, Hit
from services.search.passages import passages
from services.search.terms import MIN_PREFIX_CHARACTERS, AllWords, may_go_on, split_words

KIND = "archive"
_MAX_WORDS = 32
_COMMON = 20_000
_MIN_CANDIDATES = 30
_MESSAGES_PER_READ = 500
_MAX_ENDING_CHARACTERS = 2


def search(query: str, limit: int, period: Period | None, *, archive: Archive) -> list[Hit]:
    if not (newest := archive.all("SELECT id FROM messages ORDER BY id DESC LIMIT 1")):
        return []
    words = list(dict.fromkeys(split_words(query)))[:_MAX_WORDS]
    counting = f"SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT {_COMMON})"
    counts = {word: archive.all(counting, _forms(word))[0][0] for word in words}
    # The commonest words say least and cost most, and count only if there are no others.
    telling = [word for word in words if 0 < counts[word] < _COMMON]
    wanted = " OR ".join(f'"{word}" OR {_forms(word)}' for word in telling)
    if not (wanted := wanted or " AND ".join(f'"{word}"' for word in words if counts[word])):
        return []
    dated = f"CROSS JOIN messages ON id = words.rowid AND {within(period)}" if period else ""
    rows = archive.all(
        f"""SELECT messages.*, title FROM (
                SELECT words.rowid AS found FROM words {dated} WHERE words MATCH ?
                ORDER BY {"bm25(words)" if telling else "words.rowid DESC"} LIMIT ?)
            CROSS JOIN messages ON messages.id = found
            CROSS JOIN conversations ON conversations.id = conversation""",
        *(wanted, max(limit, _MIN_CANDIDATES)),
    )
    total = min(newest[0][0], 2 * _COMMON)
    worth = {word: math.log((total + 1) / (count + 0.5)) for word, count in counts.items()}
    return sorted((_hit(row, worth) for row in rows), key=lambda hit: -hit.score)[:limit]


def lines(query: str, period: Period | None, *, archive: Archive) -> Iterator[Hit]:
    wanted, terms = AllWords(query), [f'"{word}"' + "*" * may_go_on(word) for word in split_words(query)]
    found = archive.all("SELECT rowid FROM words WHERE words MATCH ?", " AND ".join(terms)) if terms else []
    for batch in batched((row[0] for row in found), _MESSAGES_PER_READ, strict=False):
        among = ", ".join(map(str, batch))
        for message in archive.all(f"SELECT * FROM messages WHERE id IN ({among}) AND {within(period)}"):
            yield from (_part_of(message, line, 1) for line in wanted.lines_of(message["text"]))


def _stem(word: str) -> str | None:
    """What is left of a word in most of its forms, in any language that inflects by endings."""
    return word[: max(MIN_PREFIX_CHARACTERS, len(word) - _MAX_ENDING_CHARACTERS)] if may_go_on(word) else None


def _forms(word: str) -> str:
    return f'"{stem}"*' if (stem := _stem(word)) else f'"{word}"'


def _hit(message: sqlite3.Row, worth: dict[str, float]) -> Hit:
    """The message's best passage."""

    def overlap(text: str) -> float:
        held = f" {' '.join(split_words(f'{message["title"]} {text}'))} "
        shares = (
            value * (1 if f" {word} " in held else 0.6 * (f" {_stem(word)}" in held))
            for word, value in worth.items()
        )
        return sum(shares) / sum(worth.values())

    pieces = [passage.text for passage in passages(message["text"], Trust.FOREIGN)] or [message["text"]]
    text = max(pieces, key=overlap)
    return _part_of(message, text, overlap(text))


def _part_of(message: sqlite3.Row, text: str, overlap: float) -> Hit:
    key = f"conversation {message['conversation']}, message {message['number']} ({speaker(message)})"
    day = date.fromisoformat(message["day"]) if message["day"] else None
    return Hit(key, KIND, "", text, overlap, None, day, Trust.FOREIGN, overlap)


def archive_corpus(archive: Archive) -> Corpus:
    """Imported conversations. Their messages are found by words, and only their summaries are embedded."""

    def documents(keys: Collection[str] | None) -> Iterator[Document]:
        for row in archive.newest(None, MAX_SUMMARIES):
            if row["summary"]:
                day = date.fromisoformat(row["day"]) if row["day"] else None
                yield Document(
                    f"conversation {row['id']}, summary", row["summary"], day=day, names=(row["title"],)
                )

    return Corpus(
        kind=KIND,
        documents=documents,
        search=partial(search, archive=archive),
        lines=partial(lines, archive=archive),
    )
