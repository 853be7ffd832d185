"""What the bot asks of the child process that holds Whisper."""

from pathlib import Path


def check(path: Path, language: str | None) -> None:
    from services.speech import audio, recognition

    recognition.language_code(language)
    audio.read(path)


def transcribe(folder: Path, path: Path, language: str | None) -> tuple[str, str | None, bool]:
    from services.speech import recognition

    return recognition.transcribe(folder, path, language)
