"""Turns a sentence-transformers model into int8 for ONNX Runtime. Runs in a short-lived child process."""

import json
import logging
import warnings
from fnmatch import filter as matching
from pathlib import Path
from typing import Any

from services.core import DaywardError
from services.core.child import report
from services.core.prepared_models import download
from services.search.tokens import load_tokenizer

_WEIGHTS = ("*model.safetensors", "*pytorch_model.bin")
_MAX_WINDOW_TOKENS = 512
_MIN_AGREEMENT = 0.95
_FUSABLE = ("bert", "roberta", "xlm-roberta")
_PROBES = (
    "I walked to the old harbour with Anna, and slept well afterwards.",
    "Zażółć gęślą jaźń. Вчера шёл дождь. 今天天气很好。",
)


def prepare(source: str, downloads: Path, target: Path) -> None:
    checkpoint = download(source, downloads, _needed_files)
    report("Preparing the search model for this machine.")
    from sentence_transformers import SentenceTransformer

    from services.search.embedder import Embedder

    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        model = SentenceTransformer(str(checkpoint), device="cpu", local_files_only=True).float().eval()
        expected = model.encode_document(list(_PROBES), normalize_embeddings=True)
        _save_tokenizer(model, checkpoint, target)
        _save_network(model, target)
        embedder = Embedder(target, load_tokenizer(target))
        agreement = min(
            embedder.passage(text) @ wanted for text, wanted in zip(_PROBES, expected, strict=True)
        )
    except Exception as error:  # Each reader of a damaged file fails in its own way.
        if isinstance(error, OSError) and error.errno:
            raise
        raise _wrong_model(error) from None
    if not agreement >= _MIN_AGREEMENT:
        raise _wrong_model("it loses its accuracy as int8")


def _needed_files(names: list[str]) -> list[str]:
    """The small files, and the weights in just one of the formats on offer."""
    for pattern in _WEIGHTS:
        if weights := matching(names, pattern):
            return weights + [name for name in names if name.endswith((".json", ".txt", ".model"))]
    raise _wrong_model("it holds no model weights")


def _save_tokenizer(model: Any, checkpoint: Path, target: Path) -> None:
    import numpy as np

    tokenizer = model.tokenizer
    bare, framed = (tokenizer("a", add_special_tokens=special).input_ids for special in (False, True))
    start = framed.index(bare[0])
    settings = {
        "before": framed[:start],
        "after": framed[start + len(bare) :],
        "window": min(model.max_seq_length, _MAX_WINDOW_TOKENS),
        "query_prompt": model.prompts.get("query") or "",
        "passage_prompt": model.prompts.get("document") or model.prompts.get("passage") or "",
    }
    (target / "settings.json").write_text(json.dumps(settings))
    # SentencePiece holds a large vocabulary in a fifth of the memory, so it serves wherever it agrees.
    for file in checkpoint.glob("*.model"):
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_file=str(file))
        ids = np.array(
            tokenizer.convert_tokens_to_ids(pieces.id_to_piece(list(range(len(pieces))))), np.int32
        )
        if all(
            ids[pieces.encode(text)].tolist() == tokenizer(text, add_special_tokens=False).input_ids
            for text in _PROBES
        ):
            (target / "pieces.model").write_bytes(file.read_bytes())
            np.save(target / "piece_ids.npy", ids)
            return
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))


def _save_network(model: Any, target: Path) -> None:
    """The vocabulary's table is most of a multilingual model, so it is kept apart and read row by row."""
    import numpy as np
    import torch
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic

    class Given(torch.nn.Module):  # type: ignore[misc]
        def forward(self, ids: Any) -> Any:
            return self.rows

    class Unpadded(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: Any, rows: Any) -> Any:
            given.rows = rows
            features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
            return self.model(features)["sentence_embedding"]

    network, given = model[0].auto_model, Given()
    # The default exports checks for padding, which no text has.
    network.set_attn_implementation("eager")
    sample, table = torch.tensor([model.tokenizer(_PROBES[0]).input_ids]), network.get_input_embeddings()
    rows = table(torch.arange(table.num_embeddings)).detach()
    np.save(target / "table.npy", rows.half().numpy())
    network.set_input_embeddings(given)
    exact, names = target / "float32.onnx", ["ids", "rows"]
    axes = {name: {1: "tokens"} for name in names}
    torch.onnx.export(
        Unpadded().eval(), (sample, rows[sample]), exact, input_names=names, dynamic_axes=axes, dynamo=False
    )
    if network.config.model_type in _FUSABLE:
        _fuse_attention(exact, network.config)
    quantize_dynamic(
        exact,
        target / "model.onnx",
        per_channel=True,
        reduce_range=True,  # Keeps sums from overflowing on x86 processors without VNNI.
        extra_options={"DefaultTensorType": TensorProto.FLOAT},  # It cannot infer what a fused step gives.
    )
    exact.unlink()


def _fuse_attention(file: Path, config: Any) -> None:
    """One step in place of some twenty in each layer, which gives the same vectors sooner."""
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_model

    options = FusionOptions("bert")
    options.enable_skip_layer_norm = options.enable_bias_gelu = False  # Both are slower than their parts.
    sizes = {"num_heads": config.num_attention_heads, "hidden_size": config.hidden_size}
    optimize_model(str(file), opt_level=0, optimization_options=options, **sizes).save_model_to_file(
        str(file)
    )


def _wrong_model(reason: object) -> DaywardError:
    first_line = str(reason).partition("\n")[0][:160]
    return DaywardError(f"EMBEDDING_MODEL is not a usable sentence-transformers model ({first_line}).")
