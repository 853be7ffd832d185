"""Text to a prepared model's tokens. Runs in a child process."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

type Tokenize = Callable[[str], list[int]]


def load_tokenizer(folder: Path) -> Future[Tokenize]:
    """In a thread, as it takes longer than all the rest of the model, which can load meanwhile."""
    if (folder / "pieces.model").exists():
        from sentencepiece import SentencePieceProcessor

        def load() -> Tokenize:
            pieces = SentencePieceProcessor(model_file=str(folder / "pieces.model"))
            import numpy as np

            ids = np.load(folder / "piece_ids.npy")
            return lambda text: ids[pieces.encode(text)].tolist()
    else:
        from tokenizers import Tokenizer

        def load() -> Tokenize:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            return lambda text: tokenizer.encode(text, add_special_tokens=False).ids

    return ThreadPoolExecutor(1).submit(load)
