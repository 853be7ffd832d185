"""Finds the header and the dated rows in a CSV file, among titles, blanks and totals."""

import re
from dataclasses import dataclass
from pathlib import Path

from services.core import DaywardError
from services.core.errors import NotAnExport
from services.health.metrics import METRICS
from services.importing.dates import spellings
from services.importing.records import (
    heading_name,
    holds_data,
    is_summary,
    possible_headers,
    rows_below,
    tidy_cell,
)

MAX_BYTES = 5_000_000
MAX_COLUMNS = 500
# What may stand in brackets after a metric's name without changing its meaning.
_PLAIN_WORDS = "avg|average|mean|total|daily|night|nightly|overnight|count|garmin|oura|whoop|fitbit|watch"
_UNIT_WORDS = {
    "h": "hh?(_mm(_ss)?)?|hrs?|hours|std|decimal",
    "ms": "ms|msec|milliseconds|rmssd",
    "bpm": "bpm|(beats|count)(_per)?_min(ute)?",
    "": "%|([01]_|out_of_)?100|score|points|steps",
}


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
    for line, cells in rows_below(text, delimiter, header_line, at):
        row = [*map(tidy_cell, cells)]
        if spellings(label := row[at] if at < len(row) else ""):
            if any(row[len(names) :]):
                raise DaywardError(
                    f"line {line}: more cells than headings, from '{row[len(names)][:40]}' on. Name every"
                    f" column, and put quotes around any value that holds '{delimiter}'."
                )
            rows[line] = row
        elif holds_data(row, label):
            undated[line] = row
    last_dated = max(rows, default=0)
    for line, row in undated.items():
        label = row[at] if at < len(row) else ""
        if not is_summary(row, label, below_table=line > last_dated > 0):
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


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """A title may say "Date" too, so the row that looks most like a header wins."""
    found = []
    for delimiter, line, row in possible_headers(text):
        if "date" in (names := [_name(cell) for cell in row]):
            likeness = len(METRICS.keys() & names), sum(name[:1].isalpha() for name in names)
            found.append((likeness, -line, delimiter, names))
    if not found:
        raise NotAnExport("no column is headed 'date'. A daily table is a CSV file with a 'date' column.")
    _, line, delimiter, names = max(found)
    return delimiter, -line, names


def _name(heading: str) -> str:
    """Resting HR (bpm) is resting_hr, but Stress (1-5) and Steps (goal) are not the watch's figures.

    A factor keeps its unit, which may be all that tells two apart.
    """
    bare, remark = map(heading_name, re.split(r"[(\[]", f"{heading}(", maxsplit=1))
    if bare == "hrv" and "sdnn" in remark:
        return "hrv_sdnn"
    if metric := METRICS.get(bare):
        words = f"{_UNIT_WORDS[metric.unit]}|{_PLAIN_WORDS}"
        if re.fullmatch(f"(({words})(_|$))*", remark):
            return bare
    return bare if bare == "date" else heading_name(heading)
