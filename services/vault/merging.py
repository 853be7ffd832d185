"""Joining two versions of a note, so that whatever either side wrote is kept and no marker is needed."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from typing import NamedTuple

from services.vault.note import TIME, parse_note
from services.vault.splice import as_bytes, as_text, line_ending

_LINE = re.compile(rf"(?:[^\S\n]*\n)*(?P<text>{TIME}\r?\n(?!.*%%).*\S.*|.*\S.*)\r?\n?")
_LIST = re.compile(r".*:\s*\n( *)- .*\n(?:\1- .*\n)*")


class Merged(NamedTuple):
    content: bytes
    doubled: bool
    """Both sides rewrote some line, and both wordings stand in the text."""
    overruled: bool
    """Both sides set some property, and only their value stands."""


def merge_note(base: bytes | None, ours: bytes, theirs: bytes) -> Merged:
    """Without a base, what the two have in common is taken for it. Merging again changes nothing."""
    ending = line_ending(theirs)
    (old_head, old), (our_head, our), (their_head, their) = map(_parts, (base or b"", ours, theirs))
    head, overruled = _merge_frontmatter(old_head, our_head, their_head, ending)
    body, doubled = _merge_text(None if base is None else old, our, their, ending)
    mark = "\ufeff" if as_text(theirs).startswith("\ufeff") else ""
    return Merged(as_bytes(mark + _joined([head, body], ending)), doubled, overruled)


def _parts(content: bytes) -> tuple[str, str]:
    text = as_text(content).removeprefix("\ufeff")
    end = parse_note(text).body_start
    return text[:end], text[end:]


def _merge_frontmatter(base: str, ours: str, theirs: str, ending: str) -> tuple[str, bool]:
    if _key(base) in (_key(ours), _key(theirs)):
        return _changed(base, ours, theirs), False
    before, our_values, their_values = map(_properties, (base, ours, theirs))
    lines, overruled = [], False
    for name in their_values | our_values:
        old, our, their = (values.get(name, "") for values in (before, our_values, their_values))
        if _key(our) == _key(their) or _key(old) in (_key(our), _key(their)):
            lines.append(_changed(old, our, their))
        elif any(_key(value) in ("", f"{name}:") for value in (our, their)):
            lines.append(max(their, our, key=len))
        elif not name or ((a := _LIST.fullmatch(our)) and (b := _LIST.fullmatch(their)) and a[1] == b[1]):
            is_list = not name or _LIST.fullmatch(old)
            lines.append(_merge_text(old if is_list else None, our, their, ending)[0])
        else:
            lines.append(their)
            overruled = True
    return f"---{ending}{''.join(lines)}---{ending}", overruled


def _properties(head: str) -> dict[str, str]:
    """The lines of each property; under no name, the comments above the first."""
    comments, *properties = parse_note(head).property_lines
    named = defaultdict(str, {"": comments})
    for lines in properties:
        named[lines.partition(":")[0]] += lines
    return named


def _units(text: str) -> list[str]:
    """Each line with the blank lines above it. A time or a label is never parted from the text under it."""
    foreign, last = parse_note(text).foreign_spans, len(text.rstrip())
    ends = [0]
    while ends[-1] < last and (line := _LINE.match(text, ends[-1])):
        reach = max([line.end("text"), *(end for start, end in foreign if start < line.end("text"))])
        ends.append(text.find("\n", reach) + 1 or len(text))
    return [text[start:end] for start, end in pairwise(ends)]


def _merge_text(base: str | None, ours: str, theirs: str, ending: str) -> tuple[str, bool]:
    """A unit of the base stays if both sides kept it, and all that either side added is put in."""
    our, their = _units(ours), _units(theirs)
    old = [our[index] for index in _matches(our, their)] if base is None else _units(base)
    in_ours, in_theirs = _matches(old, our), _matches(old, their)
    units: list[str] = []
    doubled, start, our_start, their_start = False, 0, 0, 0
    anchors = [(index, in_ours[index], in_theirs[index]) for index in in_ours if index in in_theirs]
    for end, our_end, their_end in [*anchors, (len(old), len(our), len(their))]:
        between = range(start, end)
        our_new = _added(our, range(our_start, our_end), {in_ours.get(index) for index in between})
        their_new = _added(their, range(their_start, their_end), {in_theirs.get(index) for index in between})
        # Where we rewrote a line that they kept, our wording takes its place, above what they added.
        ours_first = bool(between) and in_theirs.get(start) == their_start
        both = _both(our_new, their_new) if ours_first else _both(their_new, our_new)
        if len(both) > max(len(our_new), len(their_new)):
            doubled |= any(index not in in_ours and index not in in_theirs for index in between)
        units += both
        if end < len(old):
            units.append(their[their_end] if our[our_end] == old[end] else our[our_end])
        start, our_start, their_start = end + 1, our_end + 1, their_end + 1
    blank_end = min(ours[len("".join(our)) :], theirs[len("".join(their)) :], key=len)
    return _joined([*units, blank_end], ending), doubled


def _matches(old: list[str], new: list[str]) -> dict[int, int]:
    """Where each unit that is still there now stands."""
    # Most changes are appends, and the matcher is slow on long texts that repeat themselves.
    same = _common_start(old, new)
    matcher = SequenceMatcher(None, [*map(_key, old[same:])], [*map(_key, new[same:])], autojunk=False)
    blocks = [(0, 0, same), *((same + a, same + b, size) for a, b, size in matcher.get_matching_blocks())]
    return {a + step: b + step for a, b, size in blocks for step in range(size)}


def _added(units: list[str], span: range, kept: set[int | None]) -> list[str]:
    return [units[index] for index in span if index not in kept]


def _both(first: list[str], second: list[str]) -> list[str]:
    for whole, part in ((first, second), (second, first)):
        remaining = map(_key, whole)
        if all(_key(unit) in remaining for unit in part):
            return whole
    return first + second[_common_start(first, second) :]


def _common_start(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, (_key(a) == _key(b) for a, b in zip(first, second, strict=False))))


def _changed(base: str, ours: str, theirs: str) -> str:
    return theirs if _key(ours) == _key(base) else ours


def _key(text: str) -> str:
    """The text without its line endings and the blank lines around it."""
    return re.sub(r"\A\s*\n", "", text).replace("\r\n", "\n").rstrip("\r\n")


def _joined(pieces: list[str], ending: str) -> str:
    *upper, last = [piece for piece in pieces if piece] or [""]
    return "".join(piece if piece.endswith("\n") else piece + ending for piece in upper) + last
