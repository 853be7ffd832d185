"""The end of the log, fit to leave the machine."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from config import Settings

MIN_SECRET_CHARACTERS = 6
# For secrets that are in no setting, such as a token that has since been replaced.
_CREDENTIAL = re.compile(
    r"\d{6,}:[\w-]{30,} | \bsk-[\w-]{16,} | (?<=Bearer\ )\S+ | (?<=://)[^\s/@]+(?=@)", re.VERBOSE
)


def log_path(settings: Settings) -> Path:
    return settings.dayward_home / "logs" / "dayward.log"


def log_tail(settings: Settings, count: int, secrets: Iterable[str]) -> list[str]:
    path = log_path(settings)
    lines: list[str] = []
    for part in (path, path.with_name(f"{path.name}.1")):
        if len(lines) < count:
            with suppress(FileNotFoundError):
                lines = part.read_text(encoding="utf-8", errors="replace").splitlines() + lines
    return masked("\n".join(lines[-count:]), settings, secrets).splitlines()


def masked(text: str, settings: Settings, secrets: Iterable[str]) -> str:
    """Each line of a secret, and each item of a secret list, is masked by itself too."""
    pieces = {piece.strip() for secret in secrets for piece in (secret, *re.split("[,\n]", secret))}
    # A webcal address is fetched, and so logged, as https.
    for piece in sorted((piece.removeprefix("webcal://") for piece in pieces), key=len, reverse=True):
        if len(piece) >= MIN_SECRET_CHARACTERS:
            text = text.replace(piece, "[secret]")
    return _CREDENTIAL.sub("[secret]", settings.redact(text))
