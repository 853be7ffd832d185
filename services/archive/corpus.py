"""Imported conversations. Their messages are found by words, and only their summaries are embedded."""

from collections.abc import Collection, Iterator
from datetime import date
from functools import partial

from services.archive.search import KIND, search
from services.archive.store import MAX_SUMMARIES, Archive
from services.core.corpus import Corpus, Document


def archive_corpus(archive: Archive) -> Corpus:
    def documents(keys: Collection[str] | None) -> Iterator[Document]:
        for row in archive.newest(None, MAX_SUMMARIES):
            if row["summary"]:
                day = date.fromisoformat(row["day"]) if row["day"] else None
                yield Document(
                    f"conversation {row['id']}, summary", row["summary"], day=day, names=(row["title"],)
                )

    return Corpus(kind=KIND, documents=documents, search=partial(search, archive=archive))
