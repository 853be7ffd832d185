"""Cutting Markdown into passages, each a stretch of the text as written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from services.core import Trust
from services.search.terms import SYLLABIC
from services.vault.note import parse_note

# About 100 tokens. Chinese, Japanese and Korean characters count three times.
SIZE = 400
_JOINED = 250
"""Whole paragraphs share a passage up to this size."""
_KEPT_WHOLE = 500
"""A paragraph of this size still fits the model's window, and its last sentence says little alone."""

_LANDMARK = re.compile(
    r"^(?:(?P<fence>```+|~~~+)[^`\n]*|(?P<level>#{1,6})[ \t]+(?P<heading>.*))$", re.MULTILINE
)
_HEADINGS_ONLY = re.compile(r"(?:\s*+#{1,6}[ \t].*+)*+\s*")
# From the best place to cut to the worst: paragraphs, lines, sentences, clauses, words, letters.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n\s*\n", r"\n", r"[.!?…।؟]\S{0,2}\s|[。！？]", r"[,;:،]\s|[，、；]", r"\s", r".{100}")
]
_MIN_CODE_SYMBOLS = 40
"""A long word or a list of checksums has fewer different characters than Base64."""
_FOR_MACHINES = re.compile(
    r"""(?:!\[\])? \(<?data:[\w/+.-]+[;,][^)\n]*+\)?                  # a picture in the text
    | (?:<img\s[^<>]{0,200}?)? \bdata:[\w/+.-]++[;,][^\s"'<>]++ (?:["'][^<>]{0,200}>)?
    | <(?P<tag>svg|style)\b (?:(?!<(?P=tag)\b).)*? </(?P=tag)>
    | ^```(?:compressed-json | json\s*\{\s*"type":\s*"excalidraw") .*? (?:^```|\Z)  # a drawing
    | (?<![\w+/=-]) (?P<code>                                        # Base64, in many lines or one
      (?:[\w+/=]{60,}+\r?\n[ \t>]*+){2,} (?:[\w+/=]++\r?$)? | [\w+/=-]{200,} )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.ASCII,
)


@dataclass(frozen=True)
class Passage:
    text: str
    headings: str
    """Those that it stands under."""
    trust: Trust


def passages(text: str, trust: Trust) -> list[Passage]:
    return [
        Passage(piece.strip(), headings, Trust.of(trust, label))
        for section, headings, label in _sections(text)
        for stretch in _readable(section)
        for piece in _cut(stretch)
        if piece.strip(" \t\r\n-*_")
    ]


def _sections(text: str) -> Iterator[tuple[str, str, Trust]]:
    """The frontmatter, then what follows each heading or entry. A bare heading joins the next."""
    note = parse_note(text)
    labels = {entry.start: entry.trust for entry in note.entries}
    headings: dict[int, re.Match[str]] = {}
    fence = ""
    for mark in _LANDMARK.finditer(text, note.body_start):
        if mark["fence"] and (not fence or mark["fence"].startswith(fence)):
            fence = "" if fence else mark["fence"]
        elif mark["level"] and not fence:
            headings[mark.start()] = mark
    trail: dict[int, str] = {}
    start, label = 0, labels.get(0, Trust.OWNER)
    for at in sorted({note.body_start, *labels, *headings}):
        next_label = labels.get(at, label)
        if next_label is not label or not _HEADINGS_ONLY.fullmatch(text, start, at) or at - start > SIZE:
            yield text[start:at], " ".join(trail.values()), label
            start, label = at, next_label
        if heading := headings.get(at):
            depth = len(heading["level"])
            trail = {level: name for level, name in trail.items() if level < depth}
            trail[depth] = heading["heading"][:100]
    yield text[start:], " ".join(trail.values()), label


def _readable(text: str) -> Iterator[str]:
    """The stretches between what no person would read."""
    start = 0
    for found in _FOR_MACHINES.finditer(text):
        if not found["code"] or len(set(found["code"])) >= _MIN_CODE_SYMBOLS:
            yield text[start : found.start()]
            start = found.end()
    yield text[start:]


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * sum(map(len, SYLLABIC.findall(text)))


def _cut(text: str, depth: int = 0) -> list[str]:
    """Pieces that join up to the text, cut at the best kind of break that makes them fit."""
    if _size(text.strip()) <= (_KEPT_WHOLE if depth == 1 else SIZE):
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
