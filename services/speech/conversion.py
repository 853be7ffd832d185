"""Turns a Whisper checkpoint into a folder for faster-whisper. Runs in a short-lived child process."""

import shutil
from fnmatch import filter as matching
from pathlib import Path

from services.core import DaywardError
from services.core.child import report
from services.core.prepared_models import download

_WEIGHTS = ("model.bin", "model.safetensors", "model-*.safetensors", "pytorch_model.bin", "pytorch_model-*")


def build(source: str, downloads: Path, target: Path, quantization: str | None = "int8") -> None:
    checkpoint = download(source, downloads, _needed_files)
    names = _needed_files([file.name for file in checkpoint.iterdir()])
    report("Preparing the speech model for this machine.")
    if "model.bin" in names:
        for name in names:
            shutil.copyfile(checkpoint / name, target / name)
    else:
        _convert(checkpoint, target, quantization)
    _complete(target, downloads)


def _needed_files(names: list[str]) -> list[str]:
    """The small files, and the weights in just one of the formats on offer."""
    for pattern in _WEIGHTS:
        if weights := matching(names, pattern):
            return weights + matching(names, "*.json") + matching(names, "*.txt")
    raise _wrong_model("it holds no model weights")


def _convert(checkpoint: Path, target: Path, quantization: str | None) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    try:
        converter = TransformersConverter(str(checkpoint))
        converter.convert(str(target), quantization=quantization, force=True)
        AutoTokenizer.from_pretrained(checkpoint).backend_tokenizer.save(str(target / "tokenizer.json"))
    except Exception as error:  # Each reader of a damaged file fails in its own way.
        if isinstance(error, OSError) and error.errno:
            raise
        raise _wrong_model(error) from None


def _complete(target: Path, downloads: Path) -> None:
    """Prove that the model loads, and add what faster-whisper would otherwise fetch or assume each time."""
    from ctranslate2.models import Whisper

    try:
        model = Whisper(str(target), compute_type="int8")
    except Exception as error:
        raise _wrong_model(error) from None
    (target / "preprocessor_config.json").write_text(f'{{"feature_size": {model.n_mels}}}')
    if not (target / "tokenizer.json").exists():
        relative = "large-v3" if model.n_mels == 128 else "tiny" if model.is_multilingual else "tiny.en"
        download(f"openai/whisper-{relative}", downloads, lambda _: ["tokenizer.json"])
        shutil.copyfile(downloads / "tokenizer.json", target / "tokenizer.json")


def _wrong_model(reason: object) -> DaywardError:
    first_line = str(reason).partition("\n")[0][:160]
    return DaywardError(f"WHISPER_MODEL is not a usable Whisper model ({first_line}): try small.")
