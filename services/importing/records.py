"""The records and headings of a CSV file, whichever spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from services.core import DaywardError
from services.importing.dates import spellings
from services.importing.grades import SEVERITY
from services.importing.numbers import is_figure

DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_TOTALS = re.compile(r"\b((sub)?totals?|sum|average|avg|mean|median)\b", re.IGNORECASE)


@contextmanager
def naming(file_name: str) -> Iterator[None]:
    """Puts it before the message of each fault."""
    try:
        yield
    except DaywardError as error:
        error.args = (f"{file_name}{',' if str(error).startswith('line') else ':'} {error}",)
        raise


def records(text: str, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line on which it starts."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise DaywardError(f'line {line}: a quote (") is not closed. Close or remove it.') from None


def rows_below(text: str, delimiter: str, header_line: int, dated_at: int) -> Iterator[tuple[int, list[str]]]:
    """The records under the header. Refuses those pasted from a table that is laid out otherwise."""
    header: list[str] = []
    for line, row in records(text, delimiter):
        if line == header_line:
            header = [*map(heading_name, row)]
        if line <= header_line or not "".join(row).strip():
            continue
        parts = re.split(rf"[{DELIMITERS}](?! )", row[0]) if len(row) < len(header) else []
        if len(parts) > 1 and any(map(spellings, parts)):
            raise DaywardError(f"line {line}: separate its cells with {delimiter!r}, as in the headings.")
        if not re.search(r"\d", "".join(row[dated_at : dated_at + 1])) and not any(map(spellings, row)):
            names = [*map(heading_name, row)]
            differs = any(name and name != first for name, first in zip(names, header, strict=False))
            if differs and header[dated_at] in filter(None, names):
                raise DaywardError(
                    f"line {line}: these headings differ from those on line {header_line}."
                    " Save each table as a file of its own."
                )
        yield line, row


def possible_headers(text: str) -> Iterator[tuple[str, int, list[str]]]:
    """The first records under each delimiter, with it and their lines. A title may stand above the header."""
    for delimiter in DELIMITERS:
        with suppress(DaywardError):  # under the wrong delimiter, quotes need not pair up
            for line, row in islice(records(text, delimiter, strict=False), _HEADER_WITHIN):
                yield delimiter, line, row


def tidy_cell(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).split())


def heading_name(heading: str) -> str:
    """Deep (SWS) duration is deep_sws_duration."""
    return re.sub(r"[\s\-–_/()\[\]#*:.,;'\"\ufeff]+", "_", tidy_cell(heading).casefold()).strip("_")[:80]


def holds_data(row: list[str], label: str) -> bool:
    """Whether a row that has this label in place of its date is more than a title or a line of units."""
    cells = [cell for cell in map(tidy_cell, row) if cell]
    has_mistyped_date = len(cells) > 1 and label[:1].isdigit()
    return has_mistyped_date or any(is_figure(cell) or SEVERITY.get(cell.casefold()) for cell in cells)


def is_summary(row: list[str], label: str, *, below_table: bool) -> bool:
    """Whether a row that has this label in place of its date holds totals, or is a footer."""
    return (below_table and not re.search(r"\d", label)) or bool(_TOTALS.search(f"{row[0]} {label}"))
