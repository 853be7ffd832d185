"""The marked part of a note that holds a review."""

import re

BEGIN = "%% Dayward review: begin. A later review replaces this block, so write outside it. %%"
END = "%% Dayward review: end %%"
LEFT_OUT = "[A review by Dayward is left out.]"
_MARK = "%% Dayward review: begin"
BLOCK = re.compile(rf"{_MARK}(?:(?!{_MARK}).)*?{END}", re.DOTALL)
"""Never from a beginning whose end was deleted, as the owner's text may follow that."""


def without_reviews(text: str) -> str:
    """A review is not the owner's words, and the notes that it retells may have become private."""
    if END not in text:
        return text
    # The lines below keep their numbers.
    return BLOCK.sub(lambda block: LEFT_OUT + "\n" * block[0].count("\n"), text)
