"""What the bot asks of the child process that holds the search model."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from services.search.tokens import load_tokenizer

if TYPE_CHECKING:
    from services.search.embedder import Embedder
    from services.search.ranking import SemanticScore
    from services.search.vectors import Vectors

_vectors: "Vectors"


@cache
def _embedder(model: Path) -> "Embedder":
    tokenizer = load_tokenizer(model)
    import_module("services.search.vectors")  # While the tokenizer loads.
    from services.search.embedder import Embedder

    return Embedder(model, tokenizer)


def warm_up(model: Path) -> None:
    _embedder(model)
    import_module("chromadb")


def start(model: Path, folder: Path, threads: int, batch: int, distrust: bool, delay: float) -> None:
    embedder = _embedder(model)
    from services.search.store import Store
    from services.search.vectors import Vectors

    global _vectors
    _vectors = Vectors(embedder, Store(folder), threads, batch, distrust, delay)


def is_done() -> bool:
    return _vectors.is_done()


def closest(query: str, texts: dict[str, str]) -> list[tuple[str, float]]:
    return _vectors.closest(query, texts)


def nearest(query: str, count: int, condition: str, values: list[str]) -> "SemanticScore":
    return _vectors.nearest(query, count, condition, values)
