"""Text with styled spans that nest as Telegram's entities must."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Style:
    """One use of a Telegram entity type. Compared by identity, so that neighbours stay apart."""

    type: str
    url: str | None = None
    language: str | None = None


@dataclass
class Span:
    """Counted in code points."""

    style: Style
    start: int
    end: int


class StyledText:
    def __init__(self) -> None:
        self.spans: list[Span] = []  # by start, outer before inner
        self._pieces: list[str] = []
        self._length = 0
        self._open: list[Span] = []
        self._styles: list[tuple[Style, ...]] = [()]
        self._gap = ""

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def is_inside(self, entity_type: str) -> bool:
        return any(style.type == entity_type for style in self._styles[-1])

    def push(self, style: Style | None) -> None:
        """Apply a style until the matching `pop`, as far as Telegram allows it within the current ones."""
        styles = self._styles[-1]
        if style is None or self.is_inside(style.type):
            self._styles.append(styles)
        elif style.type not in ("code", "pre"):
            self._styles.append((*styles, style))
        elif self.is_inside("text_link"):
            self._styles.append(styles)
        else:
            self._styles.append((*(outer for outer in styles if outer.type == "blockquote"), style))

    def pop(self) -> None:
        self._styles.pop()

    def separate(self, gap: str) -> None:
        """Put at least this gap before whatever is written next."""
        if self._length:
            self._gap = max(self._gap, gap, key=len)

    def write(self, text: str, style: Style | None = None) -> None:
        if not text:
            return
        self.push(style)
        styles = self._styles.pop()
        while tuple(span.style for span in self._open) != styles[: len(self._open)]:
            self._open.pop()
        start = self._length + len(self._gap)
        opened = [Span(new, start, start) for new in styles[len(self._open) :]]
        self._open += opened
        self.spans += opened
        self._pieces += (self._gap, text)
        self._length, self._gap = start + len(text), ""
        for span in self._open:
            span.end = self._length
