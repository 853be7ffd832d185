"""What a search found, with how much there is in all, and the words for it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from services.core import Trust, counted, literal
from services.core.corpus import Hit
from services.core.outbox import File, Message
from services.core.wording import describe_period
from services.search.chat_corpus import OWN_PART

Show = Literal["best", "newest", "oldest", "all"]

MAX_LINES = 20_000
MAX_MESSAGE_CHARACTERS = 3_000
MIN_OVERLAP, MIN_SIMILARITY = 0.3, 0.35
_SHOW = re.compile(r"(?i)(?<!\S)show:(best|newest|oldest|all)\b")


@dataclass(frozen=True)
class SearchResults:
    hits: list[Hit]
    lines: list[Hit]
    """Every line that holds all the words, or MAX_LINES of them."""
    show: str

    def more_than(self, shown: Sequence[Hit]) -> int:
        """How many of the lines stand in none of these hits."""
        seen = Counter(_identity(hit, line) for hit in shown for line in hit.text.splitlines())
        return (Counter(_identity(line, line.text) for line in self.lines) - seen).total()

    def count(self) -> str:
        """By kind, as a chat often repeats what a note says."""
        if not self.lines:
            return "No line holds all these words, so these are the closest passages, and no count."
        kinds = dict.fromkeys(line.kind for line in self.lines)
        parts = [
            tally([it.day for it in self.lines if it.kind == kind], kind.replace("_", " ")) for kind in kinds
        ]
        stopped = " Counting stopped there, so there may be more." * (len(self.lines) == MAX_LINES)
        return f"With all these words: {'; '.join(parts)}.{stopped}"

    def footer(self, shown: Sequence[Hit]) -> str:
        if not (more := self.more_than(shown)):
            return self.count()
        advice = " Add show:all, show:newest or show:oldest to the query." * (self.show != "all")
        return f"{self.count()} Not shown here: {more:,}.{advice}"

    def for_owner(self) -> Message:
        return listing(self.count(), [f"{place_of(line)}: {line.text}" for line in self.lines])


def _identity(hit: Hit, line: str) -> tuple[str, str, str]:
    return hit.kind, hit.key.removesuffix(OWN_PART), line.strip()


def take_show(query: str) -> tuple[str, str]:
    """The query without `show:all`, and that choice."""
    asked = _SHOW.search(query)
    return (_SHOW.sub("", query).strip(), asked[1].lower()) if asked else (query, "best")


def date_order(day: date | None, show: str) -> tuple[bool, int]:
    """A sort key. What has no date comes last."""
    return not day, (day.toordinal() if day else 0) * (-1 if show == "newest" else 1)


def is_weak(hit: Hit) -> bool:
    """A search by meaning always has a closest passage, however far off."""
    return hit.overlap < MIN_OVERLAP and (hit.similarity or 0) < MIN_SIMILARITY


def tally(days_of_lines: Sequence[date | None], kind: str = "") -> str:
    days = sorted(set(filter(None, days_of_lines)))
    lines = counted(len(days_of_lines), f"{kind} line".strip(), grouped=True)
    if not days:
        return lines
    undated = f", and {none:,} undated" if (none := days_of_lines.count(None)) else ""
    span = describe_period(days[0], days[-1], str)
    return f"{lines} (on {counted(len(days), 'day', grouped=True)}, {span}{undated})"


def place_of(hit: Hit) -> str:
    name = hit.path.removesuffix(".md") or hit.kind
    return name if str(hit.day or "") in name else f"{hit.day}, {name}"


def listing(heading: str, lines: Iterable[str]) -> Message:
    """In full, and as a file if it is long."""
    text = "\n".join(lines)
    if len(text) > MAX_MESSAGE_CHARACTERS:
        file = File("matches.txt", f"{heading}\n\n{text}\n".encode(errors="replace"))
        return Message(literal(heading), trust=Trust.FOREIGN, file=file)
    return Message(f"{literal(heading)}\n\n{literal(text)}", trust=Trust.FOREIGN)
