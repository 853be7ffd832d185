"""The records and headings of a CSV file, whichever spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from services.core import DaywardError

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


def is_summary(row: list[str], label: str, *, below_table: bool) -> bool:
    """Whether a row that has this label in place of its date holds totals, or is a footer."""
    return (below_table and not re.search(r"\d", label)) or bool(_TOTALS.search(f"{row[0]} {label}"))
