"""Turning Markdown into messages that Telegram accepts."""

import re
from collections import deque
from dataclasses import dataclass

from telegram import MessageEntity
from telegram.constants import MessageLimit

from bot.telegram.links import MAX_URL_BYTES
from bot.telegram.markdown import lay_out
from bot.telegram.styled_text import Span

_MAX_UNITS = MessageLimit.MAX_TEXT_LENGTH
_URL_BUDGET = 2 * MAX_URL_BYTES  # Telegram's bound on the size of all entities is not published
_BLANK_LINES = re.compile(r"\s*\n")
_VISIBLE = re.compile(r"[^\s\u180e\u200b-\u200f\u202a-\u202e\u2800\ufeff\ufffc]")


@dataclass(frozen=True)
class Part:
    text: str
    entities: tuple[MessageEntity, ...]


def render(markdown: str) -> list[Part]:
    """The messages that show this Markdown; none if it is blank. Only white space at their edges is lost."""
    page = lay_out(markdown)
    text, spans = page.text.rstrip(), deque(page.spans)
    parts = []
    start = 0
    while start < len(text):
        if blank := _BLANK_LINES.match(text, start, start + _MAX_UNITS):
            start = blank.end()
        limit, in_reach = _reach(text, start, spans)
        cut = limit if limit == len(text) else _best_cut(text, start, limit, in_reach)
        if _VISIBLE.search(text, start, cut):
            parts.append(_part(text[start:cut].rstrip(), start, in_reach))
        spans.extendleft(span for span in reversed(in_reach) if span.end > cut)
        start = cut + text.startswith(" ", cut)
    return parts


def _reach(text: str, start: int, spans: deque[Span]) -> tuple[int, list[Span]]:
    """How far a part that begins at `start` may go, and the spans on the way, taken off the queue."""
    fitting = text[start : start + _MAX_UNITS].encode("utf-16-le")[: 2 * _MAX_UNITS]
    limit = start + len(fitting.decode("utf-16-le", "ignore"))
    taken: list[Span] = []
    url_bytes = 0
    while spans and spans[0].start < limit:
        if spans[0].end <= start:
            spans.popleft()
            continue
        url_bytes += len(spans[0].style.url or "")
        if len(taken) == MessageLimit.MESSAGE_ENTITIES or url_bytes > _URL_BUDGET:
            return spans[0].start, taken
        taken.append(spans.popleft())
    return limit, taken


def _best_cut(text: str, start: int, limit: int, spans: list[Span]) -> int:
    # A boundary in the first half would leave a stub, such as an intro line sent on its own.
    middle = (start + limit) // 2 + 1
    boundaries = (text.rfind(gap, middle, limit + len(gap)) for gap in ("\n\n", "\n", " "))
    cut = next((found for found in boundaries if found >= 0), None) or _cluster_edge(text, start, limit)
    # A link moves to the next part whole, with the host that follows it.
    cut_links = (span for span in spans if span.style.url and start < span.start < cut <= span.end)
    return next((link.start for link in cut_links), cut)


def _cluster_edge(text: str, start: int, limit: int) -> int:
    """The last point up to `limit` that leaves flags, joined emoji and accented letters whole."""
    import regex  # type: ignore[import-untyped]

    last_cluster: str = regex.findall(r"\X", text[start : limit + 1])[-1]
    edge = limit + 1 - len(last_cluster)
    return edge if edge > start else limit


def _part(text: str, start: int, spans: list[Span]) -> Part:
    entities = []
    for span in spans:
        first, last = max(span.start - start, 0), span.end - start
        if covered := text[first:last]:
            style = span.style
            offset, length = _units(text[:first]), _units(covered)
            entities.append(MessageEntity(style.type, offset, length, style.url, language=style.language))
    return Part(text, tuple(entities))


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
