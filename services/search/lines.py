"""Every line of the index that holds all of a query's words."""

from collections.abc import Iterator
from datetime import date

from services.core import Trust
from services.core.corpus import Hit
from services.search.chat_corpus import OWN_PART
from services.search.scope import Scope
from services.search.store import Store
from services.search.terms import AllWords


def matching_lines(store: Store, query: str, scope: Scope, newest_first: bool) -> Iterator[Hit]:
    """By date, so that a reader who stops early has the right end."""
    wanted = AllWords(query)
    if not (terms := wanted.terms()):
        return
    condition, values = scope.condition()
    rows = store.execute(
        f"""SELECT documents.key, kind, path, day, trust, text
            FROM words CROSS JOIN documents ON documents.id = words.rowid >> 20
            CROSS JOIN passages ON passages.id = words.rowid WHERE words MATCH ? AND {condition}
            ORDER BY day {"DESC" if newest_first else "ASC"} NULLS LAST, passages.id""",
        " AND ".join(f'"{term}"' for term in terms),
        *values,
    )
    for key, kind, path, written, trust, text in rows:
        if not (kind == "chat" and key.endswith(OWN_PART)):  # It repeats a part of its turn.
            day = date.fromisoformat(written) if written else None
            for line in wanted.lines_of(text):
                yield Hit(key, kind, path, line, 1, None, day, Trust(trust), 1)
