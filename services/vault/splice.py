"""Adding, finding and cutting out an entry in a file's bytes, which need not be valid UTF-8."""

import hashlib
import re
from codecs import BOM_UTF8
from itertools import accumulate

from services.vault.markup import open_fence


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def as_text(content: bytes) -> str:
    """Text that `as_bytes` turns back into the very same bytes."""
    return content.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def line_ending(content: bytes) -> str:
    """The one that the file uses most."""
    if b"\r" not in content:
        return "\n"
    pairs = content.count(b"\r\n")
    counts = {"\n": content.count(b"\n") - pairs, "\r\n": pairs, "\r": content.count(b"\r") - pairs}
    return max(counts, key=counts.__getitem__)


def lead_after(content: bytes) -> str:
    """What must follow the content for an entry to stand after one blank line, outside any code block."""
    if not content:
        return ""
    text = _unix(content).decode("utf-8-sig", "replace")
    lead = "" if text.endswith("\n") else "\n"
    fences = (text.count(f"\n{mark}") + text.startswith(mark) for mark in ("```", "~~~") if mark[0] in text)
    # Counting spares nearly every note the parser.
    if sum(fences) % 2 and (fence := open_fence(text)):
        lead += f"{fence}\n"
    if not (text + lead)[:-1].rstrip(" \t").endswith("\n"):
        lead += "\n"
    return lead.replace("\n", line_ending(content))


def copies(content: bytes | None, body: str) -> int:
    return _unix(content).count(body.encode()) if content and body else 0


def places(content: bytes, body: str) -> list[tuple[int, int]]:
    """Where the body stands as whole lines, whatever their endings."""
    if not copies(content, body):
        return []
    bare = content.removeprefix(BOM_UTF8)
    wanted, lines = body.encode().splitlines(), bare.splitlines()
    starts = [*accumulate(map(len, bare.splitlines(keepends=True)), initial=len(content) - len(bare))]
    return [
        (starts[first], starts[first + len(wanted) - 1] + len(wanted[-1]))
        for first, line in enumerate(lines)
        if line == wanted[0] and lines[first : first + len(wanted)] == wanted
    ]


def after_gap(rest: bytes) -> bytes:
    """What follows an entry, without the entry's last line break and the blank line under it."""
    return re.sub(rb"\A(?:\r\n?|\n){1,2}", b"", rest)


def _unix(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content
