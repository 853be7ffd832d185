"""A line of a Markdown table, and any text inside one of its cells."""

import html
import re
from collections.abc import Iterable, Sequence

_PIPE = re.compile(r"(?<!\\)\|")
_WIKILINK = re.compile(r"\[\[[^\[\]|]+\|[^\[\]|]+\]\]")
_FIGURES = {"confidence": r"[\s\d.,%]*", "first_seen": r"[\s\d:T-]*", "last_seen": r"[\s\d:T-]*"}
_ESCAPED = re.compile(r"\\\||<br\s*/?>|&#?\w+;")
_ACTIVE = re.compile(
    r"""\\(?![^\W_]) | &(?=\#?\w+;)  # escapes, which could spell any of the rest
    | ` | <(?=[A-Za-z/!?%])          # code, HTML and Templater commands
    | (?<=!)\[ | (?<=%)%             # embeds and comments
    """,
    re.VERBOSE,
)


def encode(text: str) -> str:
    """A cell that shows the text, runs nothing and cannot end its row. Wikilinks stay links."""
    inert = _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", text)
    return " " + re.sub(r"\r\n?|\n", "<br>", inert).replace("|", "\\|") + " "


def decode(cell: str) -> str:
    text = cell.encode(errors="surrogateescape").decode(errors="replace").strip()
    return _ESCAPED.sub(
        lambda match: {"\\": "|", "<": "\n"}.get(match[0][0]) or html.unescape(match[0]), text
    )


def join(cells: Iterable[str]) -> str:
    return f"|{'|'.join(cells)}|"


def split(line: str) -> list[str]:
    cells = _PIPE.split(line.strip().removeprefix("|"))
    return cells if cells[-1] else cells[:-1]


def fit(line: str, columns: Sequence[str]) -> dict[str, str]:
    """The cell of each column. mnemosyne-core never escapes a pipe, so a row may seem to have too many."""
    if len(cells := split(line)) > len(columns):
        cells = split(_WIKILINK.sub(lambda link: _PIPE.sub(r"\\|", link[0]), line))
    cells += [" "] * (len(columns) - len(cells))
    width = len(cells) - len(columns) + 1

    def widened(at: int) -> dict[str, str]:
        merged = [*cells[:at], "\\|".join(cells[at : at + width]), *cells[at + width :]]
        return dict(zip(columns, merged, strict=True))

    # The statement takes the surplus, unless that would push words into the columns of figures.
    row = widened(columns.index("statement"))
    fits = all(re.fullmatch(form, row.get(name, "")) for name, form in _FIGURES.items())
    return row if fits or "notes" not in columns else widened(columns.index("notes"))
