"""The child process of search: it embeds passages in the background and answers queries meanwhile."""

import heapq
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import batched

import numpy as np

from services.core import Unavailable
from services.core.locks import file_lock
from services.search.embedder import Embedder, Vector
from services.search.neighbours import Neighbours, unpack
from services.search.ranking import SemanticScore
from services.search.store import Store

# A small scope is as quick to read whole, and the graph can lose the few texts that resemble no others.
_READ_WHOLE = 1000
_MAX_NEIGHBOURS = 2500
_SAMPLE = 256
_MIN_SPREAD = 0.02
# Text from a template stands in every daily note, and must not crowd out all else.
_PASSAGES_PER_VECTOR = 3
_PASSAGES = """documents CROSS JOIN passages
               ON passages.id >= documents.id << 20 AND passages.id < (documents.id + 1) << 20"""


class Vectors:
    def __init__(
        self, embedder: Embedder, store: Store, threads: int, batch: int, distrust: bool, delay: float
    ) -> None:
        self._store, self._batch = store, batch
        self._embedder, self._pool = embedder, ThreadPoolExecutor(threads)
        self._embed_query = lru_cache(64)(self._embedder.query)
        self._embed_text = lru_cache(256)(self._embedder.passage)
        self._neighbours = Neighbours(store, distrust)
        self._sample: list[bytes] = []
        self._wanted = threading.Event()
        self._failure: BaseException | None = None
        threading.Thread(target=self._keep_up, args=[delay], daemon=True).start()

    def _keep_up(self, delay: float) -> None:
        time.sleep(delay)
        try:
            while True:
                self._wanted.clear()
                if not (self._embed_some() | self._neighbours.catch_up(self._batch)):
                    self._wanted.wait(1)
        except BaseException as error:  # A panic in Chroma is no Exception.
            self._failure = error

    def _embed_some(self) -> bool:
        # The newest first, so that an edit does not wait for a first indexing to end.
        with file_lock(self._store.folder / "embedding.lock"):
            rows = self._store.all(
                """SELECT id, (SELECT text FROM passages WHERE vector_id = vectors.id) AS text FROM vectors
                   WHERE uses > 0 AND vector IS NULL ORDER BY id DESC LIMIT ?""",
                self._batch,
            )
            vectors = self._pool.map(self._embedder.passage, [row["text"] for row in rows])
            blobs = (vector.astype(np.float16).tobytes() for vector in vectors)
            done = [(blob, row["id"]) for blob, row in zip(blobs, rows, strict=True)]
            if done:
                self._store.execute_many("UPDATE vectors SET vector = ? WHERE id = ?", done)
        return bool(done)

    def is_done(self) -> bool:
        if self._failure:
            raise Unavailable(f"Its vectors cannot be kept: {repr(self._failure)[:200]}.")
        if self._store.unembedded() or self._neighbours.has_work():
            self._wanted.set()
            return False
        return True

    def nearest(self, query: str, count: int, condition: str, values: list[str]) -> SemanticScore:
        vector, found = self._embed_query(query), []
        if self._neighbours.complete and self._is_large(condition, values):
            # Few of the nearest may lie within the scope, as when years of chat outnumber the notes.
            for wider in (1, 8, 64):
                nearest = self._neighbours.nearest(vector, min(wider * count, _MAX_NEIGHBOURS))
                found = self._passages(nearest, condition, values)[: _PASSAGES_PER_VECTOR * count]
                if len(found) >= count // 4:
                    break
        if not found:
            found = self._passages(self._scan(vector, count, condition, values), condition, values)
        cosines = self._usual() @ vector if found else np.zeros(1)
        spread = max(float(cosines.std()), _MIN_SPREAD)
        return SemanticScore(vector.round(5).tolist(), found, float(cosines.mean()), spread)

    def closest(self, query: str, texts: dict[str, str]) -> list[tuple[str, float]]:
        vector = self._embed_query(query)
        cosines = [(key, float(self._embed_text(text) @ vector)) for key, text in texts.items()]
        return sorted(cosines, key=lambda pair: -pair[1])

    def _is_large(self, condition: str, values: list[str]) -> bool:
        beyond = f"SELECT 1 FROM {_PASSAGES} WHERE {condition} LIMIT 1 OFFSET {_READ_WHOLE}"
        return bool(self._store.one(beyond, *values))

    def _passages(self, vector_ids: list[int], condition: str, values: list[str]) -> list[int]:
        rows = self._store.all(
            f"""SELECT passages.id FROM json_each(?) AS wanted CROSS JOIN passages ON passages.id IN (
                    SELECT passages.id FROM passages CROSS JOIN documents ON documents.id = passages.id >> 20
                    WHERE vector_id = wanted.value AND {condition}
                    ORDER BY passages.id DESC LIMIT {_PASSAGES_PER_VECTOR})""",
            json.dumps(vector_ids),
            *values,
        )
        return [row[0] for row in rows]

    def _scan(self, vector: Vector, count: int, condition: str, values: list[str]) -> list[int]:
        query = f"""SELECT vector_id, vector FROM {_PASSAGES}
                    CROSS JOIN vectors ON vectors.id = vector_id WHERE vector IS NOT NULL AND {condition}"""
        rows = self._store.execute(query, *values)
        cosines: dict[int, float] = {}
        for batch in batched(rows, 1000, strict=False):
            ids, blobs = zip(*batch, strict=True)
            cosines.update(zip(ids, (unpack(list(blobs)) @ vector).tolist(), strict=True))
        return heapq.nlargest(count, cosines, key=cosines.__getitem__)

    def _usual(self) -> Vector:
        """A sample of the index. The order of digests is as good as random."""
        if len(self._sample) < _SAMPLE:
            query = "SELECT vector FROM vectors WHERE uses > 0 AND vector IS NOT NULL ORDER BY digest LIMIT ?"
            rows = self._store.all(query, _SAMPLE)
            self._sample = [row[0] for row in rows]
            self._sampled = unpack(self._sample)
        return self._sampled
