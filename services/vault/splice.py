"""Adding, finding and cutting out an entry in a file's bytes, which need not be valid UTF-8."""

import hashlib
import re

from services.vault.markup import open_fence

_BREAK = rb"(?:\r\n|\r(?!\n)|\n)"


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def line_ending(content: bytes) -> str:
    """The one that the file uses most."""
    pairs = content.count(b"\r\n")
    counts = {"\n": content.count(b"\n") - pairs, "\r\n": pairs, "\r": content.count(b"\r") - pairs}
    return max(counts, key=counts.__getitem__)


def lead_after(content: bytes) -> str:
    """What must follow the content for an entry to stand after one blank line, outside any code block."""
    if not content:
        return ""
    text = _unix(content).decode("utf-8-sig", "replace")
    lead = "" if text.endswith("\n") else "\n"
    # Counting spares nearly every note the parser.
    if (text.count("\n```") + text.count("\n~~~") + text.startswith(("```", "~~~"))) % 2 and (
        fence := open_fence(text)
    ):
        lead += f"{fence}\n"
    if not (text[-2:] + lead).endswith("\n\n"):
        lead += "\n"
    return lead.replace("\n", line_ending(content))


def copies(content: bytes | None, body: str) -> int:
    return _unix(content).count(body.encode()) if content and body else 0


def find(content: bytes, body: str, earlier: list[str], later: list[str]) -> tuple[int, int] | None:
    """Where the entry stands unchanged. The file's other entries tell it from one with the same words."""
    lines = _BREAK.join(re.escape(line) for line in body.encode().split(b"\n"))
    pattern = re.compile(rb"(?<![^\r\n])(?=(" + lines + rb")(?![^\r\n]))")
    above, below = (sum(len(pattern.findall(other.encode())) for other in side) for side in (earlier, later))
    places = [match.span(1) for match in pattern.finditer(content)]
    return places[-below - 1] if len(places) > above + below else None


def after_gap(rest: bytes) -> bytes:
    """What follows an entry, without the entry's last line break and the blank line under it."""
    return re.sub(rb"\A" + _BREAK + rb"{1,2}", b"", rest)


def _unix(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
