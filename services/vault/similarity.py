"""Which lines could pass for an entry that was edited or moved."""

import re
from collections.abc import Iterable

EDITED_SHARE, MOVED_SHARE = 0.6, 0.8
"""How many of an entry's words a line must hold to pass for it, in its own note and in another."""


def lines_like(text: str, lines: Iterable[str], share: float = EDITED_SHARE) -> list[str]:
    """The lines that resemble the text's longest line. A word or two match only a short line."""
    wanted = _words(max(text.splitlines(), key=len))
    return [
        line
        for line in lines
        if len(wanted & (words := _words(line))) >= share * len(wanted)
        and (len(wanted) > 4 or len(words) <= len(wanted) + 3)
    ]


def _words(line: str) -> set[str]:
    return set(re.findall(r"\w+", line.casefold())) or set(line.split())
