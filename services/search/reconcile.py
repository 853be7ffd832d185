"""Bringing the stored passages and words into line with a corpus."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import batched

from services.core import explain
from services.core.corpus import Document, LazyDocument
from services.search.store import Store, digest_of

_DOCUMENTS_PER_COMMIT = 50


@dataclass
class ReconcileCounts:
    """Each count is of documents."""

    processed: int = 0
    skipped: int = 0
    deleted: int = 0
    deferred: list[str] = field(default_factory=list)
    """For each that could not be read, the reason."""

    def __str__(self) -> str:
        counts = f"{self.processed} processed, {self.skipped} skipped, {self.deleted} deleted"
        return f"{counts}, {len(self.deferred)} left for later" if self.deferred else counts


def reconcile(
    store: Store,
    kind: str,
    offered: Iterable[Document | LazyDocument],
    keys: Collection[str] | None,
    tally: ReconcileCounts,
    reread: bool,
) -> None:
    """Of `keys`, or of all if None, what is not offered is removed. With `reread`, no stamp is believed."""
    among = "" if keys is None else "AND key IN (SELECT value FROM json_each(?))"
    query = f"SELECT key, stamp, digest FROM documents WHERE kind = ? {among}"
    rows = store.all(query, *([kind] if keys is None else [kind, json.dumps(list(keys))]))
    known = {key: (stamp, digest) for key, stamp, digest in rows}
    gone = set(known)

    def changes() -> Iterable[tuple[Document, str]]:
        for offer in offered:
            if keys is not None and offer.key not in keys:
                continue
            old_stamp, old_digest = known.get(offer.key, (None, None))
            gone.discard(offer.key)
            stamp = offer.stamp if isinstance(offer, LazyDocument) else ""
            if stamp and stamp == old_stamp and not reread:
                tally.skipped += 1
                continue
            try:
                document = offer.read() if isinstance(offer, LazyDocument) else offer
            except Exception as error:
                tally.deferred.append(explain(error))
                if offer.key.endswith("/"):
                    gone.difference_update([key for key in gone if key.startswith(offer.key)])
                continue
            if document is None:
                gone.update({offer.key} & known.keys())
            elif digest_of(document) != old_digest:
                yield document, stamp
            else:
                tally.skipped += 1
                if stamp != old_stamp:
                    store.execute(
                        "UPDATE documents SET stamp = ? WHERE kind = ? AND key = ?", stamp, kind, offer.key
                    )

    # Files are read outside the transaction, so that a slow disk keeps no other writer waiting.
    for batch in batched(changes(), _DOCUMENTS_PER_COMMIT, strict=False):
        with store.transaction():
            for document, stamp in batch:
                store.put(kind, document, stamp)
        tally.processed += len(batch)
    for key in gone:
        store.remove(kind, key)
    tally.deleted += len(gone)
