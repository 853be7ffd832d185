"""The boxes that a note shows, which leaves out those in its properties, code blocks and comments."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from services.tasks.task import BOX, Spot
from services.vault.note import TIME, parse_note

_LINE = re.compile(r"[^\r\n]+")
_LINE_ENDS = ("\n", "\r\n", "\r")
_ANY_BOX = re.compile(r"\[.\][ \t]")
_FORM = re.compile(
    rf"""\ufeff?(?:[ ]{{0,3}}>[ ]?)*+(?P<indent>[ \t]*+)(?P<item>(?:[-*+]|\d{{1,9}}[.)])[ \t]+)?
    (?:(?P<fence>`{{3,}}(?!.*`)|~{{3,}}) | (?P<level>\#{{1,6}})[ \t] | (?P<time>{TIME}\b))?""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"`[^`]*`|\\.|(%%|<!--|-->)")


class Box(NamedTuple):
    mark: str
    headings: tuple[str, ...]
    start: int
    """Of its line, in the note's text."""
    end: int
    spot: Spot


def boxes_in(path: str, text: str) -> list[Box]:
    found = list(_boxes(path, text)) if _ANY_BOX.search(text) else []
    twins, seen = Counter(box.spot.words for box in found), Counter[str]()
    for index, box in enumerate(found):
        if twins[words := box.spot.words] > 1:
            found[index] = box._replace(spot=box.spot._replace(place=seen[words], twins=twins[words]))
            seen[words] += 1
    return found


def _boxes(path: str, text: str) -> Iterator[Box]:
    """A Markdown parser would take ten times as long over a large vault, and knows no %% comments."""
    headings: dict[int, str] = {}
    items: list[tuple[int, str]] = []
    fence = comment_end = ""
    paragraph_end: int | None = None
    for found in _LINE.finditer(text, parse_note(text).body_start):
        line = found[0]
        form = _FORM.match(line)
        assert form
        rest, indent = line[form.end() :].strip(), len(form["indent"].expandtabs(4))
        if fence:
            fence = "" if (form["fence"] or "").startswith(fence) and not rest else fence
            continue
        if not comment_end and line.strip(" \t>"):
            # Indented code needs a blank line above it. Right under a paragraph, Obsidian shows a list.
            is_under_text = paragraph_end is not None and text[paragraph_end : found.start()] in _LINE_ENDS
            if indent >= 4 and not items and not (is_under_text and form["item"]):
                paragraph_end = found.end() if is_under_text else None
                continue
            paragraph_end = None if form["fence"] or form["level"] else found.end()
            items = [item for item in items if item[0] < indent]
            if form["fence"]:
                fence = form["fence"]
                continue
            if form["item"]:
                if box := BOX.match(line):
                    trail = tuple(headings.values())
                    under = items[-1][1] if items else " ".join(trail[-1:])
                    yield Box(box["mark"], trail, *found.span(), Spot(path, box["rest"].rstrip(), under))
                items.append((indent, box["rest"].rstrip() if box else rest))
            elif form["level"]:
                depth = len(form["level"])
                headings = {level: name for level, name in headings.items() if level < depth} | {depth: rest}
            elif form["time"]:  # Entries go to the note's end, whatever heading is the last.
                headings = {}
        for sign in _COMMENT.findall(line) if "%%" in line or "--" in line else ():
            if comment_end:
                comment_end = "" if sign == comment_end else comment_end
            else:
                comment_end = {"%%": "%%", "<!--": "-->"}.get(sign, "")
