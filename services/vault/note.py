"""The one reading of a note's text: its properties, its entries and whose words they are.

Which day a note belongs to follows from its path: see `VaultView.day_of`.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from services.core import Trust
from services.vault.markup import FOREIGN_LABEL

TIME = r"(?:[01]\d|2[0-3]):[0-5]\d"
MAX_YAML_CHARACTERS = 10_000
FOREIGN_STUB = "[Someone else's text, such as a forward, is left out. open_foreign shows it.]"

type Properties = dict[str, str | list[str]]

_FRONTMATTER = re.compile(r"\ufeff?(?:[ \t\r]*\n)*---[ \t]*\r?\n(?P<yaml>(?:.*\n)*?)---[ \t]*(?:\r?\n|\Z)")
_PROPERTY_START = re.compile(r"^(?=[^\s#-].*:)", re.MULTILINE)
_TIME_LINE = rf"\ufeff?[ \t]*{TIME}(?:[ \t]+{FOREIGN_LABEL})?[ \t\r]*$"
_FOREIGN = re.compile(
    rf"""^(?=.*{FOREIGN_LABEL}) (?:
      # A label of its own above unquoted text stands for all that follows.
      (?P<rest> \ufeff?[ \t]*{FOREIGN_LABEL}[ \t\r]*$ (?!\n>) (?s:.*) )
      # A label above a quote ends with it, even if the quote has since been broken up.
    | .* \n\s*>.* (?: (?:\n(?!{_TIME_LINE}|>|.*{FOREIGN_LABEL}).*\S.*)*+ \n\s*>.* )*
      # A label after a link is about the link's name.
    | .* \][\](] .* {FOREIGN_LABEL} .*
      # An entry that has lost its quote marks reaches to the next one.
    | .* (?:\n(?!{_TIME_LINE}|.*{FOREIGN_LABEL}).*)*
    )""",
    re.VERBOSE | re.MULTILINE,
)
_ENTRY_START = re.compile(f"^{_TIME_LINE}", re.MULTILINE)


@dataclass(frozen=True)
class NoteEntry:
    """A timed entry, a foreign passage, or the text between them."""

    time: str | None
    trust: Trust
    start: int
    end: int
    text: str
    """All of the note's `text[start:end]`, with its time and the blank lines after it."""


@dataclass(frozen=True)
class ParsedNote:
    text: str
    yaml_span: tuple[int, int]
    body_start: int
    """0 if there is no frontmatter."""

    @property
    def yaml(self) -> str:
        return self.text[slice(*self.yaml_span)]

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def property_lines(self) -> list[str]:
        """The comments above the first property, and then the lines of each."""
        return _PROPERTY_START.split(self.yaml)

    @property
    def properties(self) -> Properties:
        """Every value as text: 1,5 and 22:30 are not YAML's to interpret. A faulty one hides no other."""
        return self._read_properties[0]

    @property
    def has_broken_properties(self) -> bool:
        return self._read_properties[1]

    @cached_property
    def _read_properties(self) -> tuple[Properties, bool]:
        if (whole := _properties(self.yaml)) is not None:
            return whole, False
        readable = (_properties(lines) or {} for lines in self.property_lines)
        return {name: value for found in readable for name, value in found.items()}, True

    @cached_property
    def foreign_spans(self) -> list[tuple[int, int]]:
        """From the start of the label's line to the end of the last line, without its line ending."""
        spans: list[tuple[int, int]] = []
        for found in _FOREIGN.finditer(_searchable(self.text)) if FOREIGN_LABEL in self.text else ():
            end = found.start() + len(found[0].rstrip())
            if found["rest"] and not self.text[self.body_start : found.start()].strip():
                return [(0, end)]  # The label of a whole note stands below its properties.
            spans.append((found.start(), end))
        return spans

    @cached_property
    def entries(self) -> list[NoteEntry]:
        """In order. Joined up they are the whole text, with the frontmatter at the head of the first."""
        text, foreign = _searchable(self.text), dict(self.foreign_spans)
        times = (found.start() for found in _ENTRY_START.finditer(text, self.body_start))
        own_times = [at for at in times if not any(start < at < end for start, end in foreign.items())]
        entries = []
        for start, end in pairwise(sorted({0, len(text), *own_times, *foreign, *foreign.values()})):
            timed = _ENTRY_START.match(text, start)
            time = timed[0].lstrip("\ufeff \t")[:5] if timed else None
            trust = Trust.FOREIGN if start in foreign else Trust.OWNER
            entries.append(NoteEntry(time, trust, start, end, self.text[start:end]))
        return entries


def parse_note(text: str) -> ParsedNote:
    head = _FRONTMATTER.match(_searchable(text))
    return ParsedNote(text, head.span("yaml"), head.end()) if head else ParsedNote(text, (0, 0), 0)


def without_foreign(text: str, stub: str = FOREIGN_STUB) -> str:
    """The owner's words, with each foreign passage as its time and the stub, or gone if the stub is empty."""
    if FOREIGN_LABEL not in text:
        return text
    return "".join(
        entry.text if entry.trust is Trust.OWNER else stub and "\n".join(filter(None, [entry.time, stub]))
        for entry in parse_note(text).entries
    )


def _searchable(text: str) -> str:
    """Of the same length, with an old Mac's line endings as newlines."""
    return re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text


def _properties(lines: str) -> Properties | None:
    """None if the lines are not valid YAML, or so long that their nesting could overflow the stack."""
    if not lines or len(lines) > MAX_YAML_CHARACTERS:
        return None if lines else {}
    import yaml

    with suppress(yaml.YAMLError, ValueError):
        root = yaml.compose(lines, yaml.CBaseLoader)
        return {
            key.value: node.value
            if isinstance(node, yaml.ScalarNode)
            else [item.value for item in node.value if isinstance(item, yaml.ScalarNode)]
            for key, node in (root.value if isinstance(root, yaml.MappingNode) else ())
            if isinstance(key, yaml.ScalarNode) and node.value and not isinstance(node, yaml.MappingNode)
        }
    return None
