"""Chroma's graph over the stored vectors, which finds the nearest without reading them all.

Chroma allows one process, so whoever takes its lock first has it. Runs in a child process.
"""

import shutil
import sqlite3
from contextlib import ExitStack

import numpy as np

from services.core.locks import Busy, file_lock
from services.search.embedder import Vector
from services.search.store import Store

# The graph stays in memory and only proposes, so a part of each vector will do. Ranking reads all of it.
_DIMENSIONS = 192


def unpack(blobs: list[bytes]) -> Vector:
    return np.frombuffer(b"".join(blobs), np.float16).reshape(len(blobs), -1).astype(np.float32)


class Damaged(Exception):
    """The graph does not hold what was put into it."""


class Neighbours:
    def __init__(self, store: Store, distrust: bool) -> None:
        self._store, self._distrust = store, distrust
        self._lock = ExitStack()
        self._open = self._held_elsewhere = False
        self.complete = False
        """Whether this process has the graph, and the graph has the vectors."""

    def catch_up(self, batch: int) -> bool:
        """Add or remove some vectors. False if there is nothing that this process can do."""
        if not self._open:
            try:
                self._take()
            except Busy:
                self._held_elsewhere = True
                return False
        rows = self._mislisted(batch)
        if new := [row for row in rows if not row["listed"]]:
            vectors = unpack([row["vector"] for row in new])[:, :_DIMENSIONS]
            self._graph.upsert([str(row["id"]) for row in new], vectors)
        if old := [str(row["id"]) for row in rows if row["listed"]]:
            self._graph.delete(old)
        if rows:
            changes = [(not row["listed"], row["id"]) for row in rows]
            self._store.execute_many("UPDATE vectors SET listed = ? WHERE id = ?", changes)
        elif not self.complete:
            self._verify()
            self.complete = True
        return bool(rows)

    def has_work(self) -> bool:
        return bool(self._mislisted(1)) if self.complete else self._open or not self._held_elsewhere

    def nearest(self, vector: Vector, count: int) -> list[int]:
        found = self._graph.query(vector[None, :_DIMENSIONS], n_results=count, include=[])
        return [*map(int, found["ids"][0])]

    def _mislisted(self, count: int) -> list[sqlite3.Row]:
        return self._store.all(
            "SELECT * FROM vectors WHERE listed != (uses > 0 AND vector IS NOT NULL) LIMIT ?", count
        )

    def _take(self) -> None:
        self._lock.enter_context(file_lock(self._store.folder / "chroma.lock", if_busy="Chroma is in use."))
        import chromadb

        folder = self._store.folder / "chroma"
        if self._distrust or not folder.is_dir():
            self._store.execute("UPDATE vectors SET listed = 0 WHERE listed")
            shutil.rmtree(folder, ignore_errors=True)
        settings = chromadb.config.Settings(_env_file=None, anonymized_telemetry=False)  # type: ignore[call-arg]
        self._graph = chromadb.PersistentClient(folder, settings).get_or_create_collection(
            "passages",
            configuration={"hnsw": {"space": "cosine", "ef_search": 100, "max_neighbors": 24}},
            embedding_function=None,
        )
        self._open = True

    def _verify(self) -> None:
        count, newest = self._store.all("SELECT count(*), max(id) FROM vectors WHERE listed")[0]
        if count != self._graph.count():
            raise Damaged
        if newest:
            vector = unpack([self._store.value("SELECT vector FROM vectors WHERE id = ?", newest)])[0]
            if len(self.nearest(vector, min(count, 10))) < min(count, 10):
                raise Damaged
