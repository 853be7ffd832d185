"""What the bot asks of the child process that holds the search model."""

from pathlib import Path
from typing import TYPE_CHECKING

from services.search.ranking import SemanticScore
from services.search.store import Store

if TYPE_CHECKING:
    from services.search.vectors import Vectors

_vectors: "Vectors"


def start(model: Path, folder: Path, threads: int, batch: int, distrust: bool) -> None:
    from services.search.vectors import Vectors

    global _vectors
    _vectors = Vectors(model, Store(folder), threads, batch, distrust)


def is_done() -> bool:
    return _vectors.is_done()


def closest(query: str, texts: dict[str, str]) -> list[tuple[str, float]]:
    return _vectors.closest(query, texts)


def nearest(query: str, count: int, condition: str, values: list[str]) -> SemanticScore:
    return _vectors.nearest(query, count, condition, values)
