"""Text to vectors, with a prepared model. Runs in a child process."""

import json
import math
import os
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from services.search.prose import prose
from services.search.tokens import Tokenize

type Vector = NDArray[np.float32]


class Embedder:
    """Each call uses one core and one unpadded text, so threads scale and a text always gets one vector."""

    def __init__(self, folder: Path, tokenizer: Future[Tokenize]) -> None:
        self._settings = json.loads((folder / "settings.json").read_bytes())
        # Read rather than mapped, as the system would map most of it after a while.
        self._table = os.open(folder / "table.npy", os.O_RDONLY)
        layout = np.load(folder / "table.npy", mmap_mode="r")
        self._first_row, self._row_size = layout.offset, layout.strides[0]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every length of text.
        options.log_severity_level = 3
        # The fused step is several times slower than its parts.
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx",
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenize = tokenizer.result()

    def query(self, text: str) -> Vector:
        return self._embed(self._settings["query_prompt"], text)

    def passage(self, text: str) -> Vector:
        return self._embed(self._settings["passage_prompt"], prose(text))

    def _embed(self, prompt: str, text: str) -> Vector:
        """A text that overflows the model's window is read in equal parts, so that all of it counts."""
        before, after = self._settings["before"] + self._tokenize(prompt), self._settings["after"]
        tokens = self._tokenize(text)
        parts = math.ceil(len(tokens) / (self._settings["window"] - len(before) - len(after))) or 1
        windows = (
            before + tokens[part * len(tokens) // parts : (part + 1) * len(tokens) // parts] + after
            for part in range(parts)
        )
        total: Vector = np.sum([self._run(ids) for ids in windows], axis=0)
        return total / np.float32(np.linalg.norm(total))

    def _run(self, ids: list[int]) -> Vector:
        size = self._row_size
        stored = b"".join([os.pread(self._table, size, self._first_row + token * size) for token in ids])
        rows = np.frombuffer(stored, np.float16).reshape(1, len(ids), -1).astype(np.float32)
        given = {"ids": np.array([ids], np.int64), "rows": rows}
        vector: Vector = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return vector
