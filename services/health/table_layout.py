"""Finds the header and the dated rows in a CSV file, among titles, blanks and totals."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from services.core import DaywardError
from services.core.errors import NotAnExport
from services.health.metrics import METRICS
from services.health.table_dates import spellings
from services.health.table_numbers import meanings

MAX_BYTES = 5_000_000
MAX_COLUMNS = 500
_HEADER_WITHIN = 50
_TOTALS = re.compile(r"\b((sub)?totals?|sum|average|avg|mean|median)\b", re.IGNORECASE)


@dataclass(frozen=True)
class TableLayout:
    delimiter: str
    names: list[str]
    rows: dict[int, list[str]]
    """The dated rows, by line. A row may be shorter than `names`."""
    skipped_lines: list[int]
    """Rows with figures but no date, such as totals."""

    def column(self, index: int) -> dict[int, str]:
        return {line: row[index] for line, row in self.rows.items() if index < len(row) and row[index]}


def read_layout(path: Path) -> TableLayout:
    text = _read_text(path)
    delimiter, header_line, names = _find_header(text)
    if len(names) > MAX_COLUMNS:
        raise DaywardError(f"line {header_line}: over {MAX_COLUMNS} columns. Remove those you do not need.")
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise DaywardError(f"line {header_line}: two columns are named '{twice}'. Rename or remove one.")

    at = names.index("date")
    rows, undated = {}, {}
    for line, row in _records(text, delimiter, strict=True):
        if line <= header_line:
            continue
        if at < len(row) and spellings(row[at]):
            if any(row[len(names) :]):
                raise DaywardError(
                    f"line {line}: more cells than headings, from '{row[len(names)][:40]}' on. Name every"
                    f" column, and put quotes around any value that holds '{delimiter}'."
                )
            rows[line] = row
        elif any(meanings(cell) or meanings(cell, METRICS["sleep_hours"]) for cell in row):
            undated[line] = row
    last_dated = max(rows, default=0)
    for line, row in undated.items():
        label = row[at] if at < len(row) else ""
        is_footer = line > last_dated > 0 and not re.search(r"\d", label)
        if not is_footer and not _TOTALS.search(f"{row[0]} {label}"):
            fault = f"'{label[:40]}' is not a date" if label else "the date is missing"
            raise DaywardError(f"line {line}: {fault}. Write it as YYYY-MM-DD, or remove the row.")
    return TableLayout(delimiter, names, rows, list(undated))


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise DaywardError(f"over {MAX_BYTES // 10**6} MB, the limit for a daily table. Split it up.")
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DaywardError("not UTF-8 text. In your spreadsheet, save it as 'CSV UTF-8'.") from None
    except OSError as error:
        raise DaywardError(f"cannot be read: {error.strerror}.") from None


def _records(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line on which it starts."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, [" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in row]
            line = reader.line_num + 1
    except csv.Error:
        raise DaywardError(f'line {line}: a quote (") is not closed. Close or remove it.') from None


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """A title may say "Date" too, so the row that looks most like a header wins."""
    found = []
    for delimiter in ",;\t|":
        with suppress(DaywardError):  # under the wrong delimiter, quotes need not pair up
            for line, row in islice(_records(text, delimiter, strict=False), _HEADER_WITHIN):
                names = [_name(cell) for cell in row]
                if "date" in names:
                    likeness = len(METRICS.keys() & names), sum(name[:1].isalpha() for name in names)
                    found.append((likeness, -line, delimiter, names))
    if not found:
        raise NotAnExport("no column is headed 'date'. A daily table is a CSV file with a 'date' column.")
    _, line, delimiter, names = max(found)
    return delimiter, -line, names


def _name(heading: str) -> str:
    """Resting HR (bpm) is resting_hr. A factor keeps its unit, which may be all that tells two apart."""

    def join_words(text: str) -> str:
        return re.sub(r"[\s\-–_/()\[\]#*:.,;'\"\ufeff]+", "_", text.casefold()).strip("_")[:80]

    bare = join_words(re.sub(r"[(\[].*", "", heading))
    return bare if bare in METRICS or bare == "date" else join_words(heading)
