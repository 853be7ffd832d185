"""The one reader for exports that are tables, as they came or as a spreadsheet saved them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from statistics import median

from services.core import DaywardError, counted
from services.core.wording import first_few, plural
from services.importing.dates import AmbiguousDates, settle_dates, spellings, time_of_day, utc_offset
from services.importing.format import ImportRun, Question
from services.importing.numbers import Meanings, decimal_mark, hours_of, is_missing, meanings, without_unit
from services.importing.records import (
    heading_name,
    holds_data,
    is_summary,
    naming,
    possible_headers,
    rows_below,
    tidy_cell,
)
from services.importing.upload import Member

MAX_TABLE_BYTES = 50 * 10**6
MAX_NAMED_COLUMNS = 6
_YEARS_OFFERED = 4


class Unanswered(Exception):
    """The table cannot be read until the owner has answered."""


@dataclass(frozen=True)
class Shape:
    """How a table is known. Headings are written as `heading_name` gives them."""

    dated_by: str
    """The column that gives each row a date."""
    marks: Sequence[str] = ()
    """Further headings, which together tell it from every other table."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """For a heading of ours, a pattern for the other ways in which it is written."""
    width: int | None = None
    """How many headings there are, where the marks alone would say too little."""
    any_of: Sequence[str] = ()
    """It has at least one of these, where the owner chooses the columns."""
    none_of: Sequence[str] = ()

    def header(self, member: Member) -> tuple[str, int, list[str]] | None:
        """Its delimiter, line and names, if the file has this shape."""
        for delimiter, line, headings in _possible_headers(member.head):
            names = [self._own_name(heading) for heading in headings]
            if (
                {self.dated_by, *self.marks} <= (found := set(names))
                and self.width in (None, len(names))
                and found.isdisjoint(self.none_of)
                and not (self.any_of and found.isdisjoint(self.any_of))
            ):
                return delimiter, line, names
        return None

    @cached_property
    def _own_name(self) -> Callable[[str], str]:
        @lru_cache(maxsize=256)  # an export may have thousands of files with the same headings
        def own_name(heading: str) -> str:
            found = (name for name, pattern in self.aliases.items() if re.fullmatch(pattern, heading))
            return next(found, heading)

        return own_name

    def fits(self, member: Member) -> bool:
        return self.header(member) is not None


@lru_cache(maxsize=1)
def _possible_headers(head: bytes) -> list[tuple[str, int, list[str]]]:
    if b"\0" in head[:20] or (text := head.decode("utf-8-sig", "replace")).lstrip().startswith(
        ("[", "{", "<")
    ):
        return []
    # A row of figures is no header, and most of a large export's files hold little else.
    return [
        (delimiter, line, [heading_name(cell) for cell in row])
        for delimiter, line, row in possible_headers(text)
        if len(row) > 1 and (row[0] == "Date" or not any(cell[:1].isdigit() for cell in row[:2]))
    ]


@contextmanager
def open_table(member: Member, shape: Shape, run: ImportRun) -> Iterator["Table"]:
    """Faults name the file, and the columns that the block has not read go into the report.

    If the dates raise a question, the rest of the block is skipped.
    """
    try:
        with naming(member.name):
            table = Table(member, shape, run)
            yield table
    except Unanswered:
        run.pass_over(f"{member.name}, until its dates are settled")
    else:
        if unread := table.unread():
            run.pass_over(f"the {plural(len(unread), 'column')} {first_few(unread, MAX_NAMED_COLUMNS)}")


class Table:
    """Each method gives a column's values by line. Blank cells are absent, and so is a missing column."""

    def __init__(self, member: Member, shape: Shape, run: ImportRun) -> None:
        header = shape.header(member)
        assert header
        self._delimiter, header_line, self.names = header
        self._run, self._read = run, {shape.dated_by}
        with member.open(MAX_TABLE_BYTES) as file:
            # Excel's own encoding often touches only headings, such as °C. `texts` refuses it elsewhere.
            text = file.read().decode("utf-8-sig", "replace").replace("\0", "")
        self._rows = dict(rows_below(text, self._delimiter, header_line, self.names.index(shape.dated_by)))
        self._keep_dated(shape.dated_by, header_line)

    @property
    def lines(self) -> list[int]:
        return list(self._rows)

    def unread(self) -> list[str]:
        names = [name for name in dict.fromkeys(self.names) if name and name not in self._read]
        return [name.replace("\ufffd", "") for name in names if self._cells(name)]

    def ignore(self, *names: str) -> None:
        """These columns are not worth a mention in the report."""
        self._read.update(names)

    def texts(self, name: str) -> dict[int, str]:
        """As they were written, with their line breaks."""
        self._read.add(name)
        texts = {line: cell.strip() for line, cell in self._column(name) if cell.strip()}
        for line, text in texts.items():
            if "\ufffd" in text:
                raise DaywardError(
                    f"line {line}: not UTF-8 text. In your spreadsheet, save it as 'CSV UTF-8'."
                )
        return texts

    def numbers(self, name: str, *, whole: bool = False) -> dict[int, float]:
        """Yes and no are 1 and 0. In a `whole` column, 8.000 and 8,000 are eight thousand."""
        texts = {line: text.lstrip("'") for line, text in self._cells(name).items()}
        texts = without_unit(name, texts, strict=True)
        cells = self._parsed(name, texts, lambda text: meanings(text) or None, "is not a number")
        mark = decimal_mark(cells.values())
        return {line: self._number(name, line, cell, mark, whole) for line, cell in cells.items()}

    def durations(self, name: str, per_hour: float = 1) -> dict[int, float]:
        """In hours, from 7h 30min or 07:30:00, or from a plain number, of which `per_hour` make an hour."""
        texts = self._cells(name)
        if not any(hours_of(text) is not None for text in texts.values()):
            numbers = self.numbers(name, whole=per_hour >= 3600)
            # A spreadsheet that has lost a time's format shows it as a share of a day.
            scale = 24 if per_hour == 1 and max(numbers.values(), default=1) < 1 else 1 / per_hour
            return {line: number * scale for line, number in numbers.items()}
        return self._parsed(
            name, texts, lambda text: hours_of(text) if text != "0" else 0.0, "is no duration"
        )

    def stopwatch_times(self, name: str, per_hour: float) -> dict[int, float]:
        """In hours. Garmin has written 47:30 beside 1:02:10, where a spreadsheet may show 0:47 and 1:02."""
        hours, texts = self.durations(name, per_hour), self._cells(name)
        short = {line: it for line, it in hours.items() if re.fullmatch(r"\d\d?:\d\d", texts[line])}
        if short and (any(text.count(":") == 2 for text in texts.values()) or median(short.values()) >= 10):
            hours |= {line: it / 60 for line, it in short.items()}
        # In a column of minutes, 1:05 may stand beside 45:20, and a spreadsheet turns 31:20 into 31:20:00.
        for line, text in texts.items() if per_hour == 60 else ():
            if (clock := re.fullmatch(r"([1-9]\d*):\d\d(:00)?", text)) and not 4 / 60 <= hours[line] < 8:
                either = " or ".join(counted(int(clock[1]), unit) for unit in ("minute", "hour"))
                raise self.fault(line, name, f"could be about {either}. Write it as 45 min or 1h 30min")
        return hours

    def dates(self, name: str) -> dict[int, date]:
        texts = self._cells(name)
        if texts and all(_lacks_year(text) for text in set(texts.values())):
            return self._with_years(texts)
        self._parsed(name, texts, lambda text: spellings(text) or None, "is not a date")
        try:
            return settle_dates(texts)
        except AmbiguousDates as doubt:
            others = [spellings(cell) for row in self._rows.values() for cell in row if "/" in cell]
            orders = [it for it in doubt.orders if all(it in options for options in others if options)]
            question = Question("dates", f"{doubt.either}. Which comes first?", doubt.orders, lasting=False)
            if not (order := orders[0] if len(orders) == 1 else self._run.ask(question)):
                raise Unanswered from None
            return settle_dates(texts, order)

    def moments(self, name: str) -> dict[int, datetime]:
        """The time on the clock, with a zone where the cell has one. A date alone is its midnight."""
        days, texts = self.dates(name), self._cells(name)
        times = self._parsed(name, texts, time_of_day, "has no valid time")
        return {line: datetime.combine(days[line], times[line], utc_offset(texts[line])) for line in days}

    def clock_times(self, name: str) -> dict[int, float]:
        """In hours since midnight, from a column without dates."""
        return {line: hours % 24 for line, hours in self.durations(name).items()}

    def fault(self, line: int, name: str, what: str) -> DaywardError:
        return DaywardError(f"line {line}: {name or 'the date'} '{self._cells(name)[line][:40]}' {what}.")

    def _column(self, name: str) -> Iterator[tuple[int, str]]:
        """Of two columns with one heading, the first."""
        if name in self.names:
            at = self.names.index(name)
            yield from ((line, row[at]) for line, row in self._rows.items() if at < len(row))

    def _cells(self, name: str) -> dict[int, str]:
        self._read.add(name)
        tidy = cache(lambda cell: "" if is_missing(text := tidy_cell(cell)) else text)
        return {line: text for line, cell in self._column(name) if (text := tidy(cell))}

    def _parsed[T](
        self, name: str, texts: dict[int, str], parse: Callable[[str], T | None], fault: str
    ) -> dict[int, T]:
        once, values = cache(parse), {}
        for line, text in texts.items():
            if (value := once(text)) is None:
                raise self.fault(line, name, f"{fault}. Correct it, or leave it blank")
            values[line] = value
        return values

    def _number(self, name: str, line: int, cell: Meanings, own_mark: str | None, whole: bool) -> float:
        options = sorted(set(cell.values()), key=abs)
        if len(options) == 1:
            return options[0]
        if mark := own_mark or (None if whole else self._file_mark):
            return cell[mark]
        if whole:
            return options[-1]
        either = f"could be {options[0]:g} or {options[1]:g}"
        raise self.fault(line, name, f"{either}. Write it with no thousands separator")

    @cached_property
    def _file_mark(self) -> str | None:
        """Between commas, a point is decimal unless something in the file says otherwise."""
        cells = {cell for row in self._rows.values() for cell in row if "." in cell or "," in cell}
        evidence = [cell for cell in map(meanings, cells) if len(cell) == 1]
        return decimal_mark(evidence) if evidence else "." if self._delimiter == "," else None

    def _keep_dated(self, name: str, header_line: int) -> None:
        labels = self._cells(name)
        is_date = cache(lambda text: bool(spellings(text)) or _lacks_year(text))
        dated = {line for line, text in labels.items() if is_date(text)}
        last, left_out = max(dated, default=header_line), 0
        for line, row in list(self._rows.items()):
            if line in dated:
                if "".join(row[len(self.names) :]).strip():
                    raise DaywardError(
                        f"line {line}: more cells than headings. Put quotes around any value that holds"
                        f" '{self._delimiter}'."
                    )
                continue
            has_figures = holds_data(row, labels.get(line, ""))
            if has_figures and line in labels and not is_summary(row, labels[line], below_table=line > last):
                raise self.fault(line, name, "is not a date. Write it as YYYY-MM-DD, or remove the row")
            left_out += has_figures
            del self._rows[line]
        if left_out:
            self._run.pass_over(f"{counted(left_out, 'row')} without a date")

    def _with_years(self, texts: dict[int, str]) -> dict[int, date]:
        """For a report that writes "Nov 11", and covers less than a year."""
        years = [str(self._run.today.year - age) for age in range(_YEARS_OFFERED)]
        question = Question("year", "Its dates have no year. In which does it end?", years, lasting=False)
        if not (year := self._run.ask(question)):
            raise Unanswered
        days = {line: spellings(f"{text} 2024")["plain"] for line, text in texts.items()}
        first, *_, last = [*days.values()] * 2
        steps = [later > earlier for earlier, later in pairwise(days.values())]
        end = last if sum(steps) > len(steps) / 2 else first
        dated = {line: f"{texts[line]} {int(year) - (day > end)}" for line, day in days.items()}
        self._parsed(self.names[0], dated, lambda text: spellings(text) or None, "is no date in that year")
        return settle_dates(dated)


def _lacks_year(text: str) -> bool:
    return len(re.findall(r"\d+", text)) == 1 and not spellings(text) and "plain" in spellings(f"{text} 2024")
