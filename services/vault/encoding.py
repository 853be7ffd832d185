"""Which of the vault's files can be read, and added to, as UTF-8."""

import codecs

from services.core import Unavailable
from services.vault.review_block import without_reviews


def require_utf8(content: bytes, relative: str) -> None:
    """UTF-16 and UTF-32, as Windows programs save them, would be misread, and ruined by what we add."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:4]:
        raise Unavailable(f"{relative} is not UTF-8 text; it looks like UTF-16. Save it as UTF-8.")


def require_extendable(content: bytes, relative: str) -> None:
    """Before UTF-8 is added. A stray byte is damage, but in Windows-1252 every accented letter is one."""
    require_utf8(content, relative)
    faults = len(content.decode(errors="replace")) - len(content.decode(errors="ignore"))
    if faults > 1 and faults > _beyond_ascii(content):
        raise Unavailable(
            f"{relative} is not UTF-8 text; it looks like Windows-1252 or a similar older encoding. "
            "Save it as UTF-8."
        )


def require_one_encoding(old: bytes, new: bytes, relative: str) -> None:
    """Before a note is replaced. A change in ASCII alone suits the older encodings too."""
    if _beyond_ascii(new) > _beyond_ascii(old):
        require_extendable(old, relative)


def _beyond_ascii(content: bytes) -> int:
    """How many characters only UTF-8 explains."""
    sound = content.decode(errors="ignore")
    return len(sound) - len(sound.encode("ascii", "ignore"))


def decoded(content: bytes | None, relative: str) -> str | None:
    if content is None:
        return None
    require_utf8(content, relative)
    return without_reviews(content.decode("utf-8-sig", "replace"))
