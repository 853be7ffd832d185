"""Text to voice messages: by Piper in a child process that ends when idle, or by a speech server."""

import os
import re
import tempfile
import unicodedata
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from config import Settings
from services.core import DaywardError, Unavailable
from services.core.child import Progress, Worker, ignore_progress
from services.core.http import http_client, reaching
from services.core.outbox import File
from services.core.prepared_models import LocalModel
from services.speech import synthesis

MAX_CHARACTERS = 4_000
_SERVER_SECONDS = 180


def can_speak(settings: Settings) -> bool:
    return bool(settings.speech_base_url or find_spec("piper"))


def voice_file(opus: bytes, at: datetime) -> File:
    return File(f"voice-{at:%Y%m%d-%H%M%S}.ogg", opus)


def sayable(text: str) -> str:
    """Without addresses, emoji and markup, which a voice would spell out."""
    text = re.sub(r"\[([^\[\]]*)\]\(https?://[^\s)]*\)", r"\1", text)
    # Merely dropped, these signs would turn 2*3 or 2|3 into twenty-three.
    text = re.sub(r"(?<=\d) ?\* ?(?=\d)", " \N{MULTIPLICATION SIGN} ", text)
    text = re.sub(r"[_|•^]", " ", re.sub(r"https?://\S+|~~|[*`#\ufe0f\u200d]", "", text))
    text = "".join(
        each for each in text if each == "°" or unicodedata.category(each) not in ("So", "Sk", "Cs")
    )
    lines = [" ".join(line.split()) for line in text.splitlines() if re.search(r"\w", line)]
    # A heading or list item has no full stop, and would run into the next line.
    return " ".join(f"{line}." if line[-1].isalnum() else line for line in lines)


class Speaker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._worker = Worker()

    async def say(self, text: str, progress: Progress = ignore_progress) -> bytes:
        """Opus in Ogg."""
        if len(text) > MAX_CHARACTERS:
            raise DaywardError(f"I read aloud up to {MAX_CHARACTERS:,} characters at a time.")
        if not (words := sayable(self._settings.redact(text))):
            raise DaywardError("There are no words in that to say.")
        async with self._worker.reserved(self._settings.idle_seconds):
            with tempfile.TemporaryDirectory(prefix="dayward-") as folder:
                await self._record(words, target := Path(folder, "speech.ogg"), progress)
                return target.read_bytes()

    @property
    def prepared(self) -> bool:
        """Whether it can speak without a download."""
        voice = None if self._settings.speech_base_url else self._voice()
        return not isinstance(voice, LocalModel) or voice.prepared

    async def check(self) -> str:
        if self._settings.speech_base_url:
            await self.say("Hello.")
            self.close()
            return (
                f"{self._settings.speech_model or 'The speech server'} spoke as {self._settings.speech_voice}"
            )
        state = "is ready" if self.prepared else "will be downloaded on first use"
        return f"{self._settings.piper_voice} {state}"

    def close(self) -> None:
        self._worker.stop()

    async def _record(self, words: str, target: Path, progress: Progress) -> None:
        if self._settings.speech_base_url:
            (source := target.with_name("answer")).write_bytes(await self._ask_server(words))
            await self._worker.call(synthesis.transcode, str(source), str(target))
            return
        if isinstance(voice := self._voice(), LocalModel):
            await voice.prepare(progress)
            voice = voice.folder / "voice.onnx"
        await self._worker.call(synthesis.say, str(voice), words, str(target))

    def _voice(self) -> Path | LocalModel:
        name = self._settings.piper_voice
        if re.fullmatch(r"[a-z]{2,3}_[A-Z]{2}-\w+-\w+", name):
            return LocalModel(self._settings.dayward_cache, name, synthesis.fetch_voice)
        file = self._settings.dayward_env_file.parent / os.path.expanduser(name)  # noqa: PTH111 - never raises
        if not os.path.isfile(file):  # noqa: PTH113 - never raises
            raise DaywardError(
                f"PIPER_VOICE is wrong: {name!r} is not a file, or a voice such as en_US-ljspeech-medium."
            )
        return file

    async def _ask_server(self, words: str) -> bytes:
        settings, key = self._settings, self._settings.speech_api_key
        # WAV is the one format that every such server makes.
        body = {"input": words, "voice": settings.speech_voice, "response_format": "wav"}
        optional = {"model": settings.speech_model, "instructions": settings.speech_instructions}
        body |= {name: value for name, value in optional.items() if value}
        headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
        async with http_client(_SERVER_SECONDS, headers=headers) as client:
            with reaching("The speech server", "Check SPEECH_BASE_URL."):
                answer = await client.post(f"{settings.speech_base_url}/audio/speech", json=body)
        if answer.status_code in (401, 403):
            raise DaywardError("The speech server refuses the key. Check SPEECH_API_KEY.")
        if not answer.is_success:
            raise Unavailable(
                f"The speech server refused (HTTP {answer.status_code}). Check SPEECH_MODEL and SPEECH_VOICE."
            )
        return answer.content
