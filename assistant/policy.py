"""Which calls run at once, and which wait for the owner. No model has a say in it."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from assistant.tool import Effect
from services.core import Trust

ADDRESS = re.compile(r"""https?://[^\s<>"`]+""", re.IGNORECASE)
MAX_FOREIGN_ADDITIONS = 20
"""In a tainted turn or a job, beyond one for each thing that the owner sent."""
CLOSING_MARKS = ".,;:!?…'’”»*_~=)]}"


class Verdict(Enum):
    RUN = auto()
    COUNT_DOWN = auto()
    TAP = auto()


def judge(effect: Effect, label: Trust) -> Verdict:
    if effect in (Effect.READ, Effect.ADD):
        return Verdict.RUN
    if effect is Effect.OUTWARD or label is Trust.FOREIGN:
        return Verdict.TAP
    return Verdict.COUNT_DOWN if effect is Effect.MESSAGE else Verdict.RUN


def holds_url(url: str, texts: Iterable[str]) -> bool:
    """Whether one of the texts holds the whole address, ignoring punctuation after it."""
    return any(
        found.startswith(url) and not found[len(url) :].strip(CLOSING_MARKS)
        for text in texts
        for found in ADDRESS.findall(text.replace("](", "] ("))
    )
