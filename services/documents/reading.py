"""What a file holds. PDFs and pictures are opened in a child process, as they can be made to explode."""

import asyncio
import logging
import resource
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from services.core import DaywardError, Unavailable, is_blank
from services.core.child import in_child

MAX_SECONDS = 60
MAX_MEMORY_BYTES = 2 * 2**30
MAX_PAGES = 2_000
MAX_CHARACTERS = 5_000_000
MAX_PIXELS = 120_000_000
MAX_SIDE_PIXELS = 1568
"""Providers shrink a picture to about this size in any case."""
_PICTURE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic")
_TOO_LONG = f"It holds over {MAX_CHARACTERS:,} characters. Send it in parts."
_NOT_TEXT = "I read PDFs, pictures, and text or code in UTF-8. Save it as one of those."


class Content(NamedTuple):
    text: str = ""
    picture: bytes = b""
    """A JPEG for a model: small, upright, and without the camera's notes, such as its position."""
    picture_format: str | None = None
    """Of the original."""


async def read_content(path: Path) -> Content:
    """Raises DaywardError with the reason why it cannot be read."""
    with path.open("rb") as file:
        head = file.read(1024)
    if head.startswith(b"%PDF-") or path.suffix.lower() == ".pdf":
        reader = read_pdf
    elif path.suffix.lower() in _PICTURE_SUFFIXES:
        reader = read_picture
    else:
        return await asyncio.to_thread(_read_text, path)
    try:
        async with asyncio.timeout(MAX_SECONDS):
            return await in_child(reader, path)
    except (TimeoutError, Unavailable):
        raise DaywardError("It takes too much time or memory to read. Send it in parts.") from None


def _read_text(path: Path) -> Content:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise DaywardError(_NOT_TEXT) from None
    if "\0" in text:
        raise DaywardError(_NOT_TEXT)
    if len(text) > MAX_CHARACTERS:
        raise DaywardError(_TOO_LONG)
    if is_blank(text):
        raise DaywardError("It is empty.")
    return Content(text)


# All that follows runs in the child.


def read_pdf(path: Path) -> Content:
    import pypdf

    with suppress(ValueError, OSError):  # macOS may refuse, which leaves the time limit and pypdf's own.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    logging.disable()  # Its warnings quote the document.
    pages, length = [], 0
    try:
        pdf = pypdf.PdfReader(path)
        if len(pdf.pages) > MAX_PAGES:
            raise DaywardError(f"It has over {MAX_PAGES:,} pages. Send it in parts.")
        for page in pdf.pages:
            pages.append(page.extract_text().strip().replace("\0", "").encode(errors="replace").decode())
            if (length := length + len(pages[-1])) > MAX_CHARACTERS:
                raise DaywardError(_TOO_LONG)
    except DaywardError:
        raise
    except pypdf.errors.FileNotDecryptedError:
        raise DaywardError("It is encrypted with a password. Send a copy without one.") from None
    except (MemoryError, pypdf.errors.LimitReachedError):
        raise Unavailable from None
    except Exception:  # A damaged PDF can trip the parser anywhere.
        raise DaywardError("It is damaged, or not a PDF. Save it again.") from None
    if not length:
        raise DaywardError("It holds no text, so it is probably a scan. Send its pages as photos.")
    numbered = (f"[Page {n}]\n{text or '[No text: blank or scanned.]'}" for n, text in enumerate(pages, 1))
    return Content("\n\n".join(numbered))


def read_picture(path: Path) -> Content:
    import io

    from PIL import Image, ImageOps

    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    warnings.simplefilter("error", Image.DecompressionBombWarning)
    try:
        with Image.open(path, formats=_PICTURE_FORMATS) as original:
            original.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
            upright = ImageOps.exif_transpose(original).convert("RGBA")
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise DaywardError(f"It has over {MAX_PIXELS // 10**6} million pixels. Send it as a photo.") from None
    except (OSError, ValueError, SyntaxError):
        raise DaywardError("It is damaged, or in a format such as HEIC. Send it as a photo.") from None
    # Dark writing on a clear ground would otherwise be black on black.
    page = Image.new("RGB", upright.size, "white")
    page.paste(upright, mask=upright)
    page.save(copy := io.BytesIO(), "JPEG", quality=85)
    kind = "jpg" if original.format in ("JPEG", "MPO") else str(original.format).lower()
    return Content(picture=copy.getvalue(), picture_format=kind)
