"""Cutting Markdown into passages, each a stretch of the text as written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from services.search.terms import SYLLABIC
from services.trust import Trust
from services.vault.markup import FOREIGN_LABEL, trust_of

# About 100 tokens. Chinese, Japanese and Korean characters count three times.
SIZE = 400
_JOINED = 250
"""Whole paragraphs share a passage up to this size."""

FRONTMATTER = re.compile(r"\A---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_LANDMARK = re.compile(
    rf"^(?:(?P<fence>```+|~~~+)[^`\n]*|(?P<level>\#{{1,6}})[ \t]+(?P<heading>.*)"
    rf"|\d\d:\d\d(?: {FOREIGN_LABEL})?[ \t\r]*)$",
    re.MULTILINE,
)
_HEADINGS_ONLY = re.compile(r"(?:\s*+#{1,6}[ \t].*+)*+\s*")
# From the best place to cut to the worst: paragraphs, lines, sentences, clauses, words, letters.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n\s*\n", r"\n", r"[.!?…।؟]\S{0,2}\s|[。！？]", r"[,;:،]\s|[，、；]", r"\s", r".{100}")
]


@dataclass(frozen=True)
class Passage:
    text: str
    headings: str
    """Those that it stands under."""
    trust: Trust


def passages(text: str, trust: Trust) -> list[Passage]:
    return [
        Passage(piece.strip(), headings, label)
        for section, headings in _sections(text)
        for label in [Trust.of(trust, trust_of(section))]
        for piece in _cut(section)
        if piece.strip(" \t\r\n-*_")
    ]


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """The frontmatter, then what follows each heading or timed entry. A bare heading joins the next."""
    start = frontmatter.end() if (frontmatter := FRONTMATTER.match(text)) else 0
    yield text[:start], ""
    trail: dict[int, str] = {}
    fence = ""
    for mark in _LANDMARK.finditer(text, start):
        if mark["fence"] and (not fence or mark["fence"].startswith(fence)):
            fence = "" if fence else mark["fence"]
        elif not fence:
            if not _HEADINGS_ONLY.fullmatch(text, start, mark.start()) or mark.start() - start > SIZE:
                yield text[start : mark.start()], " ".join(trail.values())
                start = mark.start()
            if depth := len(mark["level"] or ""):
                trail = {level: name for level, name in trail.items() if level < depth}
                trail[depth] = mark["heading"][:100]
    yield text[start:], " ".join(trail.values())


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * sum(map(len, SYLLABIC.findall(text)))


def _cut(text: str, depth: int = 0) -> list[str]:
    """Pieces that join up to the text, cut at the best kind of break that makes them fit."""
    if _size(text.strip()) <= SIZE:
        return [text]
    ends = [0, *(found.end() for found in _BREAKS[depth].finditer(text)), len(text)]
    pieces = [""]
    for start, end in pairwise(ends):
        first, *rest = _cut(text[start:end], depth + 1)
        # A short piece, such as a heading, stays with what follows it even if that overshoots.
        if _size(pieces[-1] + first) <= (SIZE if depth else _JOINED) or _size(pieces[-1]) < SIZE // 8:
            pieces[-1] += first
        else:
            pieces.append(first)
        pieces += rest
    return pieces
