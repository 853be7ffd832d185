"""Voice notes to text. Whisper lives in a child process, so that releasing it returns all its memory."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from config import Settings
from services.core import DaywardError
from services.core.child import Progress, Worker, ignore_progress
from services.core.prepared_models import LocalModel
from services.speech import child, conversion

# faster-whisper's sizes, as the checkpoints that their makers publish.
_OPENAI = "tiny base small medium tiny.en base.en small.en medium.en large-v2 large-v3 large-v3-turbo"
_DISTILLED = ("small.en", "medium.en", "large-v2", "large-v3", "large-v3.5")
_SIZES = {
    **{size: f"openai/whisper-{size}" for size in _OPENAI.split()},
    **{f"distil-{size}": f"distil-whisper/distil-{size}" for size in _DISTILLED},
    "large-v1": "openai/whisper-large",
    "large": "openai/whisper-large-v3",
    "turbo": "openai/whisper-large-v3-turbo",
}


@dataclass(frozen=True)
class Transcript:
    text: str
    """Empty for silence or noise."""
    language: str | None
    uncertain: bool
    """Voice detection found no speech, but a second listen did: ask before acting on the text."""


class Transcriber:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._worker = Worker()

    @property
    def prepared(self) -> bool:
        try:
            return self._model.prepared
        except DaywardError:
            return False

    def check(self) -> str:
        state = "is ready" if self._model.prepared else "will be downloaded for the first voice note"
        return f"{self._settings.whisper_model} {state}"

    async def prepare(self, progress: Progress = ignore_progress) -> None:
        """Download and convert the model, unless that is done."""
        await self._model.prepare(progress)

    async def transcribe(self, path: Path, progress: Progress = ignore_progress) -> Transcript:
        arguments = path.absolute(), self._settings.whisper_language
        async with self._worker.reserved(self._settings.idle_seconds):
            if not self._model.prepared:
                # Bad input is refused before a long download, not after it.
                await self._worker.call(child.check, *arguments)
                await self.prepare(progress)
            return Transcript(*await self._worker.call(child.transcribe, self._model.folder, *arguments))

    def close(self) -> None:
        """Release the model now. The next transcription loads it again."""
        self._worker.stop()

    @cached_property
    def _model(self) -> LocalModel:
        source = _source(self._settings.whisper_model, self._settings.dayward_env_file.parent)
        return LocalModel(self._settings.dayward_cache, source, conversion.build)


def _source(name: str, settings_folder: Path) -> str:
    """The hub repository or the absolute folder that WHISPER_MODEL names."""
    if name.lower() in _SIZES:
        return _SIZES[name.lower()]
    for base in (settings_folder, Path()):
        folder = base / os.path.expanduser(name)  # noqa: PTH111 - never raises
        if os.path.isdir(folder):  # noqa: PTH112 - never raises
            return str(folder.resolve())
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        return name
    raise DaywardError(
        f"WHISPER_MODEL is wrong: {name!r} is not a size such as small, an existing folder, "
        "or a checkpoint such as openai/whisper-small."
    )
